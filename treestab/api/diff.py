"""The library's `diff`."""

from typing import Unpack

from treestab.analysis.tables import Table
from treestab.api.public import asked_for, public
from treestab.api.request import Options, Request
from treestab.commands.diff import result as command
from treestab.options.declare import Whole
from treestab.options.diff import Diffing


@public(
    Diffing,
    old="The table before the refresh: a file's path or a frame.",
    new="The table after it.",
)
def diff(
    old: Table, new: Table, *, seed: Whole = Diffing.seed, **options: Unpack[Options]
) -> command.DiffResult:
    """What a data refresh did to the tree, why, and whether that is unusual.

    Returns
    -------
    DiffResult
        `before` and `after` are the trees, and `change` and `node` give the worst difference.
        `is_unusual` rests on `p_value` and `leaf_shift`. `inputs` lists what is new in the
        predictors, and `explanations` says which rows changed the tree.

    Examples
    --------
    >>> result = treestab.diff("data.csv", "data.csv")
    >>> result.change, result.is_unusual
    ('same', False)
    """
    request, asked = Request("diff", options, old, new), asked_for(Diffing, seed=seed)
    with request.working():
        before, after = request.load_pair(old, new)
        model, by_id = request.model, request.has_id
        return request.complete(
            command.diff(before, after, model, by_id, asked.seed, request.followed)
        )
