"""The library's `update`."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Unpack

from treestab.analysis.tables import Table, as_source
from treestab.api.public import asked_for, public
from treestab.api.request import Request, TreeFileOptions, Values
from treestab.api.trees import EarlierTree, saved_tree
from treestab.commands.update import result as command
from treestab.options.declare import Number
from treestab.options.fit import File
from treestab.options.predict import Feeding
from treestab.options.update import Updating
from treestab.saved.result import TreeResult


@public(Updating, Feeding, tree="A tree file's path, or the result of `fit` or `update`.")
def update(
    tree: EarlierTree,
    data: Table,
    y: Values | None = None,
    *,
    keep: Number = Updating.keep,
    save: File | None = None,
    preprocessed: bool = Feeding.preprocessed,
    **options: Unpack[TreeFileOptions],
) -> command.UpdateResult:
    """An approved tree on today's data, with its splits changed only on evidence.

    The tree settles the roles and the settings. The result is not the greedy tree of the data.

    Returns
    -------
    UpdateResult
        `before` is the approved tree and `after` the updated one. `splits` says what became of
        each approved split, and `leaves` sets each leaf's actual value against the expected one.
        Like a fit, it has `predict(X)`, `save(path)` and `to_sql()`.

    Examples
    --------
    >>> approved = treestab.fit("data.csv")
    >>> result = treestab.update(approved, "data.csv", fail_on="flip")
    >>> result.change, result.check.passed
    ('same', True)
    """
    asked, approved = asked_for(Updating, save=save, keep=keep), saved_tree(tree)
    request = Request("update", options, data, writes=[save])
    approved = request.follow(approved)
    preprocess = request.steps_to(tree, approved, data, preprocessed)
    with request.working():
        today = request.load_like(as_source(data, preprocess), y, approved.columns)
        result = request.complete(command.update(approved, today, float(asked.keep)))
    notices = (*result.notices, *_idle_gates(asked.keep, request.gates.fail_on))
    class_order = tree.class_order if isinstance(tree, TreeResult) else ()
    result = replace(result, preprocess=preprocess, class_order=class_order, notices=notices)
    if save is not None:
        result.save(save)
    return result


def _idle_gates(keep: float, fail_on: Iterable[str]) -> Iterator[str]:
    """Not an error, since shared settings may set these gates for the usual runs."""
    for rule in fail_on:
        if math.isinf(keep) and rule != "inputs":
            yield f"Under --keep inf no split can change, so --fail-on {rule} cannot fail."
