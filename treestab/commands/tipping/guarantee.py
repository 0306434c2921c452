"""How far every response may be revised at once with no change to the split's partition.

A signed root gain is `u . y` for a vector u that is constant on each side. So a candidate ties with
the winner on one of two hyperplanes, each at the distance gap / |u_winner - u_candidate|_1.
"""

from dataclasses import dataclass

import numpy as np

from treestab.commands.tipping.lines import (
    ROWS,
    WEIGHT,
    WINNERS_LEFT_ROWS,
    WINNERS_LEFT_WEIGHT,
    LevelLines,
    NodeTerms,
    Partitions,
)
from treestab.commands.tipping.solve import Solver
from treestab.tree.losses.base import TIE

LEVELS_TO_ENUMERATE = 14


@dataclass(frozen=True)
class Guarantee:
    """How far every response may be revised at once with no change to the partition."""

    radius: float
    exact: bool  # otherwise a proved lower bound


def guarantee(solver: Solver) -> Guarantee:
    """It is exact if a numeric candidate sets it."""
    terms = solver.terms
    exact = min((_radius(terms, lines.cuts) for lines in solver.numeric.values()), default=np.inf)
    bound = min(
        [
            _until_it_may_vanish(terms),
            *(_for_levels(terms, lines) for lines in solver.categorical),
        ]
    )
    return Guarantee(max(min(exact, bound), 0.0), exact <= bound)


def _winner_norm(terms: NodeTerms) -> float:
    return float(2 * terms.winner.slope_left[0] * terms.total[WINNERS_LEFT_WEIGHT])


def _radius(terms: NodeTerms, cuts: Partitions) -> float:
    """The least revision of every response that ties one of these cuts with the winner."""
    cuts, winner = cuts.take(cuts.allowed & (cuts.moved > 0)), terms.winner
    sign, on_left = np.sign(winner.root_gain[0]), terms.total[WINNERS_LEFT_WEIGHT]
    winner_sides = (
        (sign * winner.slope_left, cuts.left_weights[:, 0], on_left),
        (sign * winner.slope_right, cuts.left_weights[:, 1], terms.total[WEIGHT] - on_left),
    )
    radius = np.inf
    for mirror in (1, -1):
        norm = sum(
            shared * np.abs(slope - mirror * cuts.slope_left)
            + (whole - shared) * np.abs(slope - mirror * cuts.slope_right)
            for slope, shared, whole in winner_sides
        )
        gap = sign * winner.root_gain - mirror * cuts.root_gain
        gap[gap <= 1e-14 * sign * winner.root_gain] = 0
        radius = min(radius, float((gap / norm).min(initial=np.inf)))
    return radius


def _for_levels(terms: NodeTerms, lines: LevelLines) -> float:
    """Revisions reorder the levels, so any subset of them may become a candidate."""
    sums, count = lines.sums, lines.sums.shape[1]
    if count < 2:
        return np.inf
    if count <= LEVELS_TO_ENUMERATE:
        on_left = np.arange(1, 2 ** (count - 1)) >> np.arange(count)[:, None] & 1
        radius = _radius(terms, terms.partitions(sums @ on_left, sums @ (1 - on_left)))
    else:
        # Every subset but the best is no better than another cut, or than the best with one level
        # moved; and no subset's root gain moves faster than sqrt(W).
        left, right = lines.cuts()
        best = int(np.abs(terms.partitions(left, right).root_gain).argmax())
        moved = sums * np.where(np.arange(count) <= best, -1, 1)
        left = np.hstack([left, left[:, [best]] + moved])
        right = np.hstack([right, right[:, [best]] - moved])
        filled = (left[ROWS] > 0) & (right[ROWS] > 0)
        others = terms.partitions(left[:, filled], right[:, filled])
        gap = abs(terms.winner.root_gain[0]) - np.abs(others.root_gain[others.moved > 0]).max()
        radius = float(gap / (np.sqrt(terms.total[WEIGHT]) + _winner_norm(terms)))
    if lines.ordering == terms.probe.ordering:
        # The winner itself is a candidate only while its two sides' levels stay in order.
        last_left = int(np.flatnonzero(sums[WINNERS_LEFT_ROWS])[-1])
        radius = min(radius, float(lines.means[last_left + 1] - lines.means[last_left]) / 2)
    return radius


def _until_it_may_vanish(terms: NodeTerms) -> float:
    """While its own gain clears every limit, a split is neither stopped nor pruned."""
    model, weight = terms.probe.fitted.model, terms.total[WEIGHT]
    gain, norm = abs(terms.winner.root_gain[0]), _winner_norm(terms)
    root_loss = np.sqrt(terms.probe.challenge.frontier.summary.loss[0])
    share = np.sqrt(max(model.min_gain, model.cp or 0) + TIE)
    relative = (gain - share * root_loss) / (norm + share * np.sqrt(weight))
    return float(
        min(
            relative,
            (gain - np.sqrt(max(model.ccp_alpha or 0, model.min_decrease or 0) * weight)) / norm,
        )
    )
