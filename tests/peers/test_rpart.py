"""`like="rpart"` against recorded fits of rpart with its default treatment of gaps."""

import pytest

import treestab
from tests.peers import referee, surrogates
from tests.peers.record_rpart import SEEDS, recorded
from tests.peers.trials import rpart_trial_with_gaps

FITS = [(family, seed) for family, seeds in SEEDS.items() for seed in seeds]


@pytest.mark.parametrize(("family", "seed"), FITS[::30])
def test_the_slow_reference_differs_from_rpart_only_by_ties(family, seed):
    assert referee.ZERO_GAIN not in referee.reference_ties_with_rpart(*recorded(family, seed))


@pytest.mark.parametrize(("family", "seed"), FITS)
def test_every_difference_from_rpart_is_a_tie(family, seed):
    assert referee.ZERO_GAIN not in referee.ties_with_rpart(*recorded(family, seed))


def test_the_trials_notice_a_missing_surrogate(monkeypatch):
    monkeypatch.setattr(surrogates, "MOST_SURROGATES", 0)
    with pytest.raises(AssertionError, match="new rows part"):
        referee.reference_ties_with_rpart(*recorded("gaps", 0))


@pytest.mark.parametrize("seed", range(6))
def test_leaving_out_a_row_is_a_plain_refit_without_it(seed):
    train, new, options = rpart_trial_with_gaps(seed)
    assert treestab.loo(train[:40], features=list(new), verify=20, **options).verified == 20
