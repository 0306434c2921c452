"""The outcome of omitting each row: with shared work, and by plain refits."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.arrays import Bools, Ints, even_portions, portions
from treestab.commands.loo.outcomes import Judged, Outcomes, held_out_predictors, judge_rows
from treestab.commands.loo.shared import Trees
from treestab.commands.loo.unfold import Unfolding
from treestab.commands.loo.waves import Waves
from treestab.tree.forest import Forest, Predictors
from treestab.tree.grow import grow
from treestab.tree.prune import Stopping, best_first
from treestab.tree.rules import STAYS, LevelOrders
from treestab.tree.training import Frontier
from treestab.work import in_parallel, report_progress

ACTIVITY = "Leaving out each row"
Watch = Callable[[Forest, Ints], None]
# With --max-leaves, shares of the original's weakest split below which growth is first stopped.
GROWTH_FLOORS = (0.7, 0.1, 0.0)
# Trees are grown in portions, so that memory grows no faster than the table.
LEVELS_AT_ONCE = 256  # a level that changes sides needs subtrees of its own
NODES_AT_ONCE = 4000  # of the original tree, whose deep splits many rows flip
REFIT_ROWS_AT_ONCE = 1 << 17


def omit_each_row(
    fitted: Fitted, watch: Watch | None = None, at: Predictors | None = None
) -> Judged:
    """The outcomes, in the data's order.

    `watch` is shown each finished tree once, perhaps on a thread: it gets a forest, and the row
    that each of its trees omits. `at` are any rows that it means to send down them.
    """
    unjudged, found = np.ones(len(fitted.data), dtype=bool), list[tuple[Ints, Judged]]()
    if not _needs_surrogates_throughout(fitted, at):
        for rows, judged in _with_shared_work(fitted, watch):
            found.append((rows, judged))
            unjudged[rows] = False
    rest = np.flatnonzero(unjudged)
    chunks = [rest[run] for run in portions(np.full(len(rest), len(unjudged)), REFIT_ROWS_AT_ONCE)]
    refits = in_parallel(lambda rows: refit_without(fitted, rows, watch), chunks)
    for done, pair in enumerate(zip(chunks, refits, strict=True), start=1):
        found.append(pair)
        report_progress(ACTIVITY, done / len(chunks))

    whole = Judged.concat([judged for _, judged in found])
    outcomes: Outcomes = whole.outcomes.blank(len(unjudged))
    outcomes.put(np.concatenate([rows for rows, _ in found]), whole.outcomes)
    return whole._replace(outcomes=outcomes)


def refit_without(fitted: Fitted, rows: Ints, watch: Watch | None = None) -> Judged:
    """The same for some rows, the slow way: a whole tree is grown without each."""
    training = replace(fitted.training, orders=LevelOrders())
    sets = training.everything().take(np.zeros_like(rows)).without(rows)
    forest = grow(training, sets).pruned()
    if watch:
        watch(forest, rows)
    return judge_rows(fitted, forest, fitted.judge_on_own_rows(forest, sets), rows)


def _needs_surrogates_throughout(fitted: Fitted, at: Predictors | None) -> bool:
    """Shared work finds no surrogates, so it serves only rows that every rule can place."""
    orderings = fitted.training.orderings
    may_lack = at is not None and (orderings.is_categorical.any() or np.isnan(at.cells).any())
    return fitted.model.uses_surrogates and bool(orderings.skips_gaps.any() or may_lack)


def _with_shared_work(fitted: Fitted, watch: Watch | None) -> Iterator[tuple[Ints, Judged]]:
    """Some rows at a time, with their outcomes. A row that needs a surrogate is left out."""
    # In the order of the original's leaves, every set of rows lists each leaf's rows together.
    order = fitted.placement.by_leaf
    training, everyone = fitted.training.take(order), np.arange(len(order))
    roots = Frontier(training, training.everything()).without(everyone, np.zeros_like(everyone))
    stopping = Stopping.set_by(training, roots)
    all_trees = Trees(training, fitted.placement.leaves[order].astype(np.int32), everyone, stopping)

    parts, weakest = _portions(fitted, all_trees), _weakest_gain_if_full(fitted)
    for done, pending in enumerate(parts):
        for floor in np.multiply(GROWTH_FLOORS, weakest):
            asked = stopping.take(pending)
            raised = replace(asked, min_gain=np.maximum(asked.min_gain, floor)) if floor else asked
            own_orders = replace(training, orders=LevelOrders())
            trees = replace(all_trees, training=own_orders, omitted=pending, stopping=raised)
            waves = Waves(trees, partial(_report, done, len(parts)))
            finisher = _Finisher(fitted, trees, waves, asked.min_gain < raised.min_gain, watch)
            cut_short = []
            for rows, judged, unfinished in in_parallel(finisher, finisher.chunks):
                yield rows, judged
                cut_short.append(unfinished)
            if not len(pending := np.concatenate(cut_short)):
                break


def _report(portions_done: int, portions: int, share: float) -> None:
    report_progress(ACTIVITY, (portions_done + share) / portions)


class _Finisher:
    """Unfolds and judges grown trees. `is_raised` marks those that were grown to a floor."""

    def __init__(
        self, fitted: Fitted, trees: Trees, waves: Waves, is_raised: Bools, watch: Watch | None
    ) -> None:
        self._fitted, self._omitted, self._is_raised = fitted, trees.omitted, is_raised
        self._unfolding, self._watch = Unfolding(fitted.tree, trees, waves), watch
        self.chunks = list(
            even_portions(np.ones_like(trees.omitted), self._unfolding.trees_at_once)
        )

    def __call__(self, chunk: Ints) -> tuple[Ints, Judged, Ints]:
        """The rows that were judged, their outcomes, and the omissions to grow again."""
        fitted, omitted = self._fitted, self._omitted[chunk]
        forest, overlap, is_full = self._unfolding.forest_of(chunk)
        rows = fitted.placement.by_leaf[omitted]
        # A tree that the floor left short of leaves might have taken a weaker split.
        is_cut_short = self._is_raised[chunk] & ~is_full
        is_done = ~is_cut_short
        if fitted.model.uses_surrogates:
            is_done &= _places_its_own_row(fitted, forest, rows)
        forest, rows = replace(forest, roots=forest.roots[is_done]), rows[is_done]
        if self._watch and len(rows):
            self._watch(forest, rows)
        return rows, judge_rows(fitted, forest, overlap, rows), omitted[is_cut_short]


def _places_its_own_row(fitted: Fitted, forest: Forest, rows: Ints) -> Bools:
    """Whether each tree takes its omitted row to a leaf with no need of a surrogate."""
    stopping = replace(forest.rules, unseen=np.full_like(forest.rules.unseen, STAYS))
    predictors = held_out_predictors(fitted, rows)
    ends = replace(forest, rules=stopping).descend(forest.roots, predictors, np.arange(len(rows)))
    return ~forest.nodes.is_split[ends]


def _portions(fitted: Fitted, trees: Trees) -> list[Ints]:
    """The rows in parts, with those together whose trees have the most in common."""
    orderings, rows = trees.training.orderings, trees.omitted
    levels = orderings.size * orderings.is_categorical
    by_levels = -(-int(levels.max(initial=0)) // LEVELS_AT_ONCE)
    by_nodes = -(-len(fitted.tree) // NODES_AT_ONCE)
    if by_levels > by_nodes:
        rows = np.argsort(orderings.codes[orderings.source[levels.argmax()], :-1], kind="stable")
    parts = np.array_split(rows, min(max(by_levels, by_nodes), len(rows)))
    return [np.sort(part) for part in parts]


def _weakest_gain_if_full(fitted: Fitted) -> float:
    """The least gain that best-first growth took, if it ran out of leaves; otherwise 0."""
    nodes, max_leaves = fitted.growth.nodes, fitted.model.max_leaves
    if not max_leaves:
        return 0.0
    gains = nodes.gain[best_first(fitted.training, nodes, np.zeros(1, dtype=np.intp))]
    return float(gains.min()) if len(gains) == max_leaves - 1 else 0.0
