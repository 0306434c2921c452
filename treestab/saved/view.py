"""A saved tree as users see it."""

from dataclasses import replace

from treestab.analysis.view import Node, TreeView
from treestab.data.dataset import Dataset
from treestab.tree.tree import Tree


class SavedView(TreeView):
    """Its nodes have no margins or verdicts, since those need the rows that it was fitted to."""

    def __init__(self, structure: Tree, data: Dataset) -> None:
        """`data` has the columns, levels and classes that the structure refers to."""
        self.structure, self._data = structure, data

    def node(self, index: int) -> Node:
        return replace(self._as_leaf(index), split=self.split(index))
