"""What a review suggests doing next."""

from typing import NamedTuple

import numpy as np

from treestab.commands.tune.result import DEPTHS, TuneResult
from treestab.data.dataset import Dataset

CAP_QUANTILE = 0.99  # of the responses above 0
HEAVY_EXCESS = 0.025  # of the total lies above the cap; an exponential tail has 0.01
FEWEST_AMOUNTS = 50


class Cap(NamedTuple):
    amount: float
    rows: int  # that lie above it
    share: float  # of the total response that it would take away


def cap_for(data: Dataset) -> Cap | None:
    """A round cap for a response that is never negative, if a few rows make much of its total."""
    values = data.response.values
    if data.response.levels or values.min() < 0 or np.count_nonzero(values) < FEWEST_AMOUNTS:
        return None
    amount = float(f"{np.quantile(values[values > 0], CAP_QUANTILE):.2g}")
    weights = data.weight.values if data.weight else 1.0
    excess = np.maximum(values - amount, 0) * weights
    share = float(excess.sum() / (values * weights).sum())
    return Cap(amount, int(np.count_nonzero(excess)), share) if share > HEAVY_EXCESS else None


def other_size(tuned: TuneResult) -> int | None:
    """The candidate to prefer to the user's own tree: as good and smaller, or clearly better."""
    paired = tuned.recommended_paired
    position = tuned.recommended if paired is None else paired
    own, other = tuned.candidates[tuned.own], tuned.candidates[position]
    is_outdone = other.leaves == 1 and own.has_clear_skill
    return None if other.leaves == own.leaves or is_outdone else position


def greater_depth(tuned: TuneResult) -> int | None:
    """The depth to try next, if the user's limit cut short a tree that needs all its leaves."""
    own, chosen = tuned.candidates[tuned.own], tuned.candidates[tuned.recommended]
    if not tuned.is_cut_off or chosen.leaves < own.leaves:
        return None
    return next((depth for depth in DEPTHS if depth > own.model.max_depth), None)
