"""A saved tree as users see it."""

from dataclasses import replace

from treestab.analysis.segments import Segment
from treestab.analysis.view import Node, TreeView
from treestab.data.dataset import Dataset
from treestab.errors import InputError
from treestab.tree.tree import Tree


class SavedView(TreeView):
    """Its nodes have no margins or verdicts, since those need the rows that it was fitted to."""

    def __init__(self, structure: Tree, data: Dataset) -> None:
        """`data` has the columns, levels and classes that the structure refers to."""
        self.structure, self._data = structure, data

    @property
    def segments(self) -> tuple[Segment, ...]:
        raise InputError(
            "A saved tree has no segments, since those need the rows that it was fitted to. Its "
            "`leaves` have their sizes and values, and the `leaves` of `update`'s result have "
            "intervals on today's rows."
        )

    def node(self, index: int) -> Node:
        return replace(self._as_leaf(index), split=self.split(index))
