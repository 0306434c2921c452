import json
from importlib import resources

import pandas as pd
import pytest
from jsonschema import Draft202012Validator

import treestab
from tests.awkward import awkward
from tests.reference import CLASS_LOSSES
from treestab.cli.commands import COMMANDS
from treestab.options.gates import JUDGED_BY
from treestab.options.model import LOSSES

SCHEMA = json.loads(resources.files("treestab").joinpath("schema.json").read_text())
VALIDATOR = Draft202012Validator(SCHEMA)
LINES = [
    "fit data.csv --fail-on fragile",
    "leaf data.csv --against 3",
    "predict data.csv data.csv",
    "perturb data.csv --row 6 --omit --at data.csv --fail-on flip --max-shift 0",
    "loo data.csv --fail-on flip",
    "loo data.csv --group x --at data.csv",
    "tipping data.csv --top 1",
    "resample data.csv --replicates 9 --method noise --max-shift 0",
    "resample data.csv --replicates 9 --at data.csv --group x --min-survival 1",
    "tune data.csv --folds 2 --fail-on no-skill",
    "diff data.csv revised.csv --fail-on flip",
    "diff firm.csv odd.csv --fail-on inputs --max-shift 1%",
    "update firm.json odd.csv --fail-on inputs",
    "predict firm.json odd.csv",
    "fit penguins.csv --like rpart --features bill_length_mm,flipper_length_mm,sex",
]
# Their keys are the data's own names, or may be left out.
FREE = {"predictors", "counts_by_node", "columns", "thresholds", "used_anywhere", "importance"}
FREE |= {"value", "total", "relativity", "low", "high"}  # by class
FREE_WITHIN = ("candidates", "settings")
OPTIONAL = {"group", "groups"}


def test_the_schema_is_valid_and_has_every_command_and_rule():
    Draft202012Validator.check_schema(SCHEMA)
    assert SCHEMA["properties"]["command"]["enum"] == [command.name for command in COMMANDS]
    assert set(SCHEMA["$defs"]["rule"]["enum"]) == set().union(*JUDGED_BY.values())


def objects(value, seen, path=()):
    """One object for each place at which objects are found."""
    if isinstance(value, list):
        for each in value:
            yield from objects(each, seen, path)
    elif (
        isinstance(value, dict)
        and path not in seen
        and not FREE.intersection(path)
        and path != FREE_WITHIN
    ):
        seen.add(path)
        yield value
        for key, each in value.items():
            yield from objects(each, seen, (*path[-1:], key))


@pytest.fixture(scope="module")
def seen():
    return set()


@pytest.mark.parametrize("line", LINES)
def test_output_fits_and_any_missing_mistyped_or_stray_key_does_not(cli, files, steps, seen, line):
    treestab.fit("firm.csv", max_depth=1, save="firm.json")
    steps.assign(c=10_000 * steps["c"]).to_csv("odd.csv", index=False)
    depth = "" if "firm.json" in line else "--max-depth 1"
    output = cli(f"{line} {depth} --format json").json
    VALIDATOR.validate(output)
    seen.discard(())
    for each in objects(output, seen):
        for key, value in list(each.items()):
            each[key] = [[]]
            assert not VALIDATOR.is_valid(output), key
            del each[key]
            assert key in OPTIONAL or not VALIDATOR.is_valid(output), key
            each[key] = value
        each["stray"] = []
        assert not VALIDATOR.is_valid(output), list(each)
        del each["stray"]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("seed", [1, 2])
def test_awkward_output_fits(loss, seed):
    frame, options = awkward(seed, loss, most_rows=10, sizes=seed == 2)
    frame["id"] = [f"r{row}" for row in range(len(frame))]
    options |= {"target": "y", "id": "id"}
    first = frame["y"].tolist()[0]
    results = [
        treestab.report(frame, replicates=5, top=2, **options),
        treestab.leaf(frame, against=first if loss in CLASS_LOSSES else 1, **options),
        treestab.predict(frame, frame, **options),
        treestab.perturb(frame, row=2, set=first, at=frame, fail_on="nudge", **options),
        treestab.diff(frame, frame[:-1], fail_on=["unusual", "fragile"], max_shift=0, **options),
        treestab.perturb(frame, row=1, column=frame.columns[0], set="", **options),
        treestab.update(treestab.fit(frame, **options), frame[2:], keep=0, max_shift="0%"),
        treestab.tune(frame, folds=2, **options | {"min_leaf": [1, 2]}),
        treestab.loo(frame, group="id", fail_on="flip", **options),
    ]
    for result in results:
        VALIDATOR.validate(result.to_dict())


def test_a_date_is_seconds_with_the_date_in_its_rule():
    frame = pd.DataFrame({"day": ["1970-01-01", "1970-01-03"] * 2, "y": [0, 1] * 2})
    output = treestab.fit(frame).to_dict()
    VALIDATOR.validate(output)
    split = output["tree"]["nodes"][0]["split"]
    assert (split["threshold"], split["rule"]) == (86400, "day <= 1970-01-02")


def test_gone_findings_fit(cli, files):
    gates = "--fail-on flip --baseline base.json"
    cli(f"loo data.csv {gates} --update-baseline")
    output = cli(f"loo revised.csv {gates} --format json").json
    assert output["check"]["gone"]
    VALIDATOR.validate(output)
