"""Commands under `like="rpart"` with gaps, against plain refits."""

import pytest

import treestab
from tests.peers.trials import rpart_trial_with_gaps


@pytest.mark.parametrize("seed", range(6))
def test_leaving_out_a_row_is_a_refit_without_it(seed):
    train, new, options = rpart_trial_with_gaps(seed)
    train, options = train[:40], options | {"features": list(new)}
    for row in treestab.loo(train, **options).to_frame()[::5].itertuples():
        refit = treestab.perturb(train, row=row.row, omit=True, **options)
        assert row.change == refit.change
