"""The definitions, done the slow and obvious way in exact arithmetic.

Only logarithms and powers, and the square root in a strength, are rounded.
"""

import math
from dataclasses import dataclass, field
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations, pairwise

import pandas as pd

TIE = Fraction(1, 10**10)
CLASS_LOSSES = ("gini", "entropy")


@dataclass(frozen=True, eq=False)
class Row:
    number: int
    cells: dict  # None is missing
    y: object  # a number, a rate or a class
    weight: Fraction


def rows_of(frame, options):
    rows = []
    for number, record in enumerate(frame.to_dict("records"), start=1):
        cells = {
            name: None if pd.isna(record[name]) else record[name] for name in options["features"]
        }
        exposure = Fraction(record.get(options.get("exposure"), 1))
        weight = Fraction(record.get(options.get("weight"), 1)) * exposure
        y = record["y"] if options["loss"] in CLASS_LOSSES else Fraction(record["y"]) / exposure
        rows.append(Row(number, cells, y, weight))
    return rows


@dataclass(eq=False)
class Candidate:
    column: str
    threshold: float | None
    levels: frozenset | None
    missing: str | None  # None if the node has no missing value
    left: list
    right: list
    loss: Fraction = 0

    def goes_left(self, row):
        cell, by_size = row.cells[self.column], len(self.left) > len(self.right)
        if self.levels is not None:
            seen = any(other.cells[self.column] == cell for other in self.left + self.right)
            return cell in self.levels if seen else by_size
        if cell is None:
            return self.missing == "left" if self.missing else by_size
        return self.threshold is None or cell <= self.threshold

    def moved(self, other):
        crossed = len(set(self.left) ^ set(other.left))
        return min(crossed, len(self.left) + len(self.right) - crossed)

    def is_material(self, moved):
        return 5 * moved >= min(len(self.left), len(self.right))


@dataclass(eq=False)
class Node:
    path: str
    rows: list
    value: list
    loss: Fraction
    split: Candidate | None = None
    candidates: list = field(default_factory=list)
    children: tuple = ()

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def leaf(self, row):
        return self.children[not self.split.goes_left(row)].leaf(row) if self.split else self


