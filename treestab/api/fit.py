"""The library's `fit`."""

from typing import Unpack

from treestab.analysis.tables import Table
from treestab.api.public import public
from treestab.api.request import Options, Request, Values
from treestab.commands import fit as command
from treestab.options.fit import File, Fitting


@public(Fitting)
def fit(
    data: Table,
    y: Values | None = None,
    *,
    node: str | None = None,
    save: File | None = None,
    **options: Unpack[Options],
) -> command.FitResult:
    """The tree, and how firm each split is.

    Returns
    -------
    FitResult
        `tree` holds the nodes, as in `tree.root` and `tree["LR"]`. `predict(X)` gives new rows
        their predictions, `save(path)` writes the tree file, and `to_sql()` gives the tree as SQL.

    Examples
    --------
    >>> result = treestab.fit("data.csv", max_depth=1)
    >>> result.tree.root.split.column
    'x'
    >>> result.predict("data.csv").shape
    (6,)
    """
    asked = Fitting(save=save, node=node)
    request = Request("fit", options, data, writes=[save])
    with request.working():
        result = request.complete(command.fit(request.fit(data, y), asked.node))
    if save is not None:
        result.save(save)
    return result
