"""Poisson deviance, for counts. The target is a rate, and exposure is its weight."""

import numpy as np

from treestab.arrays import Bools, Floats
from treestab.options.model import Model
from treestab.tree.losses.base import Summary, Sums, Words
from treestab.tree.losses.deviance import Deviance

NO_CLAIMS = 1e-9  # a count below this share of its expectation is rounding
JUST_ABOVE_MINUS_ONE = np.nextafter(-1, 0)
SHRUNK = (
    " Like rpart, the node draws that rate towards the overall one: it predicts "
    "(count + 1) / (exposure + 1 / overall rate)."
)


class Poisson(Deviance):
    power = 1.0
    takes_exposure = True
    valid_responses = "counts"
    impurity_scale = 2.0
    sums_as_integers = True
    words = Words(
        name="Poisson deviance",
        total="deviance",
        error="Mean deviance",
        error_unit="deviance per unit of exposure",
        value="rate",
        residual="Rate residual",
        why_best="The best constant under Poisson deviance is the rate that makes the expected "
        "count equal the observed one: the total count over the total exposure.",
    )

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._shrinks = model.like == "rpart"  # it draws each node's rate towards the root's
        self._needs_claims = model.like == "sklearn"  # it allows no child without claims
        if self._shrinks:
            self.words = self.words._replace(why_best=self.words.why_best + SHRUNK)

    def _terms(self, excess: Floats, amount: Floats) -> list[Floats]:
        return [excess]  # f is gentle near r = -1, so the amount is not needed

    def _unit_saving(self, relative: Floats, sums: Sums) -> Floats:
        r = np.maximum(relative, JUST_ABOVE_MINUS_ONE)
        return np.asarray((1 + r) * np.log1p(r) - r)

    def admits(self, sums: Sums) -> Bools | None:
        return sums[0] + sums[1] > NO_CLAIMS * sums[0] if self._needs_claims else None

    def can_be(self, sums: Sums) -> Bools:
        return (sums[0] > 0) & (sums[0] + sums[1] > -NO_CLAIMS * sums[0])

    def reported_value(self, nodes: Summary, root_value: Floats) -> Floats:
        if not self._shrinks:
            return nodes.value
        # (claims + 1) / (exposure + 1 / overall rate), written so that the rate may be 0.
        exposure = nodes.weight[:, None]
        return root_value * (nodes.value * exposure + 1) / (root_value * exposure + 1)

    def cp_loss(self, nodes: Summary, root_value: Floats) -> Floats:
        reported = self.reported_value(nodes, root_value)
        return nodes.loss + nodes.weight * self.row_loss(nodes.value.T, reported.T)


LOSS = Poisson
