"""Counts the ties over more trials than the tests run: `python -m tests.peers.survey 1000`.

This needs R.
"""

import sys
from collections import Counter, defaultdict

import pandas as pd

import treestab
from tests.peers.outline import sklearn_estimator
from tests.peers.record_rpart import FAMILIES, read, run_rpart
from tests.peers.referee import ties_with_rpart, ties_with_sklearn
from tests.peers.shipped import assert_predicts_alike, hard_rows
from tests.peers.trials import sklearn_trial


def survey(seeds):
    counts = defaultdict(Counter)
    for seed in seeds:
        trial = sklearn_trial(seed)
        counts["like='sklearn'"].update(_outcomes(ties_with_sklearn, trial))
        counts["like=estimator"].update(_outcomes(_follow, trial))
    for family, make in FAMILIES.items():
        trials = [make(seed) for seed in seeds]
        for trial, fit in zip(trials, map(read, run_rpart(trials)), strict=True):
            counts[f"rpart, {family}"].update(_outcomes(ties_with_rpart, trial, fit))
    return counts


def _follow(trial):
    estimator, table = sklearn_estimator(trial), trial.train[trial.features]
    roles = {name: trial.options.get(name) for name in ("target", "weight", "exposure")}
    result = treestab.fit(trial.train, like=estimator, **roles)
    assert_predicts_alike(result, estimator, pd.concat([hard_rows(estimator, table), trial.new]))


def _outcomes(find_ties, *arguments):
    try:
        return find_ties(*arguments) or ["every prediction agrees"]
    except AssertionError, treestab.InputError:
        return ["NOT A TIE"]


if __name__ == "__main__":
    for peer, counts in survey(range(int(sys.argv[1]))).items():
        for outcome, count in counts.most_common():
            print(f"{peer:20}{count:6}  {outcome}")
