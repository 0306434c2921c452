import io
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import treestab

OLD = pd.DataFrame({"id": list("abcde"), "x": [1, 2, 3, 4, 5], "y": [1.0, 2, 3, 4, 5]})
# a is gone, b has another response, c another predictor, and f is new.
NEW = pd.DataFrame({"id": list("fedcb"), "x": [6, 5, 4, 9, 2], "y": [6.0, 5, 4, 3, 7]})


def counts(result):
    return result.added, result.removed, result.revised


def test_ids_make_any_edit_a_revision():
    assert counts(treestab.diff(OLD, NEW, id="id")) == (1, 1, 2)


def test_without_ids_only_equal_predictors_make_a_revision():
    assert counts(treestab.diff(OLD, NEW)) == (2, 2, 1)


@pytest.mark.parametrize("seed", range(10))
def test_duplicates_match_one_for_one(seed):
    rng = np.random.default_rng(seed)
    old, new = (pd.DataFrame(rng.integers(3, size=(n, 3)), columns=[*"aby"]) for n in (30, 34))
    mine, theirs = (Counter(each.itertuples(index=False)) for each in (old, new))
    lost, gained = (
        Counter(row[:2] for row in rows.elements()) for rows in (mine - theirs, theirs - mine)
    )
    expected = (gained - lost).total(), (lost - gained).total(), (lost & gained).total()
    assert counts(treestab.diff(old, new, max_depth=0)) == expected


def test_a_file_saved_another_way_is_the_same(cli):
    frame = pd.read_csv("penguins.csv").sample(frac=1, random_state=0).iloc[:, ::-1]
    frame.rename(columns=str.upper).to_csv(
        "saved.csv", index=False, sep=";", decimal=",", encoding="utf-16"
    )
    gates = "--fail-on nudge --levels 3 --max-shift 0"
    ran = cli(f"diff penguins.csv saved.csv --target species {gates} --format json")
    found = [ran.json[key] for key in ("added", "removed", "revised", "change", "p_value")]
    # Of two columns that part the rows alike, the other now comes first, and names the split.
    assert (ran.code, found) == (0, [0, 0, 0, "relabel", 1])


def test_rounding_is_no_drift(steps):
    truncated = steps.assign(y=np.floor(steps["y"] * 1e12) / 1e12)
    result = treestab.diff(steps, truncated, fail_on="unusual", max_shift=0)
    assert result.revised > 50 and result.check.passed


@pytest.mark.parametrize("line", ["diff - revised.csv", "diff revised.csv -"])
def test_either_table_can_come_from_standard_input(cli, files, monkeypatch, line):
    stream = io.TextIOWrapper(io.BytesIO((files / "data.csv").read_bytes()))
    monkeypatch.setattr("sys.stdin", stream)
    assert "0 rows added, 0 removed and 1 revised" in cli(line).said


def test_a_row_that_loses_its_response_is_removed():
    assert counts(treestab.diff(OLD, OLD.assign(y=[1, 2, None, 4, 5]), id="id")) == (0, 1, 0)


def test_a_duplicate_id_in_the_new_table_is_refused():
    with pytest.raises(treestab.InputError, match="duplicate"):
        treestab.diff(OLD, OLD.assign(id=list("abcdd")), id="id")
