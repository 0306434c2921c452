"""`tune`, against plain fits and predictions for each fold and candidate."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeRegressor

import treestab
from benchmarks.shapes import table
from tests.awkward import awkward
from tests.work.helpers import eager_workers
from treestab.analysis.fitted import Fitted
from treestab.commands.tune.result import Candidate
from treestab.options.model import LOSSES, Model
from treestab.render.views.tune import against_one_leaf
from treestab.tree.forest import Predictors

GRIDS = [
    {},
    {},
    {"max_depth": [1, 3], "min_leaf": [1, 2, 4]},
    {"max_depth": [2, 4], "max_leaves": [2, 5]},
    {"min_split": [2, 9], "min_gain": [0.0, 0.05]},
    {"min_weight": [None, 3.0], "min_decrease": [0.0, 0.02]},
]
CLAIMS = "claims-2025.csv --config claims.toml"
SEVERITY = "claims-2025.csv --target average_claim --weight claims --ignore amount,exposure"


def the_slow_way(result, candidate):
    """The error, its standard error and the shift, from a fit for each fold."""
    data, model = (
        result.data,
        Model.from_options(**{"loss": result.model.loss} | candidate.settings),
    )
    whole = Fitted.of(data, model)
    assert len(whole.tree.leaves) == candidate.leaves
    cases, loss = whole.training.cases, whole.training.loss
    weights, losses, by_fold, ruled_out = cases.weights(), np.empty(len(data)), [], 0
    for fold in range(result.tuning.folds):
        tree = Fitted.of(data.take(np.flatnonzero(result.fold_of_row != fold)), model).tree
        leaves = tree.nodes.take(tree.leaves_of(Predictors(data.predictors, len(data))))
        by_fold.append(leaves.value)
        for row in np.flatnonzero(result.fold_of_row == fold):
            target, value = cases.target[:, [row]], leaves.value[[row]].T
            if np.isinf(loss.row_loss(target, value)[0]):
                ruled_out += 1
                extra = (cases.target * weights).mean(axis=1, keepdims=True)
                value = (value * leaves.weight[row] + extra) / (leaves.weight[row] + weights.mean())
            losses[row] = loss.row_loss(target, value)[0]
    assert ruled_out == candidate.ruled_out
    error = np.average(losses, weights=weights)
    se = np.std(weights * (losses - error), ddof=1) * np.sqrt(len(data)) / weights.sum()
    shifts = np.abs(by_fold - np.mean(by_fold, axis=0)).max(axis=2)
    return error, se, np.sqrt(np.mean(shifts**2))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", range(len(GRIDS)))
def test_each_candidate_is_what_plain_fits_give(loss, seed):
    frame, options = awkward(seed + 7 * LOSSES.index(loss), loss, 40, sizes=seed % 2)
    result = treestab.tune(frame, folds=3, **options | GRIDS[seed])
    for candidate in result.candidates[:8]:
        error, se, shift = the_slow_way(result, candidate)
        assert candidate.error == pytest.approx(error, rel=1e-8)
        assert candidate.se == pytest.approx(se, rel=1e-6, abs=1e-9 * error)
        assert candidate.shift == pytest.approx(shift, rel=1e-6, abs=1e-9)
        if result.single_leaf.value:
            assert 1 - candidate.skill == pytest.approx(
                error / result.single_leaf.value, abs=1e-9, rel=1e-8
            )


@pytest.mark.parametrize(
    "options",
    [
        {"like": "rpart"},
        {"like": "rpart", "cp": [0.003, 0.03], "min_leaf": [5, 30]},
        {"like": "sklearn", "max_depth": [2, None], "ccp_alpha": [20.0, 100.0]},
    ],
)
def test_presets_keep_their_meaning(folder, options):
    result = treestab.tune("diabetes.csv", folds=2, **options)
    for candidate in result.candidates[:: max(len(result.candidates) // 4, 1)]:
        assert candidate.error == pytest.approx(the_slow_way(result, candidate)[0])


def test_held_out_rows_follow_surrogates():
    result = treestab.tune(table("missing", 200, 5), like="rpart", folds=2)
    for candidate in result.candidates[::4]:
        assert candidate.error == pytest.approx(the_slow_way(result, candidate)[0])


def test_the_walk_is_the_pruning_path_of_scikit_learn(folder):
    frame = pd.read_csv("diabetes.csv")
    x, y, limits = frame.iloc[:, :-1], frame["target"], {"max_depth": 4, "min_samples_leaf": 10}
    path = DecisionTreeRegressor(**limits).cost_complexity_pruning_path(x, y)
    sizes = {
        DecisionTreeRegressor(ccp_alpha=alpha * 1.0001, **limits).fit(x, y).get_n_leaves()
        for alpha in path.ccp_alphas
    }
    result = treestab.tune(frame, like="sklearn", max_depth=4, min_leaf=10, folds=2)
    assert {each.leaves for each in result.candidates} == sizes


def test_a_fitted_model_is_the_users_own_tree_and_must_match_the_data():
    frame = table("smooth", 200, 5)
    x, y = frame.drop(columns="y"), frame["y"]
    model = DecisionTreeRegressor(max_depth=3, min_samples_leaf=5).fit(x, y)
    result = treestab.tune(x, y, like=model, folds=2)
    assert result.candidates[result.own].leaves == model.get_n_leaves()
    with pytest.raises(treestab.InputError):
        treestab.tune(x, y[::-1].to_numpy(), like=model, folds=2)


def test_a_fold_for_each_row_or_group_is_leave_one_out(steps):
    steps = steps.assign(site=[f"s{row % 7}" for row in range(60)])
    for how in ({"folds": 60}, {"group": "site"}):
        shared = {"target": "y", "ignore": "site", "max_depth": 2}
        result = treestab.tune(steps, **shared, **how)
        omitted = treestab.loo(steps, group=how.get("group"), **shared)
        assert result.candidates[result.own].error == pytest.approx(omitted.loo_error)


def test_groups_stay_together_and_count_once(steps):
    once = steps.assign(policy=[f"p{row:02}" for row in range(60)])
    shared = {"target": "y", "ignore": "policy", "group": "policy", "max_depth": [1, 2]}
    single, tripled = (treestab.tune(pd.concat([once] * n), **shared) for n in (1, 3))
    assert (tripled.fold_of_row.reshape(3, 60) == single.fold_of_row).all()
    assert tripled.candidates[1].se == pytest.approx(single.candidates[1].se)


def test_folds_depend_on_the_seed_alone(monkeypatch):
    frame = table("counts", 400, 5).round(1).assign(years=1.0)
    monkeypatch.setattr("treestab.commands.tune.scoring.ROWS_AT_ONCE", 400)

    def figures(frame, **options):
        return treestab.tune(frame, exposure="years", max_depth=2, **options).to_frame()

    plain = figures(frame, jobs=1)
    with eager_workers():
        pd.testing.assert_frame_equal(figures(frame.sample(frac=1, random_state=0), jobs=2), plain)
    assert not np.allclose(figures(frame, seed=1)["error"], plain["error"])


def test_the_walk_goes_as_deep_as_the_data_needs():
    x = np.repeat(np.arange(10), 12)
    frame = pd.DataFrame({"x": x, "y": 3.0**x})  # each split parts the top value from the rest
    result = treestab.tune(frame, min_gain=0, folds=3)
    chosen = result.candidates[result.recommended]
    assert (chosen.leaves, chosen.depth, result.is_cut_off) == (10, 9, False)
    assert treestab.tune(frame, min_gain=0, folds=3, max_depth=4).is_cut_off


def test_a_pure_leaf_does_not_hide_a_good_tree():
    frame = pd.DataFrame({"x": np.arange(100) // 50, "y": [1] + [0] * 49 + [5] * 50})
    result = treestab.tune(frame, loss="poisson")
    own = result.candidates[result.own]
    assert own.ruled_out == 1 and own.has_skill
    assert "strictly infinite" in " ".join(repr(result).split())


def test_the_recommendation_and_its_flags(cli):
    found = cli(f"tune {CLAIMS} --format json").json
    candidates = found["candidates"]
    best = min(candidates, key=lambda each: each["error"])
    close = [each["leaves"] for each in candidates if each["error"] <= best["error"] + best["se"]]
    assert candidates[found["recommended"]]["leaves"] == min(close) > 1
    assert candidates[found["own"]]["settings"] == {"min_leaf": 100}

    printed = re.search(r"treestab (fit (.*\\\n)*.*)", cli(f"tune {CLAIMS}").out)[1]
    assert cli(printed).out.count("predicts") == min(close)


def test_the_gate_judges_the_users_own_settings(cli):
    assert cli(f"tune {CLAIMS} --fail-on no-skill").code == 0
    noise = cli(f"tune {SEVERITY} --min-leaf 20 --fail-on no-skill")
    assert noise.code == 1
    assert "no better than a single leaf" in noise.said
    assert "(P2304) alone makes" in noise.said


def test_a_grid_says_when_none_of_its_trees_beats_a_single_leaf(cli):
    remark = "None of these trees beats a single leaf"
    assert remark in cli(f"tune {SEVERITY} --max-depth 1,2").said
    assert remark not in cli("tune diabetes.csv --max-depth 1,2").said


def test_a_grid_has_the_users_own_settings(cli):
    def lines(words):
        return pd.read_csv(io.StringIO(cli(f"tune {words} --min-leaf 50,200 --format csv").out))

    assert lines("diabetes.csv")["min_leaf"].tolist() == [50, 200, 1]
    assert lines("diabetes.csv")["own"].tolist() == [False, False, True]
    assert lines(CLAIMS).query("own")["min_leaf"].tolist() == [100]


@pytest.mark.parametrize("form", ["text", "json", "csv", "markdown", "github", "html"])
@pytest.mark.parametrize("data", ["data.csv", "one-leaf.csv", "penguins.csv --folds 2"])
def test_every_format(cli, form, data):
    ran = cli(f"tune {data} --format {form}")
    assert ran.code == 0
    assert "nan" not in re.findall(r"\w+", ran.out)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--folds 1", "--folds must be a whole number from 2"),
        ("--folds 7", "--folds 7 is more than the 6 rows"),
        ("--min-leaf 1,0", "--min-leaf must be"),
        ("--cp 0.1,0.2 --ccp-alpha 1,2", "two ways to prune"),
    ],
)
def test_bad_options(cli, words, message):
    ran = cli(f"tune data.csv {words}")
    assert ran.code == 2
    assert message in ran.said


@pytest.mark.parametrize(
    ("skill", "words"),
    [
        (-0.021, "is worse"),
        (-0.01, "is no better"),
        (0.009, "is no better"),
        (0.015, "probably beats"),
        (0.021, "beats"),
    ],
)
def test_the_words_for_a_lead_follow_its_standard_error(skill, words):
    candidate = Candidate({}, Model(), 4, 2, 1 - skill, 0.1, skill, 0.01, 0.0, 0)
    assert against_one_leaf(candidate).startswith(words)


@pytest.mark.parametrize("seed", [1, 4, 13])
def test_a_single_leaf_that_is_clearly_beaten_is_not_the_only_advice(seed):
    random = np.random.default_rng(seed)
    x = random.random(200)
    frame = pd.DataFrame({"x": x, "y": random.exponential(1 + 2 * (x > 0.7))})
    result = treestab.tune(frame, min_leaf=30, max_depth=1)
    assert result.candidates[result.own].has_clear_skill
    assert result.candidates[result.recommended].leaves == 1
    assert result.recommended_paired == result.own


def test_the_folds_of_groups_do_not_depend_on_the_order_of_the_rows():
    rng = np.random.default_rng(0)
    policies = [f"p{row // 3}" for row in range(300)]
    frame = pd.DataFrame({"policy": policies, "x": rng.random(300), "y": rng.poisson(0.1, 300)})
    forwards, backwards = (
        treestab.tune(rows, group="policy", ignore="policy", max_depth=1).fold_of_row
        for rows in (frame, frame[::-1])
    )
    assert forwards.tolist() == backwards[::-1].tolist()
