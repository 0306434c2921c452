"""Tweedie deviance, for pure premium: amounts that are often 0, per unit of exposure."""

import numpy as np

from treestab.arrays import Floats
from treestab.options.model import Model
from treestab.tree.losses.base import Sums, Words
from treestab.tree.losses.deviance import Deviance


class Tweedie(Deviance):
    default_power = 1.5
    takes_exposure = True
    valid_responses = "amounts of 0 or more"
    words = Words(
        name="Tweedie deviance",
        total="deviance",
        error="Mean deviance",
        error_unit="deviance per unit of exposure",
        value="rate",
        residual="Rate residual",
        why_best="The best constant under Tweedie deviance is the rate that makes the expected "
        "amount equal the observed one: the total amount over the total exposure.",
    )

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.power = float(model.power or self.default_power)

    def _unit_saving(self, relative: Floats, sums: Sums) -> Floats:
        exponent = 2 - self.power
        growth = np.expm1(exponent * self.log_ratio(relative, sums))
        return np.asarray((growth - exponent * relative) / (exponent * (exponent - 1)))


LOSS = Tweedie
