import pytest

from tests.peers import referee
from tests.peers.outline import sklearn_outline, treestab_outline
from tests.peers.trials import Trial, sklearn_trial


@pytest.mark.parametrize("seed", [*range(50), 347, 2422])  # in the last two, ties decide pruning
def test_every_difference_from_sklearn_is_a_tie(seed):
    known = {referee.EQUAL_LOSS, referee.ALIAS, referee.ZERO_GAIN, referee.SIZE}
    assert referee.ties_with_sklearn(sklearn_trial(seed)) <= known


@pytest.mark.parametrize(
    ("mistake", "complaint"),
    [
        ({"min_leaf": 30}, "we gain"),
        ({"max_depth": 2}, "did not grow best first"),
        ({"max_leaves": 7}, "did not grow best first"),
        ({"ccp_alpha": 10}, "not pruned by the rule"),
        ({"weight": None}, "Not equal to tolerance"),
    ],
)
def test_the_referee_does_not_take_another_tree_for_a_tie(mistake, complaint):
    train, new, options = sklearn_trial(60)
    limits = {"max_depth": None, "min_leaf": None, "max_leaves": 12, "ccp_alpha": 0.1}
    trial = Trial(train, new, options | limits)

    def both(**overrides):
        return treestab_outline(trial, **mistake | overrides), sklearn_outline(trial, **overrides)

    assert not referee.ties_with_sklearn(trial)
    with pytest.raises(AssertionError, match=complaint):
        referee.Referee(trial, lambda: both(ccp_alpha=None)).ties(*both())
