import csv
import gzip
import io
import random
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from tests.data.helpers import FILES, contents
from treestab.errors import InputError

LEVELS = ["Zürich", "NA", "a,b", "c;d", 'the "best"', "two\nlines", "x|y", "None"]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d%b%Y", "%b %d, %Y"]


def random_table(rng):
    """The first two rows are complete, and settle the decimal mark and the order of dates."""
    rows = rng.choice([4, 9, 40, 250])

    def column(first, draw):
        return [first] * 2 + [draw() if rng.random() > 0.1 else None for _ in range(rows - 2)]

    def day():
        return date(2020, 1, 1) + timedelta(rng.randrange(2000))

    table = {
        "level": column("Nord", lambda: rng.choice(LEVELS)),
        "code": column("00501", lambda: rng.choice(["02134", "10001"])),
        "count": column(7, lambda: rng.randrange(-5000, 10**6)),
        "amount": column(0.25, lambda: round(rng.gauss(0, 3000), rng.randrange(5))),
        "day": column(date(2024, 1, 31), day),
    }
    chosen = rng.sample(sorted(table), rng.randint(1, len(table)))
    return {name: table[name] for name in chosen} | {
        "y": [0.5, *(rng.random() for _ in range(1, rows))]
    }


def save_in_random_dialect(table, rng):
    separator, mark = rng.choice(",;\t|"), rng.choice(".,")
    grouping = rng.choice(["", " ", "," if mark == "." else "."])
    date_format, missing = rng.choice(DATE_FORMATS), rng.choice(["", "NA", "."])

    def spell(name, cell):
        if cell is None:
            return "" if name in ("level", "code") else missing
        if isinstance(cell, date):
            return cell.strftime(date_format)
        if isinstance(cell, str):
            return cell
        return f"{cell:_}".replace(".", mark).replace("_", grouping)

    rows = [
        list(table),
        *(list(map(spell, table, row, strict=True)) for row in zip(*table.values(), strict=True)),
    ]
    if rng.random() < 0.3:
        rows.insert(rng.randrange(2, len(rows)), rng.choice([[], [""] * len(table)]))
    if rng.random() < 0.3:
        rows = [["Claims, by policy"], [], *rows, [], ["Source: ledger"]]
    if rng.random() < 0.2:
        rows = [[*row, ""] for row in rows]
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    line_end = rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=line_end).writerows(rows)
    saved = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return gzip.compress(saved) if rng.random() < 0.1 else saved


def damage(content, rng):
    damaged = bytearray(content)
    for _ in range(rng.choice([1, 1, 3, 20])):
        at = rng.randrange(len(damaged) + 1)
        junk = rng.choice([b"", b'"', b",", b";", b"\n", b"\r", b"\0", b"e99", rng.randbytes(2)])
        damaged[at : at + rng.choice([0, 1, 9, 500])] = junk
    return bytes(damaged[: rng.choice([None, None, rng.randrange(200)])])


@pytest.mark.parametrize("seed", range(150))
def test_a_random_table_survives_a_random_dialect(read, seed):
    rng = random.Random(seed)
    table = random_table(rng)
    expected = {
        name: [cell.isoformat() if isinstance(cell, date) else cell for cell in column]
        for name, column in table.items()
    }
    assert contents(read(save_in_random_dialect(table, rng))) == expected


@pytest.fixture(scope="module")
def samples():
    saved = [path.read_bytes() for path in sorted(FILES.glob("[a-z]*"))]
    return [*saved, gzip.compress(saved[0], mtime=0), pd.read_csv(FILES / "clean.csv").to_parquet()]


@pytest.mark.parametrize("seed", range(250))
def test_a_damaged_file_gives_a_result_or_a_clear_error(read, samples, seed):
    rng = random.Random(seed)
    try:
        data = read(damage(rng.choice(samples), rng))
    except InputError as error:
        assert str(error).isprintable()
        assert len(str(error)) < 600
    else:
        assert np.isfinite(data.response.values).all()
        assert all(len(column.values) == len(data) > 0 for column in data.predictors)


@pytest.mark.parametrize("title", ["", "Title\n"])
def test_a_file_large_enough_for_pandas_to_read_in_pieces(read, title):
    early, late = "1,a,1,True,0.5\n", "007,007,2,true,1.5\n"
    data = read(f"{title}a,b,c,d,y\n" + early * 200_000 + late * 200_000)
    levels = [column.levels for column in data.predictors]
    assert levels == [("007", "1"), ("007", "a"), (), ("True", "true")]
    assert data.lines[-1] == 400_001 + bool(title)
