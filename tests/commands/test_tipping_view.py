"""What `tipping` says of the points that it finds."""

from dataclasses import replace

import pandas as pd

import treestab

DIABETES = "tipping diabetes.csv --max-depth 2 --min-leaf 20"


def said(result):
    return " ".join(repr(result).split())


def test_a_search_that_was_cut_short_says_at_most_in_its_headline(folder):
    result = treestab.tipping("data.csv")
    assert "at most" not in said(result)
    headline = said(replace(result, is_nearest=False)).partition("Revising one")[0]
    assert "(at most " in headline and "a smaller one may exist" in headline


def test_rows_that_need_the_same_change_share_a_line(cli):
    assert cli(f"{DIABETES} --top 3").out.count("+181.8") == 1
    assert "2 more" in cli(f"{DIABETES} --top 3").out
    assert cli(f"{DIABETES} --top 3 --full").out.count("+181.8") == 3


def test_the_floor_of_0_is_stated_and_can_be_lifted(cli):
    assert "none is revised below 0" in cli(DIABETES).said
    assert cli(f"{DIABETES} --format json").json["lowest"] == 0
    lifted = cli(f"{DIABETES} --min -inf --row 9 --format json").json
    assert lifted["lowest"] is None
    assert lifted["rows"][0]["down"]["at"] < 0
    assert cli(f"{DIABETES} --min inf").code == 2


def test_a_point_far_outside_the_data_is_called_so():
    frame = pd.DataFrame({"x": range(400), "y": [0.0] * 200 + [1.0] * 200})
    result = treestab.tipping(frame, top=1)
    assert "lies far outside the data" in said(result)
    (row,) = result.to_dict()["rows"]
    assert row["up"]["far_outside"]


def test_squared_loss_is_not_blamed_for_a_missing_guarantee(folder):
    result = replace(treestab.tipping("data.csv"), guarantee=None)
    assert "No safe margin is proved here" in said(result)
    result = treestab.tipping("data.csv", loss="absolute", top=1)
    assert "only under squared loss" in said(result)


def test_a_lower_floor_is_not_offered_to_a_loss_that_refuses_it(cli):
    assert "--min allows" not in cli(f"{DIABETES} --loss gamma --top 1").said
