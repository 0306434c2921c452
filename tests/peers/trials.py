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


class Trial(NamedTuple):
    train: pd.DataFrame
    new: pd.DataFrame
    options: dict

    @property
    def features(self):
        return list(self.new)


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
    kind = ("squared", "squared", "poisson", "exposure", "two classes", "classes")[seed % 6]
    trial = _table(dice, kind, dice.pick(["numbers"], ["numbers", "levels", "levels", "ordered"]))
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
    total, columns, options = rows + NEW_ROWS, {}, {"target": "y"}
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
    frame = pd.DataFrame(columns)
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
