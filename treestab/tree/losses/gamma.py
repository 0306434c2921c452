"""Gamma deviance, for the size of claims: it judges errors in proportion to the prediction."""

import numpy as np

from treestab.arrays import Floats
from treestab.tree.losses.base import Sums, Words
from treestab.tree.losses.deviance import Deviance


class Gamma(Deviance):
    power = 2.0
    lowest_response = float(np.finfo(float).tiny)
    valid_responses = "amounts above 0, such as those of the rows that have a claim"
    words = Words(
        name="gamma deviance",
        total="deviance",
        error="Mean deviance",
        error_unit="deviance per unit of weight",
        value="mean",
        residual="Residual",
        why_best="The mean is the best constant under gamma deviance: it makes the residuals, "
        "as shares of the prediction, sum to 0.",
    )

    def _unit_saving(self, relative: Floats, sums: Sums) -> Floats:
        return relative - self.log_ratio(relative, sums)


LOSS = Gamma
