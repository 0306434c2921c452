"""The library's `loo`."""

from typing import Unpack

from treestab.analysis.tables import Table
from treestab.api.public import asked_for, public
from treestab.api.request import Options, Request, Values
from treestab.commands.loo import result as command
from treestab.errors import InputError
from treestab.options.declare import Whole
from treestab.options.loo import Omitting


@public(Omitting)
def loo(
    data: Table,
    y: Values | None = None,
    *,
    top: Whole = Omitting.top,
    group: str | Values | None = None,
    at: Table | None = None,
    verify: Whole = Omitting.verify,
    **options: Unpack[Options],
) -> command.LooResult:
    """What the tree would be without each row, or without each group of rows.

    Returns
    -------
    LooResult
        `counts` says how many omissions make each change at worst, and `counts_by_node` how many
        make each change at each node. `training_error`, `loo_error` and `single_leaf_error` are
        mean losses. `to_frame()` has a line for each row, or for each row of `at`.

    Examples
    --------
    >>> result = treestab.loo("data.csv")
    >>> result.counts
    {'same': 1, 'relabel': 3, 'nudge': 0, 'flip': 2}
    >>> result.counts_by_node["root"]["flip"]
    2
    """
    request = Request("loo", options, data, at)
    asked = asked_for(Omitting, top=top, verify=verify)
    if group is not None and verify:
        raise InputError("--verify checks single rows, so it does not go with --group.")
    with request.working():
        fitted = request.fit(data, y, group=group)
        new = None if at is None else request.read_rows(at, fitted.data)
        return request.complete(command.loo(fitted, asked.top, asked.verify, new))
