"""The ways in which a call may name a tree that was fitted before, and feed it rows."""

import os

from treestab.analysis.tables import Steps
from treestab.errors import InputError
from treestab.options.fit import File
from treestab.saved.read import read_tree
from treestab.saved.result import TreeResult
from treestab.saved.tree import SavedTree

EarlierTree = File | TreeResult


def saved_tree(tree: EarlierTree) -> SavedTree:
    if isinstance(tree, TreeResult):
        return tree.saved
    if not isinstance(tree, str | os.PathLike):
        raise InputError(
            "The tree must be a tree file's path, or the result of `fit` or `update`, "
            f"and not a {type(tree).__name__}."
        )
    if tree == "-":
        raise InputError("A tree file cannot come from standard input. Name the file.")
    return read_tree(tree)


def check_steps(tree: SavedTree, steps: Steps | None, preprocessed: bool) -> None:
    """Refuse rows that would reach the tree in other units than its rules are in.

    Names cannot show that, since a step such as StandardScaler keeps them.
    """
    if tree.pipeline is None:
        if steps or preprocessed:
            raise InputError(
                "The tree was not saved from a Pipeline, so it takes columns as it was given them. "
                f"Leave {'like=' if steps else '--preprocessed'} out."
            )
    elif steps is None:
        if not preprocessed:
            raise InputError(
                "The tree is the last step of a scikit-learn Pipeline, so it would be wrong on raw "
                "columns. In Python, pass that fitted Pipeline as like= to apply its steps. If "
                "these rows have been through them already, give --preprocessed."
            )
    elif preprocessed:
        raise InputError(
            "like= applies the Pipeline's steps, and --preprocessed says that they have been "
            "applied. Give one of them."
        )
    elif steps.fingerprint != tree.pipeline:
        raise InputError(
            "This is not the fitted Pipeline that the tree was saved from, so its steps may give "
            "other values than the rules expect. Pass that one, and do not fit it again. If you "
            "know the steps to be the same, apply them yourself and give --preprocessed."
        )
