"""Each gate in every format, in a settings file, and against a baseline."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import treestab
from treestab.options.running import FORMATS

FAILING = [
    ("fit noise.csv", "fail-on", "unproven"),
    ("loo noise.csv --max-depth 1", "fail-on", "unproven"),
    ("tune noise.csv --folds 3", "fail-on", "no-skill"),
    ("resample noise.csv --replicates 20", "min-survival", "0.9"),
    ("diff firm.csv scaled.csv", "fail-on", "inputs"),
    ("update firm.json scaled.csv", "fail-on", "inputs"),
    ("update firm.json moved.csv", "fail-on", "flip"),
    ("update firm.json drifted.csv", "max-shift", "5%"),
    ("diff firm.csv drifted.csv", "max-shift", "5%"),
    ("loo data.csv", "max-shift", "5%"),
    ("perturb data.csv --row 1 --set 1", "max-shift", "5%"),
    ("resample data.csv --replicates 20", "max-shift", "5%"),
]


@pytest.fixture
def tables(files, steps):
    steps.assign(y=np.random.default_rng(1).normal(size=60)).to_csv("noise.csv", index=False)
    steps.assign(c=10_000 * steps["c"]).to_csv("scaled.csv", index=False)
    treestab.fit("firm.csv", max_depth=1, save="firm.json")


@pytest.mark.parametrize(("line", "option", "value"), FAILING)
def test_a_breach_shows_everywhere_until_a_baseline_accepts_it(cli, tables, line, option, value):
    gate = f"--{option} {value}"
    for form in FORMATS:
        ran = cli(f"{line} {gate} --format {form}")
        assert ran.code == 1 and "Check failed" in ran.said, form
        assert form != "github" or "\n::error file=" in ran.out
    replay = cli(f"{line} {gate}").out.split("Replay it:\n  treestab")[1]
    assert cli(replay).code == 0

    Path("treestab.toml").write_text(f'{option} = "{value}"\njunit = "report.xml"')
    assert cli(line).code == 1
    (case,) = ElementTree.parse("report.xml").iter("testcase")
    assert case.get("name").endswith(gate) and case.find("failure").text

    assert cli(f"{line} --baseline base.json --update-baseline").code == 0
    check = cli(f"{line} --baseline base.json --format json").json["check"]
    assert check["passed"] and check["accepted"] and not check["gone"]


def judged(frame, **gates):
    return treestab.loo(frame, max_depth=0, baseline="base.json", **gates).check


@pytest.mark.parametrize(("written", "asked"), [("20%", 0.02), (0.02, "20%")])
def test_a_share_and_an_amount_do_not_accept_each_other(folder, written, asked):
    """Without row 4 the mean falls from 1 to 0.5: by 0.5, and by 50%."""
    frame = pd.DataFrame({"x": range(4), "y": [0.5, 0.5, 0.5, 2.5]})
    judged(frame, max_shift=written, update_baseline=True)
    check = judged(frame, max_shift=asked)
    assert (check.passed, check.accepted, check.gone) == (False, 0, ())
    judged(frame, max_shift=asked, update_baseline=True)
    assert judged(frame, max_shift=written) and judged(frame, max_shift=asked)


def test_a_relative_shift_is_worded_as_a_share_and_may_be_infinite(cli):
    line = "perturb data.csv --max-shift 5% --row"
    assert "shifts a prediction by 10%" in cli(f"{line} 3,4 --set 11").said
    line += " 1,2 --set 1 --baseline base.json"
    cli(f"{line} --update-baseline")
    (finding,) = json.loads(Path("base.json").read_text())["commands"]["perturb"]["findings"]
    assert (finding["shift"], finding["relative"]) == ("infinite", True)
    assert "away from 0" in cli(line.partition("--baseline")[0]).said


@pytest.mark.parametrize(("fall", "code"), [(0.05, 0), (0.15, 1)])
def test_an_accepted_survival_may_fall_only_a_little(cli, fall, code):
    line = "resample data.csv --replicates 20 --min-survival 0.99 --baseline base.json"
    cli(f"{line} --update-baseline")
    stored = json.loads(Path("base.json").read_text())
    stored["commands"]["resample"]["findings"][0]["survival"] += fall
    Path("base.json").write_text(json.dumps(stored))
    assert cli(line).code == code
