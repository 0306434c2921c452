"""`predict`: the leaf and the prediction of new rows."""

from dataclasses import dataclass

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Result
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.data.dataset import Records
from treestab.tree.forest import Predictors


@dataclass(frozen=True, eq=False)
class PredictResult(Result):
    command = "predict"

    tree: TreeView
    new: Records
    leaves: Ints  # positions in `tree.nodes`
    predictions: Floats  # (rows, components)

    @property
    def second_table(self) -> Records:
        return self.new


def predict(fitted: Fitted, new: Records) -> PredictResult:
    leaves = fitted.tree.leaves_of(Predictors.of(new))
    predictions = fitted.tree.nodes.value[leaves]
    return PredictResult(
        TreeView(fitted), new, leaves, predictions, data=fitted.data, model=fitted.model
    )
