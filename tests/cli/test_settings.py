from pathlib import Path

import pytest


def settings(text, name="treestab.toml"):
    Path(name).write_text(text)


def depth(cli, line):
    return cli(f"{line} --format json").json["input"]["settings"]["max_depth"]


def test_a_bare_command_is_the_whole_check(cli):
    settings('[tool.treestab]\nfail-on = ["flip"]\nbaseline = "base.json"', "pyproject.toml")
    assert cli("loo data.csv").code == 2
    assert cli("loo data.csv --update-baseline").code == 0
    ran = cli("loo data.csv")
    assert ran.code == 0 and "Settings from pyproject.toml." in ran.out and "accepts" in ran.said
    assert cli("loo data.csv --max-shift 0").code == 1


def test_flags_beat_a_commands_table_which_beats_the_shared_one(cli):
    settings("max-depth = 1\n[loo]\nmax_depth = 2")
    settings("[tool.treestab]\nmax-depth = 4", "pyproject.toml")
    assert depth(cli, "fit data.csv") == 1
    assert depth(cli, "loo data.csv") == 2
    assert depth(cli, "loo data.csv --max-depth 0") == 0
    assert depth(cli, "loo data.csv --no-config") == 3
    assert depth(cli, "loo data.csv --config pyproject.toml") == 4


def test_shared_gates_are_skipped_where_they_mean_nothing(cli):
    settings('fail-on = "flip"\nmax-shift = 1\nbaseline = "absent.json"\njunit = "report.xml"')
    assert cli("leaf data.csv").code == 0 and not Path("report.xml").exists()
    ran = cli("fit data.csv")
    assert ran.code == 0 and "`fit` cannot judge them: flip, max-shift" in ran.said
    assert cli("fit data.csv --fail-on flip").code == 2


def test_a_commands_table_can_turn_the_gates_off(cli):
    settings('fail-on = "flip"\nbaseline = "absent.json"\n[loo]\nfail-on = []')
    assert cli("loo data.csv").code == 0


def test_the_search_goes_up_to_the_repository_and_paths_start_at_the_file(cli, folder, monkeypatch):
    settings('fail-on = "flip"\nbaseline = "base.json"')
    (folder / "inner").mkdir()
    monkeypatch.chdir("inner")
    settings("not even TOML", "pyproject.toml")
    assert "Settings from ../treestab.toml" in cli("loo ../data.csv --update-baseline").said
    assert (folder / "base.json").exists()
    Path(".git").mkdir()
    assert "Settings from" not in cli("loo ../data.csv").said


def test_flags_for_output_win_over_both_of_its_settings(cli):
    settings('format = "markdown"\n[loo]\noutput = "summary.md"')
    assert cli("loo data.csv --format json").json and not Path("summary.md").exists()
    cli("loo data.csv -o out.json")
    assert Path("out.json").read_text().startswith("{")
    assert cli("loo data.csv").out == "" and "**" in Path("summary.md").read_text()


def test_a_shared_option_reaches_only_the_commands_that_have_it(cli):
    settings('at = "data.csv"\nformat = "json"\nreplicates = 5')
    assert cli("perturb data.csv --row 1 --omit").json["at"]
    assert cli("diff data.csv data.csv").json["at"] is None
    assert cli("report data.csv").code == 0 and "<html" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('fail-om = "flip"', "Did you mean 'fail-on'?"),
        ("[lo]\ntop = 3", "Did you mean 'loo'?"),
        ("[fit]\ngroup = 'x'", "[fit]: there is no setting 'group'"),
        ("loo = 3", "must be a table"),
        ('[loo]\nfail-on = "unusual"', "cannot judge"),
        ('fail-on = "flop"', "'flop' is not one of"),
        ('fail-on = "flip"\nfail_on = []', "given twice"),
        ("max-depth = 2.7", "not a valid integer"),
        ("max-depth = true", "must be one number"),
        ("max-depth = [2]", "must be one number"),
        ("max-depth = -1", "whole number"),
        ("max-shift = nan", "finite number"),
        ('full = "yes"', "true or false"),
        ("ordered = {x = [1, 2]}", "list of text"),
        ("junit = 3", "name of a file"),
        ('baseline = "a\\u0000"', "name of a file"),
        ('target = "z"', "'z'"),
        ("update-baseline = true", "only be given on the command line"),
        ('save = "tree.json"', "only be given on the command line"),
        ('scheduler = "somewhere"', "only be given on the command line"),
        ('output = "out.txt"', "one command's table"),
        ('[loo]\noutput = "../out.txt"', "out of the project"),
        ('junit = ".git/config"', "out of the project"),
        ('[loo]\noutput = "treestab.toml"', "would destroy"),
        ("fail-on = ", "Cannot read the settings"),
        ('tool.treestab = "flip"', "must be a table"),
        ('fail-on = "flip"\n[tool.treestab]', "outside [tool.treestab]"),
    ],
)
def test_bad_settings_are_refused_and_the_file_is_named(cli, text, said):
    settings(text)
    ran = cli("loo data.csv")
    assert ran.code == 2 and said in ran.said and "treestab.toml" in ran.said


