"""Losses, searches and pruning done the slow and obvious way, sharing no code with treestab."""

from itertools import chain, groupby, permutations, product

import numpy as np
import pandas as pd

from tests.peers.outline import rpart_limits

TIE = 1e-9


class Textbook:
    """`rows` are positions among a trial's training rows."""

    def __init__(self, trial):
        train, self.options = trial.train, trial.options
        self.kind, self.all_rows = self.options["loss"], np.arange(len(train))
        self.cells = {name: np.append(train[name], trial.new[name]) for name in trial.features}
        self.weight = np.ones(len(train)) * np.asarray(train.get("w", 1))
        self.response = train["y"].to_numpy()
        if "years" in train:
            self.weight = self.weight * train["years"].to_numpy()
            self.response = self.response / train["years"].to_numpy()
        self.classes = 0
        if self.kind == "gini":
            names, self.response = np.unique(self.response, return_inverse=True)
            self.classes = len(names)
        self.tolerance = TIE * self.loss(self.all_rows)
        self.min_leaf = self.options["min_leaf"] or 1
        if self.options["like"] == "rpart":
            self.min_leaf = rpart_limits(self.options)["min_leaf"]

    def loss(self, rows):
        y, w = self.response[rows], self.weight[rows]
        if self.kind == "gini":
            return w.sum() - np.square(self._class_weights(rows)).sum() / w.sum()
        if self.kind == "absolute":
            return (np.abs(y[:, None] - y) @ w).min()
        mean = self.mean(rows)
        return self._deviance(rows, mean) if self.kind == "poisson" else w @ (y - mean) ** 2

    def mean(self, rows):
        """Of the response, or of the classes' positions."""
        return self.weight[rows] @ self.response[rows] / self.weight[rows].sum()

    def value(self, rows):
        """What a node of rpart's predicts."""
        y, w = self.response[rows], self.weight[rows]
        if self.kind == "gini":
            return self._class_weights(rows) / w.sum()
        if self.kind == "poisson":
            return np.array([(w @ y + 1) / (w.sum() + 1 / self.mean(self.all_rows))])
        return np.array([self.mean(rows)])

    def gain(self, rows, left):
        return self.loss(rows) - self.loss(rows[left]) - self.loss(rows[~left])

    def gain_at(self, tree, path):
        if path not in tree.columns:
            return 0.0
        rows = self.scored_rows(self.rows_at(tree, path), tree.columns[path])
        return self.gain(rows, tree.reaches(path + "L", rows))

    def scored_rows(self, rows, column):
        """rpart scores a split on the rows that have its column."""
        is_rpart = self.options["like"] == "rpart"
        return rows[pd.notna(self.cells[column][rows])] if is_rpart else rows

    def rows_at(self, tree, path):
        return self.all_rows[tree.reaches(path, self.all_rows)]

    def best_gain_by_order_of_levels(self, rows, column):
        """The best gain in each order of the levels by mean. Equal means allow several orders."""
        rows = self.scored_rows(rows, column)
        cells = self.cells[column][rows]

        def mean(level):
            return round(self.mean(rows[cells == level]), 10)

        equals = [list(group) for _, group in groupby(sorted(set(cells), key=mean), mean)]
        orders = (list(chain(*parts)) for parts in product(*map(permutations, equals)))
        return [
            self._best(rows, [np.isin(cells, order[:count]) for count in range(len(order))])
            for order in orders
        ]

    def grew_best_first(self, tree):
        """Whether each step could have split the leaf with the most to gain."""
        waiting = {"": self._best_numeric_gain(tree, "")}
        for _ in range(self.options["max_leaves"] - 1):
            most = max(waiting.values())
            due = [path for path in tree.columns if waiting.get(path, -1) >= most - self.tolerance]
            if not due:
                return most <= self.tolerance
            del waiting[due[0]]
            waiting |= {
                due[0] + side: self._best_numeric_gain(tree, due[0] + side) for side in "LR"
            }
        return waiting.keys().isdisjoint(tree.columns)

    def kept_by_pruning(self, grown, slack):
        """The splits that survive if a leaf's price is raised by `slack`."""
        if self.options["like"] == "rpart":
            cp = 0.01 if self.options["cp"] is None else self.options["cp"]
            return self._by_cp(grown, "", cp * self._cp_loss(self.all_rows) + slack)["kept"]
        # scikit-learn's Poisson impurity is half the deviance.
        total = self.weight.sum() * (2 if self.kind == "poisson" else 1)
        return self._cheapest(grown, "", self.options.get("ccp_alpha", 0) * total + slack)[1]

    def _cheapest(self, grown, path, price):
        own = self.loss(self.rows_at(grown, path))
        if path not in grown.columns:
            return own, set()
        costs, kept = zip(
            *(self._cheapest(grown, path + side, price) for side in "LR"), strict=True
        )
        return (
            (sum(costs) + price, {path}.union(*kept)) if sum(costs) + price < own else (own, set())
        )

    def _by_cp(self, grown, path, price):
        own, value = self._cp_loss(self.rows_at(grown, path)), grown.values[path]
        leaf = {"own": own, "loss": own, "splits": 0, "complexity": price, "kept": set()}
        leaf["value"] = value @ np.arange(1, len(value) + 1)
        if path not in grown.columns or own <= price:
            return leaf
        children = [self._by_cp(grown, path + side, price) for side in "LR"]

        def figures():
            loss = sum(child["loss"] for child in children)
            splits = sum(child["splits"] for child in children) + 1
            return {"loss": loss, "splits": splits, "complexity": (own - loss) / splits}

        for child in sorted(children, key=lambda c: (round(c["complexity"], 9), -c["value"])):
            if figures()["complexity"] > child["complexity"] + self.tolerance:
                child.update(loss=child["own"], splits=0)
        kept = {path}.union(*(child["kept"] for child in children))
        return leaf | figures() | {"kept": kept} if figures()["complexity"] > price else leaf

    def _cp_loss(self, rows):
        if self.kind == "gini":
            return self.weight[rows].sum() - max(self._class_weights(rows))
        if self.kind == "poisson":
            return self._deviance(rows, self.value(rows).item())
        return self.loss(rows)

    def _best_numeric_gain(self, tree, path):
        rows = self.rows_at(tree, path)
        if len(path) == self.options["max_depth"] or len(rows) < (self.options["min_split"] or 2):
            return 0.0
        lefts = []
        for column in self.cells.values():
            cells = column[rows]
            lefts += [left for x in np.unique(cells) for left in (cells <= x, ~(cells > x))]
        if self.kind == "poisson":
            claims = self.response[rows] > 0
            lefts = [left for left in lefts if claims[left].any() and claims[~left].any()]
        return self._best(rows, lefts)

    def _best(self, rows, lefts):
        allowed = (left for left in lefts if min(left.sum(), (~left).sum()) >= self.min_leaf)
        return max((self.gain(rows, left) for left in allowed), default=0.0)

    def _deviance(self, rows, rate):
        y, w = self.response[rows], self.weight[rows]
        return 2 * ((w * y)[y > 0] @ np.log(y[y > 0] / rate) - w @ (y - rate))

    def _class_weights(self, rows):
        return np.bincount(self.response[rows], self.weight[rows], self.classes)
