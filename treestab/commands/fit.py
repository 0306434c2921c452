"""`fit`: the tree, and how firm each split is."""

from dataclasses import dataclass

from treestab.analysis.candidates import CandidateTable, candidate_table
from treestab.analysis.fitted import Fitted
from treestab.analysis.segments import Segment
from treestab.analysis.view import TreeView
from treestab.saved.result import TreeResult


@dataclass(frozen=True, eq=False)
class FitResult(TreeResult):
    command = "fit"

    tree: TreeView
    candidates: CandidateTable | None  # None for a tree with no split

    @property
    def segments(self) -> tuple[Segment, ...]:
        """The leaves from left to right, each with its size, relativity and interval."""
        return self.tree.segments


def fit(fitted: Fitted, node: str | None) -> FitResult:
    table = None
    if node is not None or len(fitted.tree) > 1:
        table = candidate_table(fitted, fitted.tree.find(node or "root"))
    return FitResult(TreeView(fitted), table, data=fitted.data, model=fitted.model)