class Reference:
    def __init__(self, frame, options):
        self.options, self.kind = options, options["loss"]
        self.rows = rows_of(frame, options)
        self.categorical = [name for name in frame if frame[name].dtype == "category"]
        self.classes = sorted(set(frame["y"])) if self.kind in CLASS_LOSSES else []

    def target(self, row):
        return [Fraction(row.y == name) for name in self.classes] or [row.y]

    def value(self, rows):
        total = sum(row.weight for row in rows)
        if self.kind != "absolute":
            weighted = ([row.weight * part for part in self.target(row)] for row in rows)
            return [sum(parts) / total for parts in zip(*weighted, strict=True)]
        medians = [
            row.y
            for row in rows
            if 2 * sum(other.weight for other in rows if other.y < row.y) <= total
            and 2 * sum(other.weight for other in rows if other.y > row.y) <= total
        ]
        return [(min(medians) + max(medians)) / 2]

    def loss(self, rows):
        value = self.value(rows)
        return sum(row.weight * self.row_loss(row, value) for row in rows)

    def row_loss(self, row, value):
        if self.kind == "absolute":
            return abs(row.y - value[0])
        if self.kind == "poisson":
            return 2 * ((row.y and row.y * Fraction(math.log(row.y / value[0]))) - row.y + value[0])
        if self.kind == "gamma":
            return 2 * (row.y / value[0] - 1 - Fraction(math.log(row.y / value[0])))
        if self.kind == "tweedie":
            return self.tweedie(row.y, value[0]) if row.y != value[0] else 0
        if self.kind == "entropy":
            return -Fraction(math.log1p(value[self.classes.index(row.y)] - 1) / math.log(2))
        return sum((part - mean) ** 2 for part, mean in zip(self.target(row), value, strict=True))

    def tweedie(self, y, mean):
        with localcontext(prec=40):
            y, mean = (Decimal(each.numerator) / each.denominator for each in (y, mean))
            p = Decimal(self.options.get("power", 1.5))
            own = y ** (2 - p) / ((1 - p) * (2 - p))
            return 2 * Fraction(own - y * mean ** (1 - p) / (1 - p) + mean ** (2 - p) / (2 - p))

    def slope(self, row, value):
        if self.kind in ("gamma", "tweedie"):
            power = 2 if self.kind == "gamma" else self.options.get("power", 1.5)
            if not value[0]:
                return [-math.inf if row.y else 0]
            return [2 * (value[0] - row.y) / value[0] ** power]
        if self.kind == "entropy":
            pairs = zip(self.target(row), value, strict=True)
            return [
                part and (-1 / share / math.log(2) if share else -math.inf) for part, share in pairs
            ]
        if self.kind == "absolute":
            return [(value[0] > row.y) - (value[0] < row.y)]
        if self.kind == "poisson":
            return [2 * (1 - row.y / value[0]) if value[0] else -math.inf if row.y else 2]
        return [2 * (mean - part) for part, mean in zip(self.target(row), value, strict=True)]

    def level_subsets(self, rows, column):
        levels = sorted(
            {row.cells[column] for row in rows}, key=lambda level: (level is None, level)
        )
        if len(self.classes) > 2:
            return [
                set(left) for size in range(1, len(levels)) for left in combinations(levels, size)
            ]
        levels.sort(
            key=lambda level: self.value([row for row in rows if row.cells[column] == level])[-1]
        )
        return [set(levels[:size]) for size in range(1, len(levels))]

    def rules(self, rows, column):
        """In the order in which they win ties."""
        if column in self.categorical:
            return [(None, frozenset(left), None) for left in self.level_subsets(rows, column)]
        cells = {row.cells[column] for row in rows}
        sides = ["right", "left"] if None in cells else [None]
        thresholds = [(low + high) / 2 for low, high in pairwise(sorted(cells - {None}))]
        return [(t, None, side) for t in thresholds for side in sides] + [(None, None, "right")]

    def candidates(self, rows):
        found = []
        for column in self.options["features"]:
            for threshold, levels, missing in self.rules(rows, column):
                everything = Candidate(column, threshold, levels, missing, rows, [])
                left = [row for row in rows if everything.goes_left(row)]
                right = [row for row in rows if row not in left]
                lighter = min(sum(row.weight for row in side) for side in (left, right))
                is_heavy = lighter >= self.options.get("min_weight", 0)
                if is_heavy and min(len(left), len(right)) >= self.options["min_leaf"]:
                    loss = self.loss(left) + self.loss(right)
                    found.append(Candidate(column, threshold, levels, missing, left, right, loss))
        return found

    @staticmethod
    def best(candidates, node):
        least = min((candidate.loss for candidate in candidates), default=None)
        return next((each for each in candidates if each.loss <= least + TIE * node.loss), None)

    def grow(self, rows, path="", bar=None):
        node = Node(path or "root", rows, self.value(rows), self.loss(rows))
        bar = Fraction(self.options["min_gain"]) * node.loss if bar is None else bar
        if len(path) == self.options["max_depth"] or len(rows) < self.options["min_split"]:
            return node
        node.candidates = self.candidates(rows) if len({row.y for row in rows}) > 1 else []
        gain = max((node.loss - each.loss for each in node.candidates), default=0)
        if gain > bar + TIE * node.loss:
            node.split = self.best(node.candidates, node)
            sides = {"L": node.split.left, "R": node.split.right}
            node.children = tuple(self.grow(side, path + name, bar) for name, side in sides.items())
        return node

    def margins(self, node):
        """The runner-up, the rival, the strength and the verdict."""
        winner = node.split
        others = [each for each in node.candidates if winner.moved(each)]
        material = [each for each in others if winner.is_material(winner.moved(each))]
        runner_up, rival = self.best(others, node), self.best(material, node)
        margin = max((rival.loss if rival else node.loss) - winner.loss, 0)
        strength = self._strength(node, rival, margin)
        verdict = "clear" if strength is None or strength >= 1.645 else "fragile"
        return (
            runner_up,
            rival,
            strength,
            "tied" if rival and margin <= TIE * node.loss else verdict,
        )

    def _strength(self, node, rival, margin):
        if min(len(child.rows) for child in node.children) == 1:
            return 0
        squares = 0
        for child in node.children:
            for row in child.rows:
                other = (
                    self.value(rival.left if row in rival.left else rival.right)
                    if rival
                    else node.value
                )
                slopes = self.slope(
                    row, self.value([each for each in child.rows if each is not row])
                )
                gaps = [ours - theirs for ours, theirs in zip(child.value, other, strict=True)]
                terms = [slope * gap for slope, gap in zip(slopes, gaps, strict=True) if gap]
                squares += (row.weight * sum(terms)) ** 2
        return float(margin) / math.sqrt(squares) if squares else None


def changes(old, new, rows):
    """Each change as (its rank among same, relabel, nudge, flip; the old node's path)."""
    if not (old.split and new.split):
        return [(3 * bool(old.split or new.split), old.path)]
    crossed = sum(old.split.goes_left(row) != new.split.goes_left(row) for row in rows)
    moved, swapped = min(crossed, len(rows) - crossed), 2 * crossed > len(rows)
    if moved and old.split.is_material(moved):
        return [(3, old.path)]
    is_same = (old.split.column, old.split.threshold) == (new.split.column, new.split.threshold)
    found = [(2 if moved else 0 if is_same else 1, old.path)]
    for side, child in zip((True, False), old.children, strict=True):
        both = [
            row
            for row in rows
            if old.split.goes_left(row) == side == new.split.goes_left(row) ^ swapped
        ]
        found += changes(child, new.children[side == swapped], both)
    return found


def worst_change(old, new, rows):
    def order(change):
        rank, path = change[0], change[1].replace("root", "")
        return -rank, len(path), path

    rank, path = min(changes(old, new, rows), key=order)
    return ("same", "relabel", "nudge", "flip")[rank], path if rank else None


def largest_shift(old, new, rows):
    pairs = (zip(old.leaf(row).value, new.leaf(row).value, strict=True) for row in rows)
    return max(abs(before - after) for pair in pairs for before, after in pair)
