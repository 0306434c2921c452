"""Counts the ties over more trials than the tests run: `python -m tests.peers.survey 3000`.

This needs R.
"""

import sys
from collections import Counter

from tests.peers.record_rpart import outlines, run_rpart
from tests.peers.referee import ties_with_rpart, ties_with_sklearn
from tests.peers.trials import rpart_trial, sklearn_trial


def survey(seeds):
    sklearn, rpart = Counter(), Counter()
    for seed in seeds:
        sklearn.update(_outcomes(ties_with_sklearn, sklearn_trial(seed)))
    trials = [rpart_trial(seed) for seed in seeds]
    for trial, fit in zip(trials, run_rpart(trials)["fits"], strict=True):
        plain, unpruned, with_surrogates = outlines(fit)
        rpart.update(_outcomes(ties_with_rpart, trial, plain, unpruned))
        rpart["(surrogates move a new row)"] += (plain.ends != with_surrogates.ends).any()
    return {"scikit-learn": sklearn, "rpart": rpart}


def _outcomes(find_ties, *arguments):
    try:
        return find_ties(*arguments) or ["every prediction agrees"]
    except AssertionError:
        return ["NOT A TIE"]


if __name__ == "__main__":
    for peer, counts in survey(range(int(sys.argv[1]))).items():
        for outcome, count in counts.most_common():
            print(f"{peer:13}{count:6}  {outcome}")
