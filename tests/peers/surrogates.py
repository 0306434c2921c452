"""rpart's default treatment of gaps, the slow and obvious way, sharing no code with treestab.

The rules come from rpart's manual and from experiments on its fits. Sides are rpart's own: the
left one has the lower mean response.
"""

from dataclasses import dataclass, field
from itertools import pairwise, product

import numpy as np
import pandas as pd

from tests.peers.outline import Outline, rpart_limits
from tests.peers.textbook import TIE, Textbook

LEFT, UNDECIDED, RIGHT = -1, 0, 1
MOST_SURROGATES = 5


@dataclass
class Rule:
    """A cut of numbers or of ordered levels' positions, or else a side for each level."""

    column: str
    threshold: float | None = None
    lower_side: int = LEFT
    level_sides: dict = field(default_factory=dict)
    score: float = 0.0  # a split's gain, or the weight on which a surrogate agrees with it


def rows_used(trial):
    """rpart drops a row with no predictor at all, unless it was given weights."""
    return trial.train[trial.features].notna().any(axis=1).to_numpy() | ("w" in trial.train)


class SurrogateTree:
    """`rules[path]` is a node's split and then its surrogates; `rows[path]` its training rows."""

    def __init__(self, trial):
        self.book, self.limits = Textbook(trial), rpart_limits(trial.options)
        table = pd.concat([trial.train[trial.features], trial.new])
        self.kinds = {name: _kind(table[name]) for name in table}
        self.cells = {name: _numbers(table[name]) for name in table}
        self.case_weight = np.ones(len(trial.train)) * np.asarray(trial.train.get("w", 1))
        self.rows, self.rules, self._count = {}, {}, len(table)
        self._grow("", self.book.all_rows)

    def unpruned(self):
        return self._outline(self.rules)

    def pruned(self):
        return self._outline(self.book.kept_by_pruning(self.unpruned(), self.book.tolerance))

    def _outline(self, kept):
        """The tree in which only the splits at the paths `kept` remain."""
        ends, values = np.empty(self._count, dtype=object), {}
        pending = [("", np.arange(len(self.book.all_rows), self._count))]
        for path, new in pending:
            ends[self.rows[path]] = ends[new] = path
            values[path] = self.book.value(self.rows[path])
            if path in kept:
                # Unlike the fit, `predict` goes by the children's rows, not by weight.
                majority = np.sign(len(self.rows[path + "R"]) - len(self.rows[path + "L"]))
                sides = self._route(self.rules[path], new, majority)
                pending += [(path + "L", new[sides == LEFT]), (path + "R", new[sides == RIGHT])]
        columns = {path: self.rules[path][0].column for path in kept}
        return Outline(ends.astype(str), columns, values, {p: self._agreements(p) for p in kept})

    def _agreements(self, path):
        (split, *surrogates), rows = self.rules[path], self.rows[path]
        placed = self.case_weight[rows[self._sides(split, rows) != UNDECIDED]].sum()
        return [(rule.column, rule.score / placed) for rule in surrogates]

    def _sides(self, rule, rows):
        cells = self.cells[rule.column][rows]
        if rule.threshold is None:
            return np.array([rule.level_sides.get(cell, UNDECIDED) for cell in cells], dtype=int)
        is_lower = cells < rule.threshold
        if self.kinds[rule.column] == "ordered":
            is_lower = cells <= rule.threshold
        sides = np.where(is_lower, rule.lower_side, -rule.lower_side)
        return np.where(np.isnan(cells), UNDECIDED, sides)

    def _route(self, rules, rows, majority):
        """The first rule that can place a row does. With no majority, the rest stay behind."""
        sides = np.full(len(rows), UNDECIDED)
        for rule in rules:
            sides = np.where(sides == UNDECIDED, self._sides(rule, rows), sides)
        return np.where(sides == UNDECIDED, majority, sides)

    def _grow(self, path, rows):
        self.rows[path] = rows
        if len(path) == self.limits["max_depth"] or len(rows) < self.limits["min_split"]:
            return
        split = self._best_split(rows)
        if split is None:
            return
        placed = self._sides(split, rows)
        left, right = (self.case_weight[rows[placed == side]].sum() for side in (LEFT, RIGHT))
        found = [
            self._best_surrogate(name, rows, placed) for name in self.cells if name != split.column
        ]
        useful = [rule for rule in found if rule and rule.score > max(left, right)]
        surrogates = sorted(useful, key=lambda rule: -rule.score)[:MOST_SURROGATES]
        self.rules[path] = [split, *surrogates]
        sides = self._route(self.rules[path], rows, np.sign(right - left))
        self._grow(path + "L", rows[sides == LEFT])
        self._grow(path + "R", rows[sides == RIGHT])

    def _best_split(self, rows):
        """Each column is scored on the rows that have it, and the plain gains are compared."""
        best, tolerance = None, TIE * self.book.loss(rows)
        for name, cells in self.cells.items():
            filled = rows[~np.isnan(cells[rows])]
            for rule in self._candidates(name, filled):
                left = self._sides(rule, filled) == LEFT
                if min(left.sum(), (~left).sum()) < self.limits["min_leaf"]:
                    continue
                rule.score = self.book.gain(filled, left)
                if rule.score > (best.score if best else 0) + tolerance:
                    is_reversed = self.book.mean(filled[left]) >= self.book.mean(filled[~left])
                    best = _reversed(rule) if is_reversed else rule
        return best

    def _candidates(self, name, rows):
        cells = self.cells[name][rows]
        values = np.unique(cells).tolist()
        if self.kinds[name] != "levels":
            return [Rule(name, (low + high) / 2) for low, high in pairwise(values)]
        if self.book.classes > 2:
            choices = product((LEFT, RIGHT), repeat=len(values))
        else:
            values.sort(key=lambda level: round(self.book.mean(rows[cells == level]), 10))
            choices = ([LEFT] * n + [RIGHT] * (len(values) - n) for n in range(1, len(values)))
        return [Rule(name, level_sides=dict(zip(values, sides, strict=True))) for sides in choices]

    def _best_surrogate(self, name, rows, placed):
        """The rule on this column that sends the most weight the way that the split does."""
        cells = self.cells[name][rows]
        has_both = (placed != UNDECIDED) & ~np.isnan(cells)
        rows, placed, weight = rows[has_both], placed[has_both], self.case_weight[rows[has_both]]
        if self.kinds[name] == "levels":
            rule = self._levels_by_vote(name, rows, placed)
            # Oddly, rpart discards a categorical surrogate that is wrong for fewer than two rows.
            rules = [rule] if (self._sides(rule, rows) != placed).sum() >= 2 else []
        else:
            # A cut lies just above a value, halfway to the next that any row of the node has.
            rules = [
                Rule(name, (low + cells[cells > low].min()) / 2, lower_side)
                for low in np.unique(cells[has_both])
                if 2 <= (cells[has_both] <= low).sum() <= len(rows) - 2
                for lower_side in (LEFT, RIGHT)
            ]
        for rule in rules:
            rule.score = weight[self._sides(rule, rows) == placed].sum()
        return max(rules, key=lambda rule: rule.score, default=None)

    def _levels_by_vote(self, name, rows, placed):
        """Each level goes where most of its weight went; on a tie, where most of all went."""
        cells, votes = self.cells[name][rows], self.case_weight[rows] * placed
        on_a_tie = np.sign(votes.sum()) or RIGHT
        sides = {level: np.sign(votes[cells == level].sum()) or on_a_tie for level in set(cells)}
        return Rule(name, level_sides=sides)


def _reversed(rule):
    sides = {level: -side for level, side in rule.level_sides.items()}
    return Rule(rule.column, rule.threshold, -rule.lower_side, sides, rule.score)


def _kind(column):
    if column.dtype != "category":
        return "numbers"
    return "ordered" if column.cat.ordered else "levels"


def _numbers(column):
    """Numbers, or each level's position; NaN for a gap."""
    if column.dtype == "category":
        column = column.cat.codes.where(column.notna())
    return column.to_numpy(float)
