"""Counts the ties over more trials than the tests run: `python -m tests.peers.survey 3000`.

This needs R.
"""

import sys
from collections import Counter, defaultdict

from tests.peers.record_rpart import FAMILIES, read, run_rpart
from tests.peers.referee import reference_ties_with_rpart, ties_with_rpart, ties_with_sklearn
from tests.peers.trials import sklearn_trial


def survey(seeds):
    counts = defaultdict(Counter)
    for seed in seeds:
        counts["scikit-learn"].update(_outcomes(ties_with_sklearn, sklearn_trial(seed)))
    for family, make in FAMILIES.items():
        trials = [make(seed) for seed in seeds]
        for trial, fit in zip(trials, map(read, run_rpart(trials)), strict=True):
            counts[f"rpart, {family}"].update(_outcomes(ties_with_rpart, trial, fit))
            counts[f"reference, {family}"].update(_outcomes(reference_ties_with_rpart, trial, fit))
    return counts


def _outcomes(find_ties, *arguments):
    try:
        return find_ties(*arguments) or ["every prediction agrees"]
    except AssertionError:
        return ["NOT A TIE"]


if __name__ == "__main__":
    for peer, counts in survey(range(int(sys.argv[1]))).items():
        for outcome, count in counts.most_common():
            print(f"{peer:20}{count:6}  {outcome}")
