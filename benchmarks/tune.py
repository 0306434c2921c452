"""`tune` against `GridSearchCV(n_jobs=2)` on the same candidates, at 20,000 x 20 with ten folds.

The peer's workers are started before it is timed, and it does not refit its winner.
"""

from typing import Any

import pandas as pd
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.tree import DecisionTreeRegressor

import treestab
from benchmarks.shapes import table
from benchmarks.timing import seconds
from treestab.options.model import Model

CASES: list[tuple[str, dict[str, Any]]] = [
    ("smooth", {"min_leaf": [100, 400], "max_depth": [1, 2, 3]}),
    ("smooth", {"min_leaf": [20, 100, 400], "max_depth": [2, 3, 4, 5, 6]}),
    ("claims", {"min_leaf": [20, 100, 400], "max_depth": [2, 3, 4, 5, 6]}),
    ("smooth", {"min_leaf": 100, "max_depth": 6}),  # the pruning sequence
]


def peer_settings(model: Model, variance: float) -> dict[str, list[Any]]:
    """scikit-learn has no depth of 0, so a single leaf is a tree that may not split."""
    if model.max_depth == 0:
        return {"min_samples_split": [1.0]}
    return {
        "max_depth": [model.max_depth],
        "min_samples_leaf": [model.min_leaf],
        "ccp_alpha": [(model.cp or 0) * variance],
    }


def compare(frame: pd.DataFrame, options: dict[str, Any]) -> str:
    result = treestab.tune(frame, jobs=2, **options)
    x, y = frame.iloc[:, :-1].to_numpy(), frame["y"].to_numpy()
    grid = [peer_settings(each.model, y.var()) for each in result.candidates]
    folds = PredefinedSplit(result.fold_of_row)

    def search(grid: object) -> None:
        tree, scoring = DecisionTreeRegressor(), "neg_mean_squared_error"
        GridSearchCV(tree, grid, scoring=scoring, cv=folds, n_jobs=2, refit=False).fit(x, y)

    search({"max_depth": [1]})
    ours = seconds(lambda: treestab.tune(frame, jobs=2, **options), repeats=3)
    theirs = seconds(lambda: search(grid), repeats=2)
    return f"{len(grid)} | {ours:.2f} s | {theirs:.1f} s | {theirs / ours:.1f}"


def main() -> None:
    print("| Data | Options | Candidates | `tune` | `GridSearchCV` | Times as fast |")
    print("|---|---|--:|--:|--:|--:|")
    for kind, options in CASES:
        print(f"| {kind} | `{options}` | {compare(table(kind, 20_000), options)} |", flush=True)


if __name__ == "__main__":
    main()
