"""Each row's tipping points: solved where they can be, bracketed elsewhere, and confirmed."""

from dataclasses import dataclass, replace

import numpy as np

from treestab.analysis.splits import Split
from treestab.commands.tipping.bracket import Bracketer
from treestab.commands.tipping.probe import Probe
from treestab.commands.tipping.solve import DIRECTIONS, Solver
from treestab.options.tipping import Tipping
from treestab.tree.losses.mean import MeanLoss
from treestab.work import in_parallel

# Shares of the distance by which to try going beyond a point. Some tip only at the point itself.
PAST = (1e-3, 1e-5, 1e-7, 1e-9, 1e-1, 0)


@dataclass(frozen=True)
class Tip:
    at: float
    split: Split | None  # None where the split vanishes
    past: float  # a round value just beyond, confirmed by a refit
    exact: bool  # solved, not bracketed


@dataclass(frozen=True)
class TippingRow:
    position: int
    row: int
    value: float
    down: Tip | None
    up: Tip | None

    @property
    def nearest(self) -> Tip | None:
        tips = [tip for tip in (self.down, self.up) if tip]
        return min(tips, key=lambda tip: abs(tip.at - self.value), default=None)

    @property
    def distance(self) -> float:
        return abs(self.nearest.at - self.value) if self.nearest else np.inf


class Points:
    """Rows are positions in the probe's data."""

    def __init__(self, probe: Probe, asked: Tipping) -> None:
        self._probe = probe
        self._values = values = probe.fitted.data.response.values
        lowest = max(
            -np.inf if asked.min is None else asked.min, probe.fitted.training.loss.lowest_response
        )
        highest = np.inf if asked.max is None else asked.max
        self._bounds = lowest, highest
        self._room = np.maximum([values - lowest, highest - values], 0)
        self._bracketer = Bracketer(probe, self._room)
        training = probe.fitted.training
        is_solvable = training.loss.is_quadratic and not training.orderings.skips_gaps.any()
        self.solver = Solver(probe, self._room) if is_solvable else None

    def find(self, only: int | None, top: int) -> tuple[list[TippingRow], int]:
        probe, tried = self._probe, len(self._values)
        if only is not None:
            return [self._row(only)], 1
        if self.solver:
            chosen = self.solver.nearest(top)
            for row in chosen:  # the solver's bounds are shared, so it is not for threads
                for direction in DIRECTIONS:
                    self.solver.distance(row, direction)
        else:
            likely = self._bracketer.likely_rows(top)
            chosen = self._bracketer.nearest(likely, top)
            tried = tried if isinstance(probe.fitted.training.loss, MeanLoss) else len(likely)
        rows = [row for row in in_parallel(self._row, chosen) if row.nearest]
        return sorted(rows, key=lambda row: (float(f"{row.distance:.9g}"), row.row))[:top], tried

    def _row(self, row: int) -> TippingRow:
        position, number = int(self._probe.positions[row]), int(self._probe.fitted.data.rows[row])
        lowest, highest = self._bounds
        tips = (self._tip(row, direction) for direction in DIRECTIONS)
        # A response that starts outside the bounds may tip before it is inside them.
        down, up = (tip if tip and lowest <= tip.at <= highest else None for tip in tips)
        return TippingRow(position, number, float(self._values[row]), down, up)

    def _tip(self, row: int, direction: int) -> Tip | None:
        value, known_to_tip = float(self._values[row]), np.inf
        if self.solver:
            distance = self.solver.distance(row, direction)
            tip = self._confirmed(row, direction, distance) if np.isfinite(distance) else None
            if not self._probe.fitted.model.prunes:
                if tip or np.isinf(distance):
                    return tip
            elif tip:
                # Pruning has no closed form, and may remove the split before another overtakes it.
                known_to_tip = distance * (1 - 1e-4)
                if not self._probe.revise(row, value + direction * known_to_tip).tips:
                    return tip
        distance = self._bracketer.distance(row, direction, known_to_tip)
        if np.isinf(distance):
            return None
        at = value + direction * distance
        tip = self._confirmed(row, direction, distance)
        return (
            replace(tip, at=at, exact=False)
            if tip
            else Tip(at, self._probe.revise(row, at).split, at, False)
        )

    def _confirmed(self, row: int, direction: int, distance: float) -> Tip | None:
        value = float(self._values[row])
        scale = distance + 1e-3 * float(self._values.std())
        at = _rounded(value + direction * distance, 1e-13 * max(scale, abs(value) / 100))
        for share in PAST:
            past = _rounded(at + direction * share * scale, share * scale / 2) if share else at
            if direction * (past - value) <= self._room[int(direction > 0), row]:
                trial = self._probe.revise(row, past)
                if trial.tips:
                    return Tip(at, trial.split, past, True)
        return None


def _rounded(value: float, within: float) -> float:
    """The value, to the fewest decimals that keep it within that much."""
    return round(value, -int(np.floor(np.log10(2 * within)))) + 0.0
