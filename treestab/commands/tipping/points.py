"""Each row's tipping points: solved where they can be, traced elsewhere, and confirmed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from treestab.analysis.splits import Split
from treestab.arrays import Bools, Floats, Ints
from treestab.commands.tipping.curves import Curves
from treestab.commands.tipping.medians import MedianCurves
from treestab.commands.tipping.probe import Probe
from treestab.commands.tipping.solve import Solver
from treestab.commands.tipping.sums import SumCurves
from treestab.commands.tipping.trace import (
    DIRECTIONS,
    STEPS_TO_NEAREST,
    Brackets,
    Pace,
    Trials,
    trace,
)
from treestab.work import in_parallel

FURTHEST = 8192  # standard deviations of the response, beyond which nothing is traced
NEAR_ZERO = 1e-6  # of a response: as near as it goes to a lowest value that is not valid
# Shares of the distance by which to try going beyond a point. Some tip only at the point itself.
PAST = (1e-3, 1e-5, 1e-7, 1e-9, 1e-1, 0)


@dataclass(frozen=True)
class Tip:
    """The value of one row's response at which the split tips."""

    at: float
    split: Split | None  # None where the split vanishes
    past: float  # a round value just beyond, confirmed by a refit
    exact: bool  # solved, not traced
    is_far: bool  # further outside the responses than their whole range


@dataclass(frozen=True)
class TippingRow:
    """A row, with its nearest tipping point in each direction."""

    position: int
    row: int
    value: float
    down: Tip | None
    up: Tip | None

    @property
    def nearest(self) -> Tip | None:
        """The nearer of the two points."""
        tips = [tip for tip in (self.down, self.up) if tip]
        return min(tips, key=lambda tip: abs(tip.at - self.value), default=None)

    @property
    def distance(self) -> float:
        return abs(self.nearest.at - self.value) if self.nearest else np.inf


class Found(NamedTuple):
    """The outcome of a search for tipping points."""

    rows: list[TippingRow]  # nearest first
    is_nearest: bool  # otherwise the refits ran out, and nearer points may exist


