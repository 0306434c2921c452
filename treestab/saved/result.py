"""What a result can do with the tree that it gives: save it, export it, and predict with it."""

import os
from dataclasses import dataclass, replace

from treestab.analysis.result import Result
from treestab.arrays import Floats
from treestab.data.load import Source
from treestab.files import refuse_to_overwrite
from treestab.saved.tree import SavedTree
from treestab.saved.write import write_tree
from treestab.tree.forest import Predictors


@dataclass(frozen=True, eq=False)
class TreeResult(Result):
    """The base of the results of `fit` and `update`."""

    @property
    def saved(self) -> SavedTree:
        """The tree as its file would hold it."""
        tree = SavedTree.of(self.judged_tree.structure, self.data, self.reading, self.model)
        return replace(tree, is_preprocessed=self.preprocess is not None)

    def predict(self, X: Source) -> Floats:
        """The prediction for each row of a file, a frame or an array.

        The shape is (rows,), or for classes (rows, classes) with the shares in the order of
        `classes`. Under an exposure, a prediction is a rate.
        """
        tree = self.judged_tree.structure
        values = tree.nodes.value[tree.leaves_of(Predictors.of(self.read_rows(X)))]
        columns = [self.data.response.levels.index(name) for name in self.classes]
        return values[:, columns] if columns else values[:, 0]

    @property
    def classes(self) -> tuple[str, ...]:
        """The response's classes, if it has any: in a fitted model's order, or else by name."""
        levels = self.data.response.levels
        return tuple(sorted(levels, key=(self.class_order + levels).index))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree file, for `update` and `predict`."""
        refuse_to_overwrite([path], [self.data.origin.name])
        write_tree(self.saved, path)

    def to_sql(self) -> str:
        """What `--format sql` prints: one CASE expression."""
        return self._as("sql")
