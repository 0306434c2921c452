"""Tipping points found by refits, where there is no closed form.

A revision is widened step by step until the split tips, and the last step is then halved down. A
window narrower than a step can be missed.
"""

import numpy as np

from treestab.analysis.tipping.probe import Probe
from treestab.arrays import Floats, Ints
from treestab.work import in_parallel, report_progress

STEPS = 2.0 ** np.arange(-7, 14)  # in standard deviations of the response
PRECISION = 1e-6
CELLS_FOR_EVERY_ROW = 3000  # up to this many rows times lanes, every row is tried


class Bracketer:
    """Rows are positions in the probe's data."""

    def __init__(self, probe: Probe, room: Floats) -> None:
        self._probe, self._room = probe, room
        self._values = probe.fitted.data.response.values
        self._steps = STEPS * (self._values.std() or np.abs(self._values).max())
        self._tipped: dict[tuple[int, int, float], bool] = {}

    def _tips(self, row: int, direction: int, distance: float) -> bool:
        distance = min(distance, self._room[int(direction > 0), row])
        if (key := (row, direction, distance)) not in self._tipped:
            value = self._values[row] + direction * distance
            self._tipped[key] = distance > 0 and self._probe.revise(row, value).tips
        return self._tipped[key]

    def distance(self, row: int, direction: int, known_to_tip: float = np.inf) -> float:
        """A distance that tips the split, just beyond one that does not; or infinity."""
        near, far = 0.0, known_to_tip
        for step in self._steps[self._steps < known_to_tip]:
            if self._tips(row, direction, step):
                far = min(step, self._room[int(direction > 0), row])
                break
            near = step
        while np.isfinite(far) and far - near > PRECISION * max(far, self._steps[0]):
            middle = (near + far) / 2
            near, far = (near, middle) if self._tips(row, direction, middle) else (middle, far)
        return float(far)

    def nearest(self, rows: Ints, count: int) -> list[int]:
        """Those of these rows that tip at the earliest steps: at least `count`, if as many do."""
        tipped: list[int] = []
        waiting = rows.tolist()
        for done, step in enumerate(self._steps[1::2]):

            def tips(row: int, step: float = step) -> bool:
                return self._tips(row, 1, step) or self._tips(row, -1, step)

            outcomes = dict(zip(waiting, in_parallel(tips, waiting), strict=True))
            tipped += [row for row in waiting if outcomes[row]]
            waiting = [row for row in waiting if not outcomes[row]]
            report_progress("Bracketing tipping points", 2 * done / len(self._steps))
            if len(tipped) >= count:
                break
        return tipped


def likely_rows(probe: Probe, favour: Floats, count: int) -> Ints:
    """Every row of a small node; otherwise those that the contest leans on, and the extremes."""
    lanes = probe.fitted.training.lanes
    if len(probe.rows) * len(lanes) <= CELLS_FOR_EVERY_ROW and len(probe.rows) <= 10 * count:
        return np.arange(len(probe.rows))
    codes = lanes.codes[np.unique(lanes.source[~lanes.categorical]), :-1]
    extremes = np.append(codes.argmin(axis=1), codes.argmax(axis=1))[:count]
    leaning = np.argsort(favour, kind="stable")
    return np.unique(np.concatenate([leaning[: count // 2 + 1], leaning[-count:], extremes]))
