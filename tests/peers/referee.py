"""Walks our tree and a peer's together. Any difference that is not shown to be a tie fails."""

import numpy as np
import pandas as pd

from tests.peers.outline import rpart_limits, sklearn_outline, treestab_outline
from tests.peers.textbook import Textbook

EQUAL_LOSS = "two partitions with equal loss"
ALIAS = "two columns with the same partition"
EQUAL_LEVELS = "levels with equal means"
EQUAL_CHILDREN = "an unseen level between equal children"
ZERO_GAIN = "a split of zero gain"
SIZE = "a tie decided what was pruned"


def ties_with_sklearn(trial):
    def both(**overrides):
        return treestab_outline(trial, **overrides), sklearn_outline(trial, **overrides)

    return Referee(trial, lambda: both(ccp_alpha=None)).ties(*both())


def ties_with_rpart(trial, theirs, their_unpruned):
    def unpruned():
        limits = rpart_limits(trial.options)
        return treestab_outline(trial, like=None, cp=None, min_gain=0, **limits), their_unpruned

    return Referee(trial, unpruned).ties(treestab_outline(trial), theirs)


class Referee:
    """`unpruned` gives both trees as they were before pruning by price, if they are needed."""

    def __init__(self, trial, unpruned):
        self._book, self._unpruned = Textbook(trial), unpruned

    def ties(self, ours, theirs):
        """The kinds of tie that part the trees. None means that every prediction agrees."""
        new = np.arange(len(self._book.all_rows), len(theirs.ends))
        ties = set(self._walk(ours, theirs, new))
        if SIZE in ties:
            self._check_sizes(ours, theirs)
        if not ties:
            np.testing.assert_allclose(ours.predictions(), theirs.predictions(), 1e-9, 1e-12)
        return ties

    def _walk(self, ours, theirs, new):
        pending = [("", "", self._book.all_rows, new)]
        for path, other, rows, new in pending:
            np.testing.assert_allclose(
                ours.values[path], theirs.values[other], 1e-9, 1e-12, err_msg=f"at {path!r}"
            )
            if path not in ours.columns and other not in theirs.columns:
                continue
            left = ours.reaches(path + "L", rows)
            their_sides = "LR" if theirs.reaches(other + "L", rows)[0] == left[0] else "RL"
            if not left.any() or (left != theirs.reaches(other + their_sides[0], rows)).any():
                yield self._other_partition(ours, path, theirs, other)
                continue
            strays = np.ones(len(new), dtype=bool)
            for side, their_side, here in zip("LR", their_sides, (left, ~left), strict=True):
                both = ours.reaches(path + side, new) & theirs.reaches(other + their_side, new)
                pending.append((path + side, other + their_side, rows[here], new[both]))
                strays &= ~both
            if strays.any() and ours.columns[path] != theirs.columns[other]:
                yield ALIAS
            elif strays.any():
                cells = self._book.cells[ours.columns[path]]
                is_unseen = cells.dtype == object and not set(cells[new[strays]]) & set(cells[rows])
                assert is_unseen and 2 * left.sum() == len(rows), f"new rows part at {path!r}"
                yield EQUAL_CHILDREN

    def _other_partition(self, ours, path, theirs, other):
        book = self._book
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
        book, grown = self._book, self._unpruned()
        if SIZE in set(self._walk(*grown, new=np.arange(0))):
            assert book.options.get("max_leaves"), "one tree stops where the other splits"
            assert all(map(book.grew_best_first, grown)), "a tree did not grow best first"
        for tree, whole in zip(trees, grown, strict=True):
            fewest, most = (book.kept_by_pruning(whole, sign * book.tolerance) for sign in (1, -1))
            assert fewest <= tree.columns.keys() <= most, "a tree was not pruned by the rule"
