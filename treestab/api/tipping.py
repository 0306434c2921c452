"""The library's `tipping`."""

from typing import Unpack

from treestab.analysis.rows import find_row
from treestab.analysis.tables import Table
from treestab.api.public import asked_for, public
from treestab.api.request import Options, Request, Values
from treestab.commands.tipping import result as command
from treestab.options.declare import Number, Whole
from treestab.options.perturb import Row
from treestab.options.tipping import Change
from treestab.options.tipping import Tipping as Asked


@public(Asked, row="Only this row. An int is a row number, from 1, and text may be a label.")
def tipping(
    data: Table,
    y: Values | None = None,
    *,
    node: str = Asked.node,
    row: Row | None = None,
    to: Change = Asked.to,
    top: Whole = Asked.top,
    min: Number | None = None,
    max: Number | None = None,
    **options: Unpack[Options],
) -> command.TippingResult:
    """The smallest revisions, and the fewest omissions, that change a split.

    Returns
    -------
    TippingResult
        `rows` holds the rows that are nearest to changing the split, and `to_frame()` has each
        row's tipping points. `is_nearest` is false if the search was cut short. `omit` holds the
        fewest rows whose omission changes the split, and `guarantee` a revision that is safe.

    Examples
    --------
    >>> result = treestab.tipping("data.csv", to="flip")
    >>> len(result.rows)
    6
    """
    request = Request("tipping", options, data)
    asked = asked_for(Asked, node=node, to=to, top=top, min=min, max=max)
    with request.working():
        fitted = request.fit(data, y)
        position = None if row is None else find_row(fitted.data, row, request.has_id)
        return request.complete(command.tipping(fitted, asked, position))
