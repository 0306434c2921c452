"""The ways in which a call may name a tree that was fitted before."""

import os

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
