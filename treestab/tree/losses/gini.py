"""Gini impurity, which is the squared error of class indicators."""

import numpy as np

from treestab.arrays import Floats, Groups
from treestab.tree.losses.base import Sums, Words
from treestab.tree.losses.squared import Squared, squared_norm


class Gini(Squared):
    predicts_classes = True
    words = Words(
        name="Gini impurity",
        total="impurity",
        error="Mean Brier score",
        error_unit="squared shares",
        value="class shares",
        residual="1 - own share",
        why_best="The class shares are the best constant under Gini impurity, which is the "
        "squared error of predicting each row's class by them.",
    )

    def _independent(self, deviations: Floats) -> Floats:
        """Two classes mirror each other, so one serves for both."""
        return deviations[1:] * np.sqrt(2) if len(deviations) == 2 else deviations

    def furthest(self, terms: Floats, groups: Groups) -> Floats:
        if len(terms) == 1:
            return super().furthest(terms, groups)
        return np.tile(np.sqrt(groups.max(squared_norm(terms))), (2, 1))

    def best_subset_bound(self, levels: Sums) -> float:
        """No division gains more than the largest eigenvalue of the between-level scatter."""
        scaled = np.asarray(levels[1:]) / np.sqrt(levels[0])
        return float(np.linalg.eigvalsh(scaled @ scaled.T)[-1])


LOSS = Gini
