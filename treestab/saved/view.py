"""A saved tree as users see it."""

from treestab.analysis.splits import value_of
from treestab.analysis.view import Node, TreeView
from treestab.data.dataset import Dataset
from treestab.tree.tree import Tree


class SavedView(TreeView):
    """Its nodes have no margins or verdicts, since those need the rows that it was fitted to."""

    def __init__(self, structure: Tree, data: Dataset) -> None:
        """`data` has the columns, levels and classes that the structure refers to."""
        self.structure, self._data = structure, data

    def node(self, index: int) -> Node:
        nodes = self.structure.nodes
        return Node(
            path=self.structure.paths[index],
            rows=int(nodes.rows[index]),
            weight=float(nodes.weight[index]),
            value=value_of(self._data.response, nodes.value[index]),
            loss=float(nodes.loss[index]),
            split=self.split(index),
        )