class Points:
    """Rows are positions in the probe's data. Arrays of distances are (2, rows): down, then up."""

    def __init__(self, probe: Probe, lowest: float | None, highest: float | None, top: int) -> None:
        lowest = -np.inf if lowest is None else lowest
        highest = np.inf if highest is None else highest
        self._top = top
        self._probe, self._bounds, loss = probe, (lowest, highest), probe.fitted.training.loss
        self._values = values = probe.fitted.data.response.values
        floor = np.maximum(
            lowest, NEAR_ZERO * values if loss.lowest_response > 0 else loss.lowest_response
        )
        self._room = np.maximum([values - floor, highest - values], 0)
        self._traced_room = np.minimum(self._room, FURTHEST * probe.deviation)
        self._pace = Pace(probe.finest, 2 * float(np.ptp(values)), growth=0.25)

        has_formula = probe.has_formulas
        self.solver = Solver(probe, self._room) if has_formula and loss.is_quadratic else None
        # With too many levels it still gives the guarantee, but the points are traced.
        self._solver = self.solver if self.solver and self.solver.is_affordable else None
        self._curves: Curves | None = None
        if has_formula and loss.by_sums and not self._solver:
            self._curves = SumCurves(probe, loss.by_sums)
        elif has_formula and loss.predicts_median:
            self._curves = MedianCurves(probe)
        if self._curves:
            sides = zip(DIRECTIONS.tolist(), self._traced_room, strict=True)
            self._safe = np.array(
                [self._curves.safe_distances(way, room, top) for way, room in sides]
            )
        # A formula's point is refuted if no refit tips there, as when it is only a passing tie.
        self._is_solved, self._is_refuted = np.zeros((2, *self._room.shape), dtype=bool)

    def find(self, only: int | None) -> Found:
        """The `top` nearest rows, or only one, each with its tipping points both ways."""
        while True:
            refuted = self._is_refuted.sum()
            rows, is_nearest = self._find(only)
            if self._is_refuted.sum() == refuted:
                break
        if only is None:
            rows = [row for row in rows if row.nearest]
        return Found(
            sorted(rows, key=lambda row: (float(f"{row.distance:.6g}"), row.row)), is_nearest
        )

    def _find(self, only: int | None) -> Found:
        """First the nearest rows are found, and then their points the other way too."""
        known = self._brackets(np.full(self._room.shape, only is None))
        chosen, is_nearest = np.array([only]), True
        if only is None:
            is_nearest = self._search(known, self._top)
            distance = known.far.min(axis=0)
            chosen = np.argsort(distance.astype(np.float32), kind="stable")[: self._top]
            chosen = chosen[np.isfinite(distance[chosen])]

        both = self._brackets(np.isin(np.indices(self._room.shape)[1], chosen))
        both.near[:], both.far[:] = known.near, np.where(both.room > 0, known.far, np.inf)
        is_complete = self._search(both, None)
        rows = list(in_parallel(lambda row: self._row(row, both.far[:, row]), chosen.tolist()))
        return Found(rows, is_nearest if only is None else is_complete)

    def _brackets(self, is_asked: Bools) -> Brackets:
        """Brackets that know nothing yet, with room only where it is asked for."""
        room = self._traced_room * is_asked
        return Brackets(np.zeros(room.shape), np.full(room.shape, np.inf), room)

    def _search(self, brackets: Brackets, top: int | None) -> bool:
        """Formulas tell when another candidate takes over. Refits tell what they cannot."""
        by_formula = self._overtaking(brackets.room, top)
        guess: Floats | None = self._likely_first() if by_formula is None else by_formula.far
        probe, refits = self._probe, self._probe.affordable_refits
        if by_formula and (self._solver or (self._curves and self._curves.is_exact)):
            is_nearer, guess = by_formula.far < brackets.far, None
            brackets.far[is_nearer] = by_formula.far[is_nearer]
            self._is_solved |= is_nearer & bool(self._solver)
            limit = np.minimum(np.minimum(brackets.far, brackets.cutoff(top)), brackets.room)
            np.maximum(
                brackets.near, self._sure_to_stand(limit * ~self._is_refuted), out=brackets.near
            )
        elif by_formula and refits < STEPS_TO_NEAREST * 2 * len(probe):
            refits = 0  # too few to vouch for every row, so only the guesses are tried

        before, pace = brackets.far.copy(), self._pace._replace(growth=0.125, most_trials=refits)
        is_complete = trace(probe.revise_each, brackets, pace, top, guess)
        self._is_solved &= brackets.far == before
        return is_complete

    def _overtaking(self, room: Floats, top: int | None) -> Brackets | None:
        """When a target first leads, if there is a formula for it."""
        found = Brackets(np.zeros(room.shape), np.full(room.shape, np.inf), room)
        if self._solver:
            rows = np.flatnonzero(room.any(axis=0)).tolist()
            if top:
                rows = self._solver.nearest(top + int(self._is_refuted.sum()))
            for row in rows:
                distances = np.array([self._solver.distance(row, way) for way in (-1, 1)])
                found.far[:, row] = np.where(distances <= self._room[:, row], distances, np.inf)
        elif self._curves:
            found.near[:] = np.where(self._is_refuted, np.inf, self._safe)
            trace(self._curves.leaders, found, self._pace, top)
        else:
            return None
        found.far[self._is_refuted] = np.inf
        return found

    def _sure_to_stand(self, limit: Floats) -> Floats:
        """How far, up to a limit, the winner gains enough to be neither stopped nor pruned."""
        probe, model = self._probe, self._probe.whole_tree.model
        if self._solver and not (model.cp or model.ccp_alpha or model.min_decrease):
            return limit  # the solver allows for --min-gain
        loss = probe.fitted.training.loss.by_sums
        curves = self._curves or (loss and SumCurves(probe, loss, winner_only=True))
        assert curves

        def falls_short(rows: Ints, changes: Floats) -> Trials:
            gain, node_loss = curves.winner_after(rows, changes)
            return Trials(
                gain <= probe.gain_to_stand(node_loss), np.zeros(len(rows), dtype=np.intp)
            )

        found = Brackets(np.zeros(limit.shape), np.full(limit.shape, np.inf), limit)
        trace(falls_short, found, self._pace._replace(growth=1), None)
        return found.near

    def _likely_first(self) -> Floats:
        """With nothing to go by: first the rows that the split fits worst, moved further out."""
        values, goes_left = self._values, self._probe.goes_left
        centre = np.where(goes_left, values[goes_left].mean(), values[~goes_left].mean())
        outward = DIRECTIONS[:, None] * (values - centre) / self._probe.deviation
        return np.asarray(self._probe.deviation * (4 + np.exp(-np.clip(outward, -3, 9))))

    def _row(self, row: int, distances: Floats) -> TippingRow:
        """A row with its points, from their distances down and up."""
        position, number = int(self._probe.positions[row]), int(self._probe.fitted.data.rows[row])
        lowest, highest = self._bounds
        tips = (self._tip(row, side, float(distances[side])) for side in (0, 1))
        # A response that starts outside the bounds may tip before it is inside them.
        down, up = (tip if tip and lowest <= tip.at <= highest else None for tip in tips)
        return TippingRow(position, number, float(self._values[row]), down, up)

    def _tip(self, row: int, side: int, distance: float) -> Tip | None:
        """The tipping point, if a refit confirms it."""
        if np.isinf(distance):
            return None
        value, direction = float(self._values[row]), int(DIRECTIONS[side])
        is_solved, scale = bool(self._is_solved[side, row]), distance + 1e-3 * self._probe.deviation
        at = value + direction * distance
        if is_solved:
            at = _rounded(at, 1e-13 * max(scale, abs(value) / 100))
        low, high = self._values.min(), self._values.max()
        is_far = bool(max(low - at, at - high) > high - low)
        for share in PAST:
            past = _rounded(at + direction * share * scale, share * scale / 2) if share else at
            if direction * (past - value) <= self._room[side, row] * (1 + 1e-15):
                tips, split = self._probe.revise(row, past)
                if tips:
                    return Tip(at, split, past, is_solved, is_far)
        self._is_refuted[side, row] = True
        return None


def _rounded(value: float, within: float) -> float:
    """The value, to the fewest decimals that keep it within that much."""
    return round(value, -int(np.floor(np.log10(2 * within)))) + 0.0
