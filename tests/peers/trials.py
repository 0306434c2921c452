"""Seeded tables and settings to give both treestab and a peer.

Only `random.random`, whose stream Python keeps fixed, and exact arithmetic are used, so that
recorded results stay valid. Numbers are even in the training rows and any integer in the new ones:
float32 holds them all, and many new rows fall exactly on a threshold.
"""

import random
from typing import NamedTuple

import numpy as np
import pandas as pd

NEW_ROWS = 60
RPART_KINDS = ("squared", "squared", "poisson", "exposure", "two classes", "classes")


class Trial(NamedTuple):
    train: pd.DataFrame
    new: pd.DataFrame
    options: dict

    @property
    def features(self):
        return list(self.new)

    def predicting_all(self, used):
        """Trained on the rows `used`, and with every training row among the new ones as well."""
        new = pd.concat([self.train[self.features], self.new], ignore_index=True)
        return Trial(self.train[used], new, self.options)


class Dice:
    def __init__(self, seed):
        self._next = random.Random(seed).random

    def below(self, limit, count):
        return np.array([int(self._next() * limit) for _ in range(count)])

    def pick(self, *choices):
        return choices[self.below(len(choices), 1)[0]]


def sklearn_trial(seed):
    dice = Dice(seed)
    kind = ("squared", "absolute", "poisson", "exposure", "two classes", "classes")[seed % 6]
    trial = _table(dice, kind, dice.pick(["numbers"], ["numbers", "gaps"]))
    pruning = dice.pick(None, "max_leaves", "ccp_alpha", "both")
    trial.options.update(
        like="sklearn",
        max_depth=dice.pick(2, 3, 4, 6, None),
        min_leaf=dice.pick(None, None, 3, 10),
        min_split=dice.pick(None, None, 10, 25),
    )
    if pruning in ("max_leaves", "both"):
        trial.options["max_leaves"] = dice.pick(2, 4, 7, 12)
    if pruning in ("ccp_alpha", "both"):
        scale = {"squared": 400, "absolute": 8}.get(kind, 1)
        trial.options["ccp_alpha"] = scale * dice.pick(0.0031, 0.0097, 0.023)
    return trial


def rpart_trial(seed):
    dice = Dice(seed)
    column_kinds = dice.pick(["numbers"], ["numbers", "levels", "levels", "ordered"])
    return _like_rpart(dice, _table(dice, RPART_KINDS[seed % 6], column_kinds))


def rpart_trial_with_gaps(seed):
    """Related columns, so that surrogates exist, with gaps and with levels only new rows have."""
    dice = Dice(seed)
    rows = dice.pick(40, 80, 150, 250)
    total, columns = rows + NEW_ROWS, {}
    shared, signal = dice.below(1000, total), np.zeros(total, dtype=int)
    for name in "abcdefgh"[: dice.pick(1, 2, 3, 4, 5, 8)]:
        column_kind = dice.pick("numbers", "numbers", "levels", "ordered")
        size = dice.pick(6, 30, 500) if column_kind == "numbers" else dice.pick(3, 5, 7)
        is_own = dice.below(10, total) < dice.pick(2, 5, 10)
        codes = np.where(is_own, dice.below(1000, total), shared) * size // 1000
        codes = dice.pick(codes, size - 1 - codes)
        signal += dice.below(4, 5)[codes * 5 // size]
        is_gap = dice.below(20, total) < dice.pick(0, 1, 4, 8)
        is_gap[rows:] |= dice.below(5, NEW_ROWS) == 0
        if column_kind == "numbers":
            cells = 2.0 * codes
            cells[rows:] += dice.below(2, NEW_ROWS)
            columns[name] = np.where(is_gap, np.nan, cells)
        else:
            unseen = dice.below(size + 1, 1)[0]
            codes = codes + (codes >= unseen)
            codes[rows:][dice.below(8, NEW_ROWS) == 0] = unseen
            levels, codes = list("pqrstuvw")[: size + 1], np.where(is_gap, -1, codes)
            columns[name] = pd.Categorical.from_codes(codes, levels, column_kind == "ordered")
    trial = _with_response(dice, RPART_KINDS[seed % 6], pd.DataFrame(columns), signal)
    return _like_rpart(dice, trial)


def _like_rpart(dice, trial):
    min_split, min_leaf = dice.pick((None, None), (None, None), (11, None), (None, 4), (8, 2))
    trial.options.update(
        like="rpart",
        min_split=min_split,
        min_leaf=min_leaf,
        cp=dice.pick(None, None, 0, 0.003, 0.03),
        max_depth=dice.pick(None, None, 3),
    )
    return trial


def _table(dice, kind, column_kinds):
    rows = dice.pick(40, 80, 150, 250)
    total, columns = rows + NEW_ROWS, {}
    signal, before = np.zeros(total, dtype=int), 1
    for name in ("a", "b", "c", "d")[: dice.pick(1, 2, 3, 4)]:
        column_kind = dice.pick(*column_kinds)
        is_numeric = column_kind in ("numbers", "gaps")
        size = dice.pick(6, 30, 500) if is_numeric else dice.pick(3, 5, 8)
        codes = dice.below(size, total)
        effect = dice.below(4, 5)[codes * 5 // size]
        signal += effect + 2 * (effect > 1) * before
        before = effect % 2
        if is_numeric:
            cells = 2.0 * codes
            cells[rows:] += dice.below(2, NEW_ROWS)
            if column_kind == "gaps":
                cells[dice.below(8, total) == 0] = np.nan
            columns[name] = cells
        else:
            levels = list("pqrstuvw")[:size]
            columns[name] = pd.Categorical.from_codes(codes, levels, column_kind == "ordered")
    return _with_response(dice, kind, pd.DataFrame(columns), signal)


def _with_response(dice, kind, frame, signal):
    rows, options = len(frame) - NEW_ROWS, {"target": "y"}
    train, new, signal = frame[:rows].copy(), frame[rows:], signal[:rows]
    if dice.pick(False, True):
        train["w"], options["weight"] = (8 + dice.below(120, rows)) / 32, "w"
    noise = dice.below(1024, rows) + dice.below(1024, rows)
    if kind in ("squared", "absolute"):
        train["y"], options["loss"] = 4 * signal + noise / 32, kind
    elif kind in ("poisson", "exposure"):
        years = (4 + dice.below(124, rows)) / 64 if kind == "exposure" else 1
        if kind == "exposure":
            train["years"], options["exposure"] = years, "years"
        chances = [dice.below(128, rows) < (2 + 2 * signal) * years for _ in range(8)]
        train["y"], options["loss"] = np.sum(chances, axis=0), "poisson"
    else:
        classes = 2 if kind == "two classes" else dice.pick(3, 4)
        ranks = np.argsort(np.argsort(256 * signal + noise, kind="stable"), kind="stable")
        train["y"], options["loss"] = np.array(list("ABCD"))[ranks * classes // rows], "gini"
    return Trial(train, new.reset_index(drop=True), options)
