"""The whole of `update`."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from treestab.analysis import subjects
from treestab.analysis.fitted import Fitted
from treestab.analysis.inputs import InputChange, input_changes, input_findings
from treestab.analysis.result import Finding
from treestab.analysis.splits import Split
from treestab.analysis.treediff import BothTrees, Predictions, Step, TreeDiff
from treestab.analysis.view import TreeView
from treestab.arrays import Floats
from treestab.commands.update.contest import Contest, defend
from treestab.commands.update.experience import Experience, LeafExperience, SplitExperience
from treestab.data.dataset import Dataset
from treestab.options.declare import flag
from treestab.options.gates import Gates
from treestab.options.model import Model
from treestab.saved.result import TreeResult
from treestab.saved.tree import SavedTree
from treestab.saved.view import SavedView
from treestab.tree.tree import Tree

NOTABLE_SHIFT = 0.05

Outcome = Literal["kept", "nudged", "replaced", "dropped"]
# By the change at its node. A split is dropped when one above it is replaced.
OUTCOMES: dict[str | None, Outcome] = {
    "same": "kept",
    "relabel": "nudged",
    "nudge": "nudged",
    "flip": "replaced",
    None: "dropped",
}


@dataclass(frozen=True)
class ApprovedSplit:
    """What became of one approved split."""

    path: str
    split: Split
    outcome: Outcome
    challenger: Split | None  # today's best candidate, if there is one and it is another split
    lead: float | None  # its saving over the approved split, in standard errors
    today: SplitExperience


@dataclass(frozen=True)
class Disturbance:
    """How far a later tree is from the approved one."""

    changed_splits: int  # approved splits that do not stand
    new_splits: int  # approved leaves that are split
    moved_share: float  # of the weight, whose prediction moves by over `NOTABLE_SHIFT`

    @classmethod
    def of(
        cls, approved: Tree, steps: tuple[Step, ...], rows: Predictions, weights: Floats
    ) -> Disturbance:
        """How much a later tree, reached by these steps, departs from the approved one."""
        is_split = approved.nodes.is_split
        standing = sum(
            step.change in ("same", "relabel") for step in steps if is_split[step.before]
        )
        return cls(
            changed_splits=len(approved.splits) - standing,
            new_splits=sum(step.change == "flip" for step in steps if not is_split[step.before]),
            moved_share=float(np.average(rows.relative_shifts > NOTABLE_SHIFT, weights=weights)),
        )


@dataclass(frozen=True, eq=False)
class UpdateResult(TreeDiff, TreeResult):
    """`data` is today's table, and all its rows are judged."""

    command = "update"

    approved: SavedTree
    keep: float
    splits: tuple[ApprovedSplit, ...]  # depth first
    leaves: tuple[LeafExperience, ...]  # the approved ones, from left to right
    grown: dict[str, Contest]  # the approved leaves that gained a split, by path
    updated: Disturbance
    plain_refit: Disturbance
    inputs: tuple[InputChange, ...]

    @property
    def tree(self) -> TreeView:
        """The updated tree, under the name that a fit gives its own."""
        return self.after

    @property
    def tree_file(self) -> str | None:
        return self.approved.file

    @property
    def saved(self) -> SavedTree:
        return replace(super().saved, pipeline=self.approved.pipeline)

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        if rule == "inputs":
            yield from input_findings(self.inputs)
            return
        after = {step.path: step.after for step in self.steps}
        for finding in super().findings(rule, gates):
            if finding.node is None:
                yield finding
                continue
            # A baseline that accepts one replacement does not accept another.
            split = self.after.split(after[finding.node])
            column = split.column.casefold() if split else "no split"
            yield replace(finding, subject=f"{column}, in {self.subject_of_change()}")

    def subject_of_change(self) -> str:
        """The approved tree, known by its partition of rows when it was approved."""
        sizes = [(node.path, node.rows) for node in self.approved.nodes]
        return f"tree {subjects.digest(sizes)}"


def update(approved: SavedTree, today: Dataset, keep: float) -> UpdateResult:
    """Defend the approved tree on today's rows, and set the outcome beside a plain refit."""
    data = today.with_levels_of(approved.columns)  # so that no rule loses a level
    plain = Fitted.of(data, approved.model)
    before = SavedView(approved.structure(data, plain.training.orders), data)
    experience = Experience(before.structure, data, plain.training)
    fitted, contests = defend(before.structure, data, plain.training, keep)
    # A fit has no place for a leaf with no rows, which refitting the values alone must keep.
    after = SavedView(experience.refitted, data) if math.isinf(keep) else TreeView(fitted)

    # Whether a change is material depends on the sizes of today's sides, not the stored ones.
    nodes = replace(experience.refitted.nodes, value=before.structure.nodes.value)
    incumbent = Tree(replace(before.structure.forest, nodes=nodes))

    def compared_with(later: Tree) -> tuple[Predictions, tuple[Step, ...], Disturbance]:
        both = BothTrees(incumbent, later, plain)
        steps = both.steps(rows := both.predict(data))
        return rows, steps, Disturbance.of(incumbent, steps, rows, plain.training.cases.weights())

    rows, steps, updated = compared_with(after.structure)
    changes = {step.path: step.change for step in steps}
    leaves = experience.leaves()
    grown = [leaf.path for leaf in leaves if changes.get(leaf.path) == "flip"]
    return UpdateResult(
        before=before,
        after=after,
        steps=steps,
        judged=rows,
        new_rows=None,
        at=None,
        approved=approved,
        keep=keep,
        splits=tuple(_approved_splits(before, changes, contests, experience)),
        leaves=leaves,
        grown={path: contests.get(path, Contest()) for path in grown},
        updated=updated,
        plain_refit=compared_with(plain.tree)[2],
        inputs=input_changes(approved.profiles, data.predictors, np.arange(len(data))),
        data=data,
        model=plain.model,
        notices=tuple(_limits_passed(after.structure, approved.model)),
    )


def _limits_passed(tree: Tree, model: Model) -> Iterator[str]:
    """Notices for limits that someone has edited to below the size of the approved tree."""
    sizes = {
        "max_depth": (int(tree.nodes.depth.max()), model.max_depth),
        "max_leaves": (len(tree.leaves), model.max_leaves),
    }
    for name, (size, limit) in sizes.items():
        if limit is not None and size > limit:
            yield (
                f"The tree is larger than {flag(name)} {limit} allows, as no limit removes an "
                "approved split. Remove splits from the tree file, or give --keep 0."
            )


def _approved_splits(
    before: TreeView, changes: dict[str, str], contests: dict[str, Contest], experience: Experience
) -> Iterator[ApprovedSplit]:
    """What became of each approved split. Both dictionaries are by path."""
    for index, today in zip(before.structure.splits.tolist(), experience.splits(), strict=True):
        path, split = before.structure.paths[index], before.split(index)
        assert split
        challenger, lead = contests.get(path, Contest())
        yield ApprovedSplit(path, split, OUTCOMES[changes.get(path)], challenger, lead, today)