@pytest.mark.parametrize("flags", ["absent.toml", "pyproject.toml", "pyproject.toml --no-config"])
def test_a_chosen_file_must_have_settings(cli, flags):
    settings("[project]", "pyproject.toml")
    assert cli(f"loo data.csv --config {flags}").code == 2


@pytest.mark.parametrize("text", ['baseline = "base.json"', '[loo]\nbaseline = "base.json"'])
@pytest.mark.parametrize(
    "line", ["fit data.csv -o", "fit data.csv --save", "leaf data.csv -o", "loo data.csv --junit"]
)
def test_no_command_overwrites_a_baseline_that_the_settings_name(cli, text, line):
    cli("loo data.csv --fail-on flip --baseline base.json --update-baseline")
    before = Path("base.json").read_bytes()
    settings(text)
    assert "would destroy base.json" in cli(f"{line} base.json").said
    assert Path("base.json").read_bytes() == before


@pytest.mark.parametrize(
    ("text", "flags", "same_as"),
    [
        ("cp = 0.1", "--ccp-alpha 5", ""),
        ("cp = 0.1\n[resample]\nccp-alpha = 5", "", "--ccp-alpha 5"),
        ('method = "noise"\nnoise = 2\nseed = 4', "--method bootstrap", "--seed 4"),
        ('loss = "tweedie"\npower = 1.2', "--loss gamma", ""),
        ('features = "age,bmi,bp"', "--ignore BMI", "--features age,bp"),
        ('ignore = ["bmi", "s5"]', "--target bmi", "--ignore s5"),
        ('weight = "bmi"', "--target bmi", ""),
        ('categorical = ["sex"]', "--ordered sex=2,1", ""),
    ],
)
def test_a_setting_gives_way_to_what_contradicts_it(cli, text, flags, same_as):
    settings(text)
    line = f"resample diabetes.csv --replicates 3 --max-depth 1 --format json {flags}"
    found, expected = cli(line).json, cli(f"{line} {same_as} --no-config").json
    for each in (found, expected):
        del each["input"]["notices"]
    assert found == expected


def test_settings_that_contradict_each_other_are_refused(cli):
    settings("cp = 0.1\nccp-alpha = 5")
    assert "give one" in cli("fit data.csv --max-depth 2").said


@pytest.mark.parametrize("command", ["predict", "update"])
def test_a_tree_file_is_not_overridden_by_shared_settings(cli, command):
    cli("fit data.csv --max-depth 1 --save tree.json")
    expected = cli(f"{command} tree.json data.csv --format csv").out
    settings('target = "x"\nmax-depth = 0\nseparator = ";"')
    ran = cli(f"{command} tree.json data.csv --format csv")
    assert ran.out == expected and "as the tree file settles them: target" in ran.said


def test_update_takes_its_own_table_and_the_shared_gates(cli, files):
    cli("fit data.csv --max-depth 1 --save tree.json")
    settings('fail-on = ["flip", "fragile"]\nmin-leaf = 3\n[update]\nkeep = 0')
    ran = cli("update tree.json revised.csv")
    assert ran.code == 1 and "cannot judge them: fragile" in ran.said
    assert ran.out.endswith("treestab update tree.json revised.csv\n")
    assert "would destroy" in cli("update tree.json revised.csv -o tree.json").said
