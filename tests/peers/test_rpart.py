import numpy as np
import pytest

from tests.peers import referee
from tests.peers.outline import treestab_outline
from tests.peers.record_rpart import SEEDS, checksum, outlines, recorded_fits
from tests.peers.textbook import Textbook
from tests.peers.trials import rpart_trial


def recorded(seed):
    trial, fit = rpart_trial(seed), recorded_fits()[seed]
    assert checksum(trial) == fit["checksum"], "run python -m tests.peers.record_rpart"
    return trial, *outlines(fit)


@pytest.mark.parametrize("seed", SEEDS)
def test_every_difference_from_rpart_is_a_tie(seed):
    trial, theirs, unpruned, _ = recorded(seed)
    assert referee.ZERO_GAIN not in referee.ties_with_rpart(trial, theirs, unpruned)


def test_surrogates_move_only_new_rows_with_a_level_that_the_node_never_saw():
    moved = []
    for seed in SEEDS:
        plain, _, usual = outlines(recorded_fits()[seed])
        moved += [(seed, plain, usual, row) for row in np.flatnonzero(plain.ends != usual.ends)]
    assert moved
    for seed, plain, usual, row in moved:
        book = Textbook(rpart_trial(seed))
        shared = (
            path for path in plain.columns if plain.reaches(path, row) & usual.reaches(path, row)
        )
        fork = max(shared, key=len)
        cells = book.cells[plain.columns[fork]]
        assert isinstance(cells[row], str)
        assert cells[row] not in cells[book.rows_at(plain, fork)]


def test_the_trials_notice_which_side_takes_a_value_on_a_threshold():
    trial, theirs, _, _ = recorded(1)
    limits = {"min_gain": 0, "cp": trial.options["cp"] or 0.01} | referee.rpart_limits(
        trial.options
    )
    lower_takes_equal = treestab_outline(trial, like=None, **limits)
    with pytest.raises(AssertionError, match="new rows part"):
        referee.Referee(trial, unpruned=None).ties(lower_takes_equal, theirs)
