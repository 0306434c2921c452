"""Numbers, rules and lists in words."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

import numpy as np

from treestab.analysis.splits import Levels, Split, Value
from treestab.data.dataset import Dataset, Records

EPOCH = datetime(1970, 1, 1)
MISSING_LEVEL = "(missing)"
FEW = 6
LONGEST_NAME = 60


def short(text: str, longest: int = LONGEST_NAME) -> str:
    """Cut in the middle, since names that begin alike often end differently."""
    tail = longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail - 3]}...{text[-tail:]}"


def sentence(text: str) -> str:
    """`capitalize` would lower the rest."""
    return text[:1].upper() + text[1:]


def number(value: float, digits: int = 7) -> str:
    """At least that many significant digits, with trailing zeros dropped."""
    if not math.isfinite(value):
        return "infinite"
    if value and 1e-4 <= abs(value) < 1e15:
        digits = max(digits, math.floor(math.log10(abs(value))) + 1)
        return np.format_float_positional(value, digits, fractional=False, trim="-")
    return f"{value + 0.0:.{digits}g}"


def signed(value: float, digits: int = 4) -> str:
    return ("+" if value > 0 else "") + number(value, digits)


def percent(share: float) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def verb(amount: int, plural: str) -> str:
    return plural if amount != 1 else {"are": "is", "have": "has"}.get(plural, plural + "s")


def listing(items: Sequence[str], most: int = FEW, total: int | None = None) -> str:
    total = len(items) if total is None else total
    if total <= most + 1 and total == len(items):
        return ", ".join(items)
    return f"{', '.join(items[:most])} and {total - min(most, len(items)):,} more"


def row_name(records: Records, position: int) -> str:
    label = records.label(position)
    return f"{records.rows[position]}" + (f" ({short(label, 30)})" if label else "")


def rows_named(records: Records, positions: Sequence[int] | np.ndarray, most: int = FEW) -> str:
    names = [row_name(records, position) for position in positions[: most + 1]]
    if len(positions) == 2:
        return f"rows {names[0]} and {names[1]}"
    return ("row " if len(positions) == 1 else "rows ") + listing(names, most, len(positions))


def strength(value: float | None) -> str:
    if value is None:
        return "unbounded"
    return f"{value:.2f}" if value < 100 else number(value, 3)


class Values:
    """Prints predictions with the digits that it takes to tell them apart."""

    def __init__(self, data: Dataset) -> None:
        self._levels, values = data.response.levels, data.response.values
        spread, size = float(values.std()), abs(float(np.mean(values)))
        self._digits = 6 + (int(math.log10(size / spread)) if size > 10 * spread > 0 else 0)

    def __call__(self, value: Value) -> str:
        if not isinstance(value, dict):
            return number(value, min(self._digits, 17))
        likeliest = sorted(value.items(), key=lambda item: -item[1])
        shares = [f"{short(name)} {percent(share)}" for name, share in likeliest if share > 1e-12]
        return listing(shares, 3)

    def response(self, cell: float) -> str:
        return short(self._levels[int(cell)]) if self._levels else number(cell, 12)


def threshold(split: Split) -> str:
    """The threshold, with as many digits as the printed rule needs to give the same partition."""
    assert split.threshold is not None and split.between
    below, above = split.between

    def parts(value: float) -> bool:
        return below < value <= above if split.upper_takes_equal else below <= value < above

    if split.kind == "date":
        to_unit = math.ceil if split.upper_takes_equal else math.floor
        whole = (to_unit(split.threshold / unit) * unit for unit in (86400, 60, 1))
        return date(next(filter(parts, whole), split.threshold))
    texts = (number(split.threshold, digits) for digits in range(6, 17))
    return next((text for text in texts if parts(float(text))), repr(split.threshold))


def date(seconds: float) -> str:
    return (EPOCH + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")


def rule(split: Split | None, left: bool = True, full: bool = False) -> str:
    """The condition for one side of a split."""
    return "no split" if split is None else conditions([(split, left)], full)


def conditions(path: Iterable[tuple[Split, bool]], full: bool = False) -> str:
    """The conditions along a path, with one for each column."""
    by_column: dict[str, list[tuple[Split, bool]]] = {}
    for split, left in path:
        by_column.setdefault(split.column, []).append((split, left))
    parts = [
        _condition(name if full else short(name), steps, full) for name, steps in by_column.items()
    ]
    if len(parts) > 1:
        parts = [f"({part})" if part.endswith(" or missing") else part for part in parts]
    return " and ".join(parts) or "all rows"


def _condition(name: str, steps: list[tuple[Split, bool]], full: bool) -> str:
    last, last_left = steps[-1]
    if last.kind == "categorical":
        return _among(name, (last.levels or ()) if last_left else last.right_levels, full)
    edges: dict[bool, str] = {}
    for split, left in steps:
        if split.threshold is not None:
            edges[left] = threshold(split)
        elif split.levels:
            edges[left] = str(split.right_levels[0] if last.upper_takes_equal else split.levels[-1])
        elif not left:
            return f"{name} is missing"
    below, above, under = ("<", ">=", "<=") if last.upper_takes_equal else ("<=", ">", "<")
    if len(edges) == 2:
        text = f"{edges[False]} {under} {name} {below} {edges[True]}"
    elif edges:
        text = (
            f"{name} {below} {edges[True]}" if True in edges else f"{name} {above} {edges[False]}"
        )
    else:
        return f"{name} is present"
    has_missing = all(
        split.saw_missing and (split.missing == "left") == left for split, left in steps
    )
    return text + (" or missing" if has_missing else "")


def _among(name: str, levels: Levels, full: bool) -> str:
    def shown(level: str | None) -> str:
        if level is None:
            return MISSING_LEVEL
        text = level if full else short(level, 30)
        return f'"{text}"' if "," in text or text == MISSING_LEVEL else text

    most = len(levels) if full else FEW
    return f"{name} in {{{listing([*map(shown, levels[: most + 1])], most, len(levels))}}}"
