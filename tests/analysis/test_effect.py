"""Real or noise."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treestab
from benchmarks.effects import KINDS, share_real
from tests.awkward import awkward
from treestab.analysis import effect
from treestab.analysis.fitted import Fitted
from treestab.options.model import LOSSES


def tail(x, freedom):
    """The bound on the chi-square tail."""
    beyond = x - max(freedom - 2, 0)
    return min(2 * x * stats.chi2.pdf(x, freedom) / beyond, 1) if beyond > 1e-9 else 1


def plain_scores(fitted, node, rows, left):
    cases = fitted.training.cases.take(rows)
    weight, value = cases.weights(), fitted.tree.nodes.value[node][:, None]
    scores = weight * fitted.training.loss.slope(cases.target, value.repeat(len(rows), axis=1))

    def centred(each):
        return each - weight * each.sum() / weight.sum()

    score, freedom = scores[0], 1
    if fitted.data.response.levels:
        present = [centred(each) for each in scores[cases.target.any(axis=1)]]
        score = sum(each * each[left].sum() / (each @ each) for each in present)
        freedom = len(present) - 1
    cap = len(rows) ** 0.25 * math.sqrt(np.mean(score**2)) or 1
    return centred(np.clip(score / cap, -1, 1)), weight, freedom


def plain_z_squared(score, weight, left):
    total, share = score[left].sum(), weight[left].sum() / weight.sum()
    variance = share * (1 - share) * (score @ score) * len(score) / (len(score) - 1)
    if abs(total) < 1e-9:
        return 0, 0
    jump = (1 - 2 * share) * (score**3).sum() / (score @ score)
    excess = max(jump * total / variance, -0.9)
    pooled = plain = total**2 / variance
    if abs(excess) > 1e-6:
        pooled *= 2 * ((1 + excess) * math.log1p(excess) - excess) / excess**2

    own_variance = third = 0
    for side, factor in [(left, 1 - share), (~left, -share)]:
        terms = factor * (score[side] - weight[side] * score[side].sum() / weight[side].sum())
        own_variance += terms @ terms * side.sum() / (side.sum() - 1)
        third += (terms**3).sum()
    own = math.inf
    if own_variance > 1e-24:
        t = abs(total) / math.sqrt(own_variance)
        skew = max(np.sign(total) * third / own_variance**1.5, 0)
        own = (t + skew * t**2 / 3 + skew**2 * t**3 / 27) ** 2
    return min(pooled, own), min(plain, own)


def plain_p(fitted, node):
    """One split at a time, by the definition."""
    tree = fitted.tree
    rows = fitted.placement.rows_of(np.array([node])).rows
    left = fitted.placement.leaves[rows] < tree.nodes.right[node]
    if min(left.sum(), (~left).sum()) == 1:
        return 1
    score, weight, freedom = plain_scores(fitted, node, rows, left)
    skewed, plain = plain_z_squared(score, weight, left)
    column = fitted.data.predictors[tree.forest.rules.column[tree.nodes.rule[node]]]
    levels = len(np.unique(column.values[rows]))
    if column.kind == "categorical":
        subsets = 2 ** (levels - 1) - 1
        chance = min(subsets * tail(skewed, freedom), tail(plain, (levels - 1) * freedom))
    else:
        peak, span = max(skewed, freedom), 2 * math.log(len(rows) / fitted.model.min_leaf - 1)
        crossings = span * peak * stats.chi2.pdf(peak, freedom)
        chance = min((levels - 1) * tail(skewed, freedom), tail(skewed, freedom) + crossings)
        chance *= 1 + np.isnan(column.values[rows]).any()
    return min(effect.ALLOWANCE * len(fitted.data.predictors) * chance, 1)


@pytest.mark.parametrize("loss", LOSSES)
def test_all_splits_at_once_match_one_at_a_time(loss):
    below_1 = 0
    for seed in range(25):
        frame, options = awkward(seed, loss, most_rows=80)
        result = treestab.fit(frame, **options)
        fitted = Fitted.of(result.data, result.model)
        for index in fitted.tree.splits:
            p_value = result.tree.nodes[index].effect_p
            assert p_value == pytest.approx(plain_p(fitted, index), rel=1e-4), (seed, index)
            below_1 += p_value < 1
    assert below_1 > 5


@pytest.mark.parametrize("freedom", [1, 2, 3, 10, 400])
def test_the_tail_is_a_close_bound(freedom):
    chances = np.array([0.99, 0.5, 1e-3, 1e-9])
    bound = np.exp(effect._log_tail(stats.chi2.isf(chances, freedom), np.full(4, freedom)))
    assert (bound >= chances * (1 - 1e-9)).all() and (bound[2:] < 1.15 * chances[2:]).all()


@pytest.mark.parametrize("design", [("numbers", 200, 1), ("40 levels", 200, 10)])
def test_noise_is_seldom_real(design):
    shares = [share_real(kind, kind.losses[-1], design, 1, tables=10) for kind in KINDS]
    assert np.mean(shares) <= 0.05


def test_an_effect_in_skewed_claims_is_found():
    (claims,) = (kind for kind in KINDS if kind.name == "claims")
    assert share_real(claims, "squared", ("numbers", 10_000, 500), 2, tables=15) >= 0.7


def test_a_side_that_is_only_more_scattered_is_not_real():
    rng, x = np.random.default_rng(0), np.arange(400)
    tables = (pd.DataFrame({"x": x, "y": rng.normal(0, 1 + 9 * (x > 360))}) for _ in range(40))
    effects = [treestab.fit(each, max_depth=1, min_leaf=20).tree.root.effect for each in tables]
    assert effects.count("real") <= 3


def test_a_column_of_many_levels_does_not_hide_another_s_effect():
    rng, x = np.random.default_rng(0), np.arange(4000)
    frame = pd.DataFrame({"x": x, "zone": [f"z{each}" for each in rng.integers(0, 50, len(x))]})
    root = treestab.fit(frame.assign(y=rng.normal(0.25 * (x > 2000))), max_depth=1).tree.root
    assert (root.split.column, root.effect) == ("x", "real")


def test_neither_units_nor_the_order_of_the_rows_matter(steps):
    def p_values(frame):
        return [node.effect_p for node in treestab.fit(frame, weight="c").tree if node.split]

    other = steps.assign(y=steps["y"] * -1e60, c=steps["c"] * 1e60)[::-1]
    assert p_values(other) == pytest.approx(p_values(steps), rel=1e-6)


def test_the_gate(cli, files):
    assert cli("fit firm.csv --fail-on unproven").code == 0
    ran = cli("fit firm.csv --fail-on unproven --levels 2 --min-gain 0 --format json")
    p_values = {node["path"]: node["effect_p"] for node in ran.json["tree"]["nodes"]}
    breaches = {each["node"]: each["size"] for each in ran.json["check"]["breaches"]}
    assert ran.code == 1 and breaches == {"L": p_values["L"], "R": p_values["R"]}
    assert "x <= 4.5, could be noise" in cli("loo data.csv --fail-on unproven").said
