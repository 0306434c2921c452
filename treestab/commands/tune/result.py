"""`tune`: which size of tree predicts best, and whether any beats a single leaf."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from treestab.analysis.result import Finding, Result
from treestab.arrays import Ints
from treestab.commands.tune.folds import Folds, deal
from treestab.commands.tune.plan import Plan, Settings, for_grid, for_walk
from treestab.commands.tune.scoring import CrossValidation, Estimate, ratio_of_sums
from treestab.data.dataset import Dataset
from treestab.options.gates import Gates
from treestab.options.model import Model
from treestab.options.tune import Tuning
from treestab.tree.forest import Predictors
from treestab.tree.losses.base import TIE
from treestab.tree.training import Training

DEPTHS = (6, 12, 30)  # a walk goes on to the next of these while its best step is cut off
CLEAR_LEAD = 2  # standard errors


@dataclass(frozen=True)
class Candidate:
    """One line of the table."""

    settings: Settings  # keywords with which `fit` gives this tree
    model: Model = field(repr=False)  # what they come to, with the defaults
    leaves: int  # of the tree on all the rows
    depth: int
    error: float  # the held-out loss for each unit of weight
    se: float
    skill: float  # the share of a single leaf's error that the tree saves
    skill_se: float  # from each row's own difference, so mostly far below `se / error`
    shift: float  # of the predictions between folds
    ruled_out: int  # held-out rows whose response their leaf gave no chance

    @property
    def has_skill(self) -> bool:
        """Whether it beats a single leaf by more than one standard error."""
        return self.skill > self.skill_se + TIE

    @property
    def has_clear_skill(self) -> bool:
        return self.skill > CLEAR_LEAD * self.skill_se + TIE

    @property
    def is_clearly_worse(self) -> bool:
        """Than a single leaf."""
        return self.skill < -CLEAR_LEAD * self.skill_se - TIE

    def value_of(self, option: str) -> float | None:
        value: float | None = getattr(self.model, option)
        return value


@dataclass(frozen=True, eq=False)
class TuneResult(Result):
    """`best`, `own`, `recommended` and `recommended_paired` are positions in `candidates`."""

    command = "tune"

    tuning: Tuning  # with the number of folds that was used, and the groups' column
    fold_of_row: Ints  # from 0
    candidates: tuple[Candidate, ...]  # a grid's in the order given, a walk's from the smallest
    varied: tuple[str, ...]  # the options in which they differ
    walk_depth: int | None  # the limit on the depth of a walk's steps; None for a grid
    best: int  # the least error
    own: int  # the user's own settings
    recommended: int  # the smallest tree within one standard error of the best
    # The smallest tree that the best does not clearly beat when they are compared row by row. None
    # unless it is larger than the recommended one.
    recommended_paired: int | None
    single_leaf: Estimate  # its error
    heaviest_row: int  # the position of the row with the most of a single leaf's error
    heaviest_share: float

    def is_step(self, position: int) -> bool:
        """Whether a candidate lies on the walk, as the user's own tree may not."""
        return self.candidates[position].model.max_depth in (0, self.walk_depth)

    @property
    def is_cut_off(self) -> bool:
        """Whether a walk's best step reaches the limit on depth, so that more might do better."""
        steps = [each for position, each in enumerate(self.candidates) if self.is_step(position)]
        best = min(steps, key=lambda each: each.error, default=None)
        return best is not None and best.depth == self.walk_depth

    def findings(self, rule: str, gates: Gates) -> Iterator[Finding]:
        if not (own := self.candidates[self.own]).has_skill:
            yield Finding(rule, subject=self.data.response.name.casefold(), size=own.skill)


def tune(
    data: Dataset,
    training: Training,
    tuning: Tuning,
    options: Mapping[str, Any],
    grid: Mapping[str, Sequence[Any]] | None = None,
) -> TuneResult:
    """`options` are the user's own, as given. Without a `grid`, walk the pruning sequence."""
    folds = deal(data, training, tuning)
    predictors = Predictors(data.predictors, len(data))  # held-out rows are routed as new ones
    tuning = replace(tuning, folds=folds.number, group=data.groups.name if data.groups else None)

    def judged(plan: Plan) -> TuneResult:
        return _judge(data, training, predictors, folds, tuning, plan)

    if grid:
        return judged(for_grid(training, options, grid))
    if "max_depth" in options or training.model.like:
        return judged(for_walk(training, options, training.model.max_depth))
    # The default depth is no limit that the user chose, so it must not cut off the best size.
    for depth in DEPTHS:
        if not (result := judged(for_walk(training, options, depth))).is_cut_off:
            break
    return result


def _judge(
    data: Dataset,
    training: Training,
    predictors: Predictors,
    folds: Folds,
    tuning: Tuning,
    plan: Plan,
) -> TuneResult:
    """Cross-validate the plan's trials, and pick the best and the ones to recommend."""
    models = [each.model for each in plan.trials]
    trees = CrossValidation(training, predictors, folds, [*models, replace(models[0], max_depth=0)])
    weights, by_one_leaf = training.cases.weights(), trees.held_out(len(models)).losses

    candidates = []
    for position, trial in enumerate(plan.trials):
        losses, ruled_out = trees.held_out(position)
        error = ratio_of_sums(losses, weights, folds)
        skill = ratio_of_sums(by_one_leaf - losses, by_one_leaf, folds)
        candidate = Candidate(
            settings=trial.settings,
            model=trial.model,
            leaves=trial.leaves,
            depth=trial.depth,
            error=error.value,
            se=error.se,
            skill=skill.value,
            skill_se=skill.se,
            shift=trees.shift(position),
            ruled_out=ruled_out,
        )
        candidates.append(candidate)

    by_size = sorted(
        range(len(candidates)), key=lambda each: (candidates[each].leaves, candidates[each].error)
    )
    least = min(each.error for each in candidates) * (1 + TIE)
    best = next(each for each in by_size if candidates[each].error <= least)
    recommended = next(
        each for each in by_size if candidates[each].error <= least + candidates[best].se
    )
    by_best = trees.held_out(best).losses

    def is_behind(position: int) -> bool:
        """The gap is a share, as skill is, so that the two agree about a single leaf."""
        losses = trees.held_out(position).losses
        gap = ratio_of_sums(losses - by_best, losses, folds)
        return gap.value > CLEAR_LEAD * gap.se + TIE

    paired = next(each for each in by_size if not is_behind(each))
    is_larger = candidates[paired].leaves > candidates[recommended].leaves
    return TuneResult(
        tuning=tuning,
        fold_of_row=folds.fold_of_row,
        candidates=tuple(candidates),
        varied=plan.varied,
        walk_depth=plan.walk_depth,
        best=best,
        own=plan.own,
        recommended=recommended,
        recommended_paired=paired if is_larger else None,
        single_leaf=ratio_of_sums(by_one_leaf, weights, folds),
        heaviest_row=int(np.argmax(by_one_leaf)),
        heaviest_share=float(by_one_leaf.max() / (by_one_leaf.sum() or 1)),
        data=data,
        model=training.model,
    )
