import numpy as np
import pytest

from treestab.render.document import Grid
from treestab.render.terminal import to_text

RULE = "veh_body in {CONVT, HBACK, HDTOP}"


def test_a_table_that_fits():
    grid = Grid(["Split", "Left loss"], "lr", [["x <= 4.5", "100"], ["x <= 2.5", "1.0025"]])
    assert to_text([grid]).splitlines() == [
        "Split     Left loss",
        "───────────────────",
        "x <= 4.5        100",
        "x <= 2.5     1.0025",
    ]


def test_a_cell_that_does_not_fit_gets_a_line_of_its_own():
    grid = Grid(["Split", "Rows", "Rival"], "lrl", [["x <= 4.5", "4", RULE], [RULE, "120", RULE]])
    assert to_text([grid], width=44).splitlines() == [
        "Split     Rows",
        "──────────────",
        "x <= 4.5     4",
        f"  Rival: {RULE}",
        RULE,
        "           120",
        f"  Rival: {RULE}",
    ]


@pytest.mark.parametrize("seed", range(40))
def test_every_cell_stays_whole_and_within_the_width(seed):
    rng = np.random.default_rng(seed)
    align = "".join(rng.choice(list("lwr"), rng.integers(1, 10)))

    def cell(letter):
        return " ".join(
            map(str, rng.integers(0, 10**6, rng.integers(1, 9) if letter == "l" else 1))
        )

    rows = [[*map(cell, align)] for _ in range(rng.integers(0, 5))]
    text = to_text([Grid([f"Header {index}" for index in range(len(align))], align, rows)])
    assert max(map(len, text.splitlines())) <= 80
    assert all(each in text for row in rows for each in row)
