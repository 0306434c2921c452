"""Files that version 0.1.0 wrote or read. Users have their like, so never rewrite them."""

import shutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")


@pytest.mark.parametrize("command", ["fit", "loo"])
def test_its_settings_and_baseline_still_pass_and_can_still_fail(cli, folder, command):
    shutil.copytree(RELEASED, folder, dirs_exist_ok=True)
    check = cli(f"{command} penguins.csv --format json").json["check"]
    assert check["passed"] and check["accepted"] and not check["gone"]
    header, *rows = Path("penguins.csv").read_text().splitlines()
    Path("penguins.csv").write_text("\n".join([header, *rows[::9]]))
    assert cli(f"{command} penguins.csv").code == 1


def test_its_last_fit_is_recalled(cli):
    Path(".treestab").mkdir()
    shutil.copy(RELEASED / "last-fit.json", ".treestab")
    used = cli("perturb --row 1 --omit --format json").json["input"]
    assert (used["file"], used["response"]) == ("penguins.csv", "body_mass_g")
    assert used["predictors"] == {"species": "categorical", "island": "ordered"}
    assert (used["settings"]["cp"], used["settings"]["min_leaf"]) == (0.001, 7)
