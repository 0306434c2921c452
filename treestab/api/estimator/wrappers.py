"""Finding the tree inside a scikit-learn model, and the steps that come before it."""

import sys
from typing import Any

from treestab.errors import InputError

OLDEST = (1, 9)  # earlier ones do not always find the best split


def _version() -> tuple[int, int]:
    """Of scikit-learn, which whoever made the model has already imported."""
    major, minor = sys.modules["sklearn"].__version__.split(".")[:2]
    return int(major), int(minor)


def unwrap(model: Any) -> tuple[list[Any], Any]:
    """The transformers, in the order in which they apply, and the tree that follows them."""
    if isinstance(model, type):
        raise InputError(f"like takes an estimator, not a class: try {model.__name__}().")
    if hasattr(model, "best_estimator_"):
        return unwrap(model.best_estimator_)
    if hasattr(model, "cv") and hasattr(model, "refit"):
        raise InputError(
            f"This {type(model).__name__} has no best estimator. Fit it first, with refit=True."
        )
    if hasattr(model, "steps"):
        *before, last = (step for _, step in model.steps)
        inner, tree = unwrap(last)
        return _transformers(before) + inner, tree
    if not hasattr(model, "splitter"):
        raise InputError(
            "like takes 'rpart', 'sklearn', a scikit-learn tree, a Pipeline that ends in one or a "
            f"fitted search for one, not {type(model).__name__}."
        )
    if _version() < OLDEST:
        raise InputError(
            f"like needs scikit-learn {OLDEST[0]}.{OLDEST[1]} or later. Upgrade it, and fit again."
        )
    return [], model


def _transformers(steps: list[Any]) -> list[Any]:
    """With inner pipelines laid flat, and without the steps that do nothing."""
    flat = []
    for step in steps:
        if hasattr(step, "steps"):
            flat += _transformers([inner for _, inner in step.steps])
        elif hasattr(step, "transform"):
            flat.append(step)
        elif step not in (None, "passthrough"):
            raise InputError(
                f"The pipeline's {type(step).__name__} does not transform rows one by one. Pass "
                "the table that the tree was fitted to, with like= the tree alone."
            )
    return flat
