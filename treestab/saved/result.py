"""What a result can do with the tree that it gives: save it, export it, and predict with it."""

import os
from dataclasses import dataclass, replace

from treestab.analysis.result import Result
from treestab.analysis.tables import Table, refuse_a_stand_in
from treestab.arrays import Floats
from treestab.errors import InputError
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
        refuse_a_stand_in(self.preprocess)
        tree = SavedTree.of(self.judged_tree.structure, self.data, self.reading, self.model)
        return replace(tree, pipeline=self.preprocess.fingerprint if self.preprocess else None)

    def predict(self, X: Table) -> Floats:
        """The prediction for each row of a file, a frame or an array.

        The shape is (rows,), or for classes (rows, classes) with the shares in the order of
        `classes`. Under an exposure, a prediction is a rate.
        """
        refuse_a_stand_in(self.preprocess)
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

    def to_sql(self, *, preprocessed: bool = False) -> str:
        """What `--format sql` prints: one CASE expression.

        SQL cannot apply a Pipeline's steps. `preprocessed` says that the table which it will
        run on holds their output.
        """
        if self.preprocess and not preprocessed:
            raise InputError(
                "The tree's rules are about the output of a Pipeline's steps, which SQL cannot "
                "apply, so it would be wrong on the raw columns. If your database holds that "
                "output, call to_sql(preprocessed=True)."
            )
        return self._as("sql")
