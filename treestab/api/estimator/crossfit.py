"""Encoders that gave a tree's training rows other values than they give any rows afterwards.

Their `fit_transform` keeps each row's own response out of its code, and their `transform` does
not. They forget the training rows' codes, so those must be worked out again.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

CROSS_FITTED = {"TargetEncoder", "LeaveOneOutEncoder", "CatBoostEncoder"}


def cross_fitted_encoder(steps: list[Any]) -> str | None:
    """The name of a cross-fitted encoder among the steps or their parts, if there is one."""
    parts = [part for step in steps for part in getattr(step, "get_params", dict)().values()]
    return min({type(each).__name__ for each in steps + parts} & CROSS_FITTED, default=None)


@dataclass(frozen=True)
class AsInTraining:
    """Gives a step's output as it was while the pipeline was being fitted."""

    response: Any
    seed: int  # for a step that has none of its own

    def __call__(self, step: Any, cells: Any) -> Any:
        if not cross_fitted_encoder([step]):
            return step.transform(cells)
        # scikit-learn's unseeded steps draw from NumPy's global generator, which is the caller's.
        callers = np.random.get_state()  # noqa: NPY002
        np.random.seed(self.seed)  # noqa: NPY002
        try:
            return deepcopy(step).fit_transform(cells, self.response)
        finally:
            np.random.set_state(callers)  # noqa: NPY002
