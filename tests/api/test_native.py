"""The library as an editor, a notebook and a test suite meet it."""

import doctest
import inspect
import pickle
import re
import typing

import pandas as pd
import pytest
from mypy import api as mypy

import treestab
from tests.conftest import ROOT
from treestab.cli.commands import COMMANDS
from treestab.options.spelling import in_python

NAMES = [command.name for command in COMMANDS]


@pytest.mark.parametrize("name", NAMES)
def test_help_documents_every_parameter_the_result_and_an_example_that_runs(folder, name):
    function = getattr(treestab, name)
    text, parameters = function.__doc__, inspect.signature(function).parameters
    assert "jobs" in parameters and "options" not in parameters
    assert all(f"\n{each}\n    " in text or f"\n{each} : " in text for each in parameters)
    assert " --" not in text
    result = typing.get_type_hints(function)["return"]
    assert getattr(treestab, result.__name__) is result
    assert f"Returns\n-------\n{result.__name__}\n" in text
    example = doctest.DocTestParser().get_doctest(text, {"treestab": treestab}, name, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def test_a_type_checker_rejects_misspelt_options(tmp_path, monkeypatch):
    calls = [
        "result: treestab.LooResult = treestab.loo('a.csv', loss='poisson', max_depth=None)",
        "treestab.loo('a.csv', loss='poison')",
        "treestab.loo('a.csv', max_dept=2)",
        "treestab.loo('a.csv', fail_on=['flop'])",
    ]
    (script := tmp_path / "script.py").write_text("\n".join(["import treestab", *calls]))
    monkeypatch.chdir(ROOT)
    # NumPy's and pandas' stubs would take most of the time, and play no part here.
    quick = ["--no-site-packages", "--follow-imports=silent", f"--cache-dir={tmp_path}"]
    report, _, _ = mypy.run([str(script), *quick])
    lines = set(map(int, re.findall(r"script\.py:(\d+): error", report)))
    assert lines == {3, 4, 5}


def test_a_check_is_true_only_if_it_passed(folder):
    passed, failed = (treestab.loo("data.csv", fail_on=rule).check for rule in ("column", "flip"))
    assert passed and not failed
    assert repr(failed) == '<Check failed: 2 findings under fail_on="flip">'
    passed.raise_if_failed()
    with pytest.raises(AssertionError) as raised:
        failed.raise_if_failed()
    assert "flip: omitting row 6 flips the first split." in str(raised.value)
    assert "treestab.perturb('data.csv', row=5, omit=True)" in str(raised.value)


def test_results_and_errors_survive_pickling(folder):
    result = treestab.fit("data.csv", fail_on="fragile")
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert str(pickle.loads(pickle.dumps(treestab.InputError("why")))) == "why"


def test_no_depth_means_no_limit():
    frame = pd.DataFrame({"x": range(32), "y": range(32)})
    assert len(treestab.fit(frame, min_gain=0).tree.nodes) == 15
    assert len(treestab.fit(frame, min_gain=0, max_depth=None, jobs=-1).tree.nodes) == 63


@pytest.mark.parametrize(
    ("message", "python"),
    [
        ("Name it with --target.", "Name it with target=."),
        ("Use --loss poisson, or --weight to weigh.", 'Use loss="poisson", or weight= to weigh.'),
        ("--cp and --ccp-alpha conflict", "cp= and ccp_alpha= conflict"),
        ("as in --top 6 --update-baseline now.", "as in top=6 update_baseline=True now."),
        ("Add --na '?' or --max-shift 5%.", "Add na='?' or max_shift=\"5%\"."),
        ("It's '--target' and \"--id's\": --id", "It's '--target' and \"--id's\": id="),
        ("--nonsense, a--top, my --top.csv", "--nonsense, a--top, my --top.csv"),
        ("Pass --target claims.", 'Pass target="claims".'),
        ("Try --separator space, or --na if not", 'Try separator="space", or na= if not'),
        ("Run `treestab leaf --node root`.", "Run `treestab leaf --node root`."),
        ("--format json lists them", "to_dict() lists them"),
    ],
)
def test_flags_become_keywords_and_users_text_stays(message, python):
    assert in_python(message, verbatim=["my --top.csv"]) == python


def test_an_error_speaks_the_language_of_its_caller(cli):
    with pytest.raises(treestab.InputError, match=r"^max_depth= must be a whole number"):
        treestab.fit("data.csv", max_depth=-1)
    assert "--max-depth must be a whole number" in cli("fit data.csv --max-depth -1").said
    with pytest.raises(treestab.InputError) as raised:
        treestab.fit("data.csv").predict(pd.DataFrame({"x": ["1", "2", "three"]}))
    assert "--na" in raised.value.as_flags and "na=" in str(raised.value)
