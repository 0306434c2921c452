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
    assert all(f"\n{each} : " in text for each in parameters)
    assert " --" not in text
    result = typing.get_type_hints(function)["return"]
    assert getattr(treestab, result.__name__) is result
    assert f"Returns\n-------\n{result.__name__}\n" in text
    example = doctest.DocTestParser().get_doctest(text, {"treestab": treestab}, name, None, 0)
    outcome = doctest.DocTestRunner().run(example)
    assert outcome.attempted and not outcome.failed


def test_help_gives_the_types_that_the_library_takes():
    for function in (treestab.loo, treestab.resample):
        assert "\nat : path, frame or array\n" in function.__doc__
        assert "\ngroup : str or array-like\n" in function.__doc__
    assert "\nmin_leaf : int, or a list of them\n" in treestab.tune.__doc__


ORDINARY_CODE = """\
import numpy as np
import pandas as pd
import treestab

X, y, two, half = [[1.0], [2.0], [3.0], [4.0]], [0, 0, 1, 1], np.int64(2), np.float32(0.5)
treestab.loo(X, y, at=X, top=two, max_depth=two, cp=half, fail_on="column").check.raise_if_failed()
treestab.fit(pd.Series([1, 2, 3, 4]), y, weight=np.ones(4), jobs=two).predict(X)
treestab.tune(X, y, folds=two, max_depth=np.arange(1, 3), min_leaf=[1, two], own={"min_leaf": two})
treestab.perturb(X, y, row=two, set=half, then={"row": [np.int64(3)], "add": two})
treestab.tipping(X, y, row=two, max=two)
treestab.resample(X, y, replicates=two, seed=two, method="subsample", fraction=half)
assert treestab.leaf(X, y, against=half).against.extra == 0
assert treestab.update(treestab.fit(X, y), X, y, keep=two).check is None
"""


def test_a_type_checker_accepts_ordinary_code_and_rejects_misspelt_options(tmp_path, monkeypatch):
    exec(ORDINARY_CODE, {})
    calls = [
        "import treestab",
        "result: treestab.LooResult = treestab.loo('a.csv', loss='poisson', max_depth=None)",
        "treestab.loo('a.csv', loss='poison')",
        "treestab.loo('a.csv', max_dept=2)",
        "treestab.loo('a.csv', fail_on=['flop'])",
        "treestab.loo('a.csv', max_depth=2.5)",
        "treestab.loo('a.csv').check.raise_if_faild()",
    ]
    (script := tmp_path / "script.py").write_text("\n".join([*calls, ORDINARY_CODE]))
    monkeypatch.chdir(ROOT)
    quick = ["--follow-imports=silent", f"--cache-dir={tmp_path}"]
    report, _, _ = mypy.run([str(script), *quick])
    lines = set(map(int, re.findall(r"script\.py:(\d+): error", report)))
    assert lines == {3, 4, 5, 6, 7}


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


@pytest.mark.parametrize(
    "call",
    [
        lambda frame: treestab.loo(frame, fail_on="flip"),
        lambda frame: treestab.loo(frame, at=frame),
        lambda frame: treestab.leaf(frame),
        lambda frame: treestab.tipping(frame),
        lambda frame: treestab.predict(frame, frame),
        lambda frame: treestab.perturb(frame, row=6, set=0.1),
        lambda frame: treestab.resample(frame, replicates=20),
        lambda frame: treestab.diff(frame, frame.replace(-0.1, 0.1)),
        lambda frame: treestab.report(frame, replicates=20),
    ],
)
def test_a_printed_row_has_the_callers_index_beside_its_number(folder, call):
    frame = pd.read_csv("data.csv").set_axis([40, 10, 60, 20, 50, 30])
    result = call(frame)
    text = result.to_markdown().replace("\\", "") + result.to_html()
    named = re.findall(r"(\d+) \(index (\d+)\)", text)
    assert named and all(frame.index[int(row) - 1] == int(index) for row, index in named)
    assert not re.findall(r"\b[Rr]ows? \d+\b(?! \(index)", text)


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        ({"x": [1, 2, float("inf"), 4]}, {}),
        ({"y": [1, 2, -3, 4]}, {"loss": "poisson"}),
        ({"w": [1, 1, -1, 1]}, {"weight": "w"}),
    ],
)
def test_an_error_gives_the_row_s_index(cells, options):
    columns = {"x": [1, 2, 3, 4], "w": [1, 1, 1, 1], "y": [1, 2, 3, 4]} | cells
    with pytest.raises(treestab.InputError, match=r"row 3 \(index 57\)"):
        treestab.fit(pd.DataFrame(columns, index=[9, 3, 57, 1]), **options)
