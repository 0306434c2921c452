"""The search for rows to omit, where refits are dear."""

import pytest

import treestab
from benchmarks.shapes import table
from treestab.api.request import Request
from treestab.commands.tipping import omission
from treestab.commands.tipping.probe import Probe
from treestab.options.model import LOSSES


def flips(frame, options, rows):
    return treestab.perturb(frame, omit=rows, **options).steps[0].change == "flip"


def search(frame, options):
    """The rows' numbers, and whether they are called minimal."""
    fitted = Request("tipping", options).fit(frame)
    found = omission.fewest_omissions(Probe(fitted, 0, "flip"))
    return fitted.data.rows[found.positions].tolist(), found.minimal


@pytest.mark.parametrize("loss", LOSSES)
def test_a_set_found_with_no_refits_to_spare_flips_the_split(loss, monkeypatch):
    monkeypatch.setattr(omission, "CELLS", 0)
    frame, options = table("smooth", 400, 5, seed=3), {"loss": loss, "max_depth": 1}
    if loss in ("gini", "entropy"):
        frame["y"] = (frame["y"] > 14).map({False: "low", True: "high"})
    else:
        frame["y"] += 5
    rows, minimal = search(frame, options)
    assert flips(frame, options, rows)
    assert minimal == (len(rows) <= 2)
    assert len(rows) < 40


def test_under_surrogates_a_set_is_not_called_minimal_unless_single_rows_were_tried(monkeypatch):
    frame, options = table("missing", 150, 5, seed=1), {"like": "rpart", "max_depth": 1}
    monkeypatch.setattr(omission, "SINGLE_ROWS_ALLOWANCE", 0)
    monkeypatch.delattr(omission, "_single_rows")
    rows, minimal = search(frame, options)
    assert flips(frame, options, rows)
    assert (len(rows), minimal) == (2, False)
