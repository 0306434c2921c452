"""Walks our tree and a peer's together. Any difference that is not shown to be a tie fails."""

import numpy as np
import pandas as pd

from tests.peers.outline import sklearn_outline, treestab_outline
from tests.peers.surrogates import SurrogateTree, rows_used
from tests.peers.textbook import Textbook

EQUAL_LOSS = "two partitions with equal loss"
ALIAS = "two columns with the same partition"
EQUAL_LEVELS = "levels with equal means"
ZERO_GAIN = "a split of zero gain"
SIZE = "a tie decided what was pruned"
NAMES = {-1: "L", 1: "R"}


def ties_with_sklearn(trial):
    def both(**overrides):
        return treestab_outline(trial, **overrides), sklearn_outline(trial, **overrides)

    return Referee(trial, lambda: both(ccp_alpha=None)).ties(*both())


def reference_ties_with_rpart(trial, recording):
    """Between rpart and the slow reference for its rules."""
    np.testing.assert_array_equal(rows_used(trial), recording.used)
    trial = trial.predicting_all(recording.used)
    tree = SurrogateTree(trial)
    referee = Referee(trial, lambda: (tree.unpruned(), recording.unpruned))
    return referee.ties(tree.pruned(), recording.tree)


def ties_with_rpart(trial, recording):
    ours = treestab_outline(trial.predicting_all(slice(None)))
    used = trial.predicting_all(recording.used)
    if SIZE not in Referee(used).differences(ours, recording.tree):
        return Referee(used).ties(ours, recording.tree)
    # Our tree before pruning cannot be had, so the reference's stands in for it.
    ties = Referee(used).ties(ours, SurrogateTree(used).pruned())
    return ties | reference_ties_with_rpart(trial, recording)


class Referee:
    """`unpruned` gives both trees as they were before pruning by price, if they are needed."""

    def __init__(self, trial, unpruned=None):
        self._book, self._unpruned = Textbook(trial), unpruned

    def ties(self, ours, theirs):
        """The kinds of tie that part the trees. None means that every prediction agrees."""
        ties = self.differences(ours, theirs)
        if SIZE in ties:
            self._check_sizes(ours, theirs)
        if not ties:
            np.testing.assert_allclose(ours.predictions(), theirs.predictions(), 1e-9, 1e-12)
        return ties

    def differences(self, ours, theirs):
        """As `ties`, but where only one tree splits, the reason is not looked into."""
        new = np.arange(len(self._book.all_rows), len(theirs.ends))
        return set(self._walk(ours, theirs, new))

    def _walk(self, ours, theirs, new):
        pending = [("", "", self._book.all_rows, new)]
        for path, other, rows, new in pending:
            np.testing.assert_allclose(
                ours.values[path], theirs.values[other], 1e-9, 1e-12, err_msg=f"at {path!r}"
            )
            if path not in ours.columns and other not in theirs.columns:
                continue
            sides, their_sides = _sides(ours, path, rows), _sides(theirs, other, rows)
            turn = -1 if sides @ their_sides < 0 else 1  # programs differ on which side is left
            if not sides.any() or (sides != turn * their_sides).any():
                yield self._other_partition(ours, path, theirs, other)
                continue
            new_sides = _sides(ours, path, new)
            agree = new_sides == turn * _sides(theirs, other, new)
            for side in (-1, 1):
                children = path + NAMES[side], other + NAMES[turn * side]
                pending.append((*children, rows[sides == side], new[agree & (new_sides == side)]))
            if ours.columns[path] == theirs.columns[other]:
                assert agree.all(), f"new rows part at {path!r}"
                if theirs.surrogates:
                    _check_surrogates(ours.surrogates[path], theirs.surrogates[other])
            elif not agree.all():
                tie = self._other_partition(ours, path, theirs, other)
                yield ALIAS if tie == EQUAL_LOSS else tie

    def _other_partition(self, ours, path, theirs, other):
        book = self._book
        if ours.columns.get(path) == theirs.columns.get(other):
            rows = book.scored_rows(book.rows_at(ours, path), ours.columns[path])
            overlap = abs(_sides(ours, path, rows) @ _sides(theirs, other, rows))
            assert overlap < len(rows), f"the same split at {path!r} sends gaps another way"
        gains = book.gain_at(ours, path), book.gain_at(theirs, other)
        is_tie = abs(gains[0] - gains[1]) <= book.tolerance
        if is_tie and other in theirs.columns:
            return EQUAL_LOSS if path in ours.columns else ZERO_GAIN
        if path not in ours.columns or other not in theirs.columns:
            return SIZE
        # min_leaf can bar the cuts around levels with equal means, and then their order matters.
        column = (ours.columns[path], theirs.columns[other])[int(np.argmax(gains))]
        complaint = f"at {path!r} we gain {gains[0]} and they gain {gains[1]}"
        assert not pd.api.types.is_float_dtype(book.cells[column]), complaint
        bests = book.best_gain_by_order_of_levels(book.rows_at(ours, path), column)
        assert abs(max(gains) - np.array(bests)).min() <= book.tolerance, complaint
        assert min(bests) <= min(gains) + book.tolerance, complaint
        return EQUAL_LEVELS

    def _check_sizes(self, *trees):
        """The trees differ only by ties before pruning, and each was pruned by the rule."""
        assert self._unpruned, "one tree stops where the other splits"
        book, grown = self._book, self._unpruned()
        if SIZE in set(self._walk(*grown, new=np.arange(0))):
            assert book.options.get("max_leaves"), "one tree stops where the other splits"
            assert all(map(book.grew_best_first, grown)), "a tree did not grow best first"
        for tree, whole in zip(trees, grown, strict=True):
            fewest, most = (book.kept_by_pruning(whole, sign * book.tolerance) for sign in (1, -1))
            assert fewest <= tree.columns.keys() <= most, "a tree was not pruned by the rule"


def _sides(tree, path, rows):
    """-1 for a row that goes left, 1 for one that goes right, and 0 for one that stays."""
    return tree.reaches(path + "R", rows).astype(int) - tree.reaches(path + "L", rows)


def _check_surrogates(ours, theirs):
    assert [column for column, _ in ours] == [column for column, _ in theirs], "other surrogates"
    np.testing.assert_allclose([share for _, share in ours], [share for _, share in theirs], 1e-5)
