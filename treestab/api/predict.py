"""The library's `predict`."""

from typing import Unpack, cast

from treestab.analysis.tables import Table, as_source, refuse_a_stand_in
from treestab.api.public import public
from treestab.api.request import Options, Request, Values
from treestab.api.trees import EarlierTree, saved_tree
from treestab.commands import predict as command
from treestab.data.second import load_records
from treestab.errors import InputError
from treestab.files import is_tree_file
from treestab.options.predict import Feeding
from treestab.saved.result import TreeResult


@public(
    Feeding,
    tree="A tree file's path, or the result of `fit` or `update`. Or a table, to fit a tree to.",
    new="The rows to predict. They need only the predictors.",
    data="Another name for `tree`, when that is a table.",
)
def predict(
    tree: EarlierTree | Table | None = None,
    new: Table | None = None,
    *,
    data: Table | None = None,
    y: Values | None = None,
    preprocessed: bool = Feeding.preprocessed,
    **options: Unpack[Options],
) -> command.PredictResult:
    """The leaf and the prediction of each new row.

    Returns
    -------
    PredictResult
        `to_frame()` has each row's leaf and prediction. `predictions` is an array with a column
        for each class, or else one column.

    Examples
    --------
    >>> approved = treestab.fit("data.csv", max_depth=1, save="approved.json")
    >>> list(treestab.predict("approved.json", "data.csv").to_frame())
    ['row', 'leaf', 'prediction']
    """
    first = data if tree is None else tree
    if first is None or new is None or (tree is not None and data is not None):
        raise InputError("`predict` takes a tree or a table to fit one to, and then the new rows.")
    request = Request("predict", options, first, new)
    with request.working():
        if not (isinstance(first, TreeResult) or is_tree_file(first)):
            if preprocessed:
                raise InputError("--preprocessed goes with a saved tree, and not with a table.")
            fitted = request.fit(first, y)
            refuse_a_stand_in(request.steps)
            rows = request.read_rows(new, fitted.data, aligned=True)
            return request.complete(command.from_fit(fitted, rows))
        saved = request.follow(saved_tree(cast(EarlierTree, first)))
        table = as_source(new, request.steps_to(first, saved, new, preprocessed))
        rows = load_records(table, saved.columns, request.reading, request.needs, aligned=True)
        return request.complete(command.from_saved(saved, rows))
