"""Curves under a loss that goes by sums.

A revision adds one *amount* to the sums of whichever side holds the row. A side's merit, its score
plus that of the side opposite, is convex in the amount and the same for every row. So over a
stretch of amounts, the best target lies below its chord, and the best of the others lies above the
continuation of its chord over the stretch before.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from treestab.arrays import Bools, Columnar, Floats, Ints, ratio
from treestab.commands.tipping.curves import Curves, Sides
from treestab.commands.tipping.levels import Levels
from treestab.commands.tipping.probe import Probe
from treestab.tree.losses.mean import MeanLoss
from treestab.tree.search import candidates_of
from treestab.work import in_parallel

MOST_LEVELS = 400  # each level that moves has sides of its own, so more are taken to stand still


@dataclass(frozen=True, eq=False)
class _Sums(Columnar):
    """By side."""

    own: Floats  # (sides, sums)
    opposite_score: Floats  # -inf where the loss does not admit that side
    least_amount: Floats  # the range of amounts over which the cut is a candidate
    most_amount: Floats


class SumCurves(Curves):
    """With `winner_only`, nothing but `winner_after` may be asked, and no ordering is scanned."""

    def __init__(self, probe: Probe, loss: MeanLoss, winner_only: bool = False) -> None:
        super().__init__(probe)
        self._loss, self.is_exact, frontier = loss, True, probe.challenge.frontier
        self._rows = np.array(frontier.statistics.sums(np.arange(len(probe))))  # (sums, rows)
        self._winner = np.array(
            [self._rows @ side for side in (~probe.goes_left, probe.goes_left)]
        ).T
        exposure = probe.fitted.data.exposure.values if probe.fitted.data.exposure else 1
        scale = loss.revision_scale(float(frontier.summary.value[0, 0]))
        self._per_change = self._rows[0] * scale / exposure  # by row: the amount for a change of 1
        self._finest = float(np.median(self._per_change)) * probe.finest
        if winner_only:
            return

        found = list(in_parallel(self._sides_along, range(len(self.places))))
        self.sides = Sides.concat([sides for sides, _ in found])
        self._sums = _Sums.concat([sums for _, sums in found])
        self._own = np.ascontiguousarray(self._sums.own.T)
        self._after = lru_cache(maxsize=6)(self._merits_and_best)

    def _sides_along(self, ordering: int) -> tuple[Sides, _Sums]:
        """One ordering's sides, with those that the loss may admit only after a revision."""
        probe, frontier = self.probe, self.probe.challenge.frontier
        if frontier.training.orderings.is_categorical[ordering]:
            counts = [np.ones(len(probe)), probe.goes_left]
            levels = Levels(frontier, ordering, np.vstack([self._rows, *counts]))
            if len(levels) <= MOST_LEVELS:
                return self._sides_of_levels(levels)
            self.is_exact = False
        candidates = candidates_of(frontier, 0, ordering)
        left, right = np.array([candidates.sums(term) for term in self._rows])[:, :, 0].swapaxes(
            0, 1
        )
        rows_left = candidates.sum_left(np.ones(len(probe)))[0]
        is_wanted = candidates.parts_values[0] & probe.allows(rows_left, left[0], right[0])
        slots, sides = self._cuts_of(candidates, is_wanted)
        left, right, always = left[:, slots], right[:, slots], np.full(len(sides), np.inf)
        opposite = self._admitted_score(np.hstack([right, left]))
        return sides, _Sums(np.hstack([left, right]).T, opposite, -always, always)

    def _sides_of_levels(self, levels: Levels) -> tuple[Sides, _Sums]:
        """For each level, the side that holds it in every cut that it can meet."""
        probe, ordering = self.probe, levels.ordering
        self.places[ordering] = levels.place_of_row
        met = levels.met_by(np.arange(1, len(levels) + 1))
        (*left, rows_left, shared_left), (*right, _, shared_right) = met.left, met.right
        crossed = rows_left - shared_left + shared_right
        sides = Sides(
            ordering=np.full(len(met.place), ordering),
            lowest=met.place,
            highest=met.place,
            is_target=probe.is_target(np.minimum(crossed, len(probe) - crossed), ordering),
            precedence=probe.fitted.training.orderings.precedence(np.array(ordering), met.position),
        )
        sums = _Sums(
            own=np.where(met.is_on_left, left, right).T,
            opposite_score=self._admitted_score(np.where(met.is_on_left, right, left)),
            least_amount=np.where(met.is_on_left, -np.inf, met.crossing),
            most_amount=np.where(met.is_on_left, met.crossing, np.inf),
        )
        is_allowed = probe.allows(rows_left, left[0], right[0])
        return sides.take(is_allowed), sums.take(is_allowed)

    def _admitted_score(self, sums: Floats | list[Floats]) -> Floats:
        """The score, or -inf for a side that the loss does not allow to be a child."""
        admitted, score = self._loss.admits(sums), self._loss.score(sums)
        return score if admitted is None else np.where(admitted, score, -np.inf)

    @staticmethod
    def _revised(sums: Floats, amount: Floats | float) -> list[Floats]:
        """The sums after a revision, which leaves the weight alone."""
        return [sums[0], *(term + amount for term in sums[1:])]

    def _is_candidate(self, sides: Ints | slice, amount: Floats | float) -> Bools:
        """Whether each side's cut exists, given where the amount has moved its level."""
        return (self._sums.least_amount[sides] <= amount) & (
            amount <= self._sums.most_amount[sides]
        )

    def _merit(self, sides: Ints, rows: Ints, changes: Floats) -> Floats:
        amount = changes * self._per_change[rows]
        own = self._admitted_score(self._revised(self._own.take(sides, axis=1), amount))
        merit = np.minimum(own, np.finfo(float).max) + self._sums.opposite_score[sides]
        return np.where(self._is_candidate(sides, amount), merit, -np.inf)

    def _merits_and_best(self, amount: float) -> tuple[Floats, Floats]:
        """Every side's merit, infinite where no row of it could give the amount up; and by row,
        the best merit of a candidate that is no target.
        """
        own = self._revised(self._own, amount)
        opposite = self._sums.opposite_score
        merit = np.where(self._loss.can_be(own), self._loss.score(own), np.inf)
        merit = np.where(opposite > -np.inf, merit, 0) + opposite
        is_other = ~self.sides.is_target & self._is_candidate(slice(None), amount)
        if (admitted := self._loss.admits(own)) is not None:
            is_other &= admitted
        return merit, self.most_by_row(np.where(is_other & (merit < np.inf), merit, -np.inf))

    def _ends(self, stretch: int) -> tuple[float, float]:
        """Stretch 0 runs from nothing to the finest amount, and each after it doubles that."""
        end = self._finest * 2.0**stretch
        return (end / 2 if stretch else 0.0), end

    def _floor(self, direction: int, stretch: int) -> Floats:
        """By row, a line that the best of the others stays above: (2, rows) at the two ends."""
        start, end = self._ends(stretch)
        with np.errstate(invalid="ignore"):  # a row may have no such candidate
            if stretch:
                earlier = self._ends(stretch - 1)[0]
                before, at_start = (self._after(direction * each)[1] for each in (earlier, start))
                line = [
                    at_start,
                    at_start + (at_start - before) * (end - start) / (start - earlier),
                ]
            else:  # with no stretch before, the winner's chord over the next one is taken back
                at_end, beyond = (self._winner_merit(direction * each) for each in (end, 2 * end))
                line = [2 * at_end - beyond, at_end]
        # Where a level's move takes the best of them away, there is no telling.
        slack = 2 * self.probe.challenge.tolerance[0]
        floor: Floats = np.array(line) - slack
        holds = np.isfinite(floor).all(axis=0) & (self._after(direction * end)[1] >= floor[1])
        return np.asarray(np.where(holds, floor, -np.inf))

    def _winner_merit(self, amount: float) -> Floats:
        """By row; infinite where its side could not give the amount up."""
        own = self._revised(self._winner, amount)
        merit = self._loss.score(own) + self._loss.score(self._winner)[::-1]
        by_side = np.where(self._loss.can_be(own), merit, np.inf)
        return np.asarray(np.where(self.probe.goes_left, by_side[1], by_side[0]))

    def safe_distances(self, direction: int, room: Floats, enough: int) -> Floats:
        """Go outwards a stretch at a time, until a target's chord meets each row's floor."""

        def best_target(amount: float) -> Floats:
            """By row: the highest merit of a target, after revising it by this amount."""
            merit = self._after(direction * amount)[0]
            return self.most_by_row(np.where(self.sides.is_target, merit, -np.inf))

        safe, is_open = np.full(len(room), np.inf), room > 0
        tipped = np.full(len(room) + enough, np.inf)  # distances at which a target was seen to lead
        at_end, stretch = best_target(0.0), 0
        while is_open.any():
            (start, end), floor = self._ends(stretch), self._floor(direction, stretch)
            at_start, at_end = at_end, best_target(end)
            rows = np.flatnonzero(is_open & ((at_start >= floor[0]) | (at_end >= floor[1])))
            with np.errstate(invalid="ignore"):
                behind, ahead = floor[0, rows] - at_start[rows], at_end[rows] - floor[1, rows]
                share = np.nan_to_num(ratio(np.maximum(behind, 0), behind + ahead), posinf=0)
            safe[rows] = (start + (end - start) * share) / self._per_change[rows]
            is_open[rows] = False

            distance = end / self._per_change
            leads = np.flatnonzero((at_end > self._after(direction * end)[1]) & (distance <= room))
            tipped[leads] = np.minimum(tipped[leads], distance[leads])
            is_out_of_the_running = distance >= np.partition(tipped, enough - 1)[enough - 1]
            safe[is_open & is_out_of_the_running] = distance[is_open & is_out_of_the_running]
            is_open &= (distance < room) & ~is_out_of_the_running
            stretch += 1
        return safe

    def _contenders(self, rows: Ints, changes: Floats) -> Iterator[tuple[Ints, Ints]]:
        """Revisions in one stretch go together, with the sides that reach their floor."""
        size = np.maximum(np.abs(changes) * self._per_change[rows] / self._finest, 1)
        key = 2 * np.ceil(np.log2(size)).astype(np.intp) + (changes > 0)
        for each in np.unique(key).tolist():
            revisions = np.flatnonzero(key == each)
            direction = 2 * (each % 2) - 1
            stretch = each // 2
            floors = self._floor(direction, stretch)[:, rows[revisions]].min(axis=1)
            at_start, at_end = (self._after(direction * end)[0] for end in self._ends(stretch))
            yield revisions, np.flatnonzero((at_start >= floors[0]) | (at_end >= floors[1]))

    def winner_after(self, rows: Ints, changes: Floats) -> tuple[Floats, Floats]:
        loss, amount = self._loss, changes * self._per_change[rows]
        side, row = self.probe.goes_left[rows].astype(np.intp), self._rows[:, rows]
        before, opposite = self._winner[:, side], self._winner[:, 1 - side]
        own, node = self._revised(before, amount), self._revised(before + opposite, amount)

        def is_higher(sums: Floats | list[Floats]) -> Bools:
            return np.asarray(sums[1] / sums[0] > opposite[1] / opposite[0])

        with np.errstate(invalid="ignore"):  # a response near 0 can have an infinite gamma loss
            gain = self._admitted_score(own) + loss.score(opposite) - loss.score(node)
            rise = loss.score(self._revised(row, amount)) - loss.score(row) - loss.score(node)
        node_loss = self.probe.challenge.frontier.summary.loss[0] + rise
        return np.where(is_higher(own) == is_higher(before), gain, -np.abs(gain)), node_loss
