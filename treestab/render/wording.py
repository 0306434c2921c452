"""Numbers, rules and lists in words."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np

from treestab.analysis.splits import Levels, Split, Value
from treestab.data.dataset import Dataset, Records, index_entry
from treestab.tree.thresholds import rounding_error

EPOCH = datetime(1970, 1, 1)
MISSING_LEVEL = "(missing)"
FEW = 6
LONGEST_NAME = 60
DIGITS = 4  # of a figure that has to be rounded
EXACT_DIGITS = 7  # a figure that needs no more than these is not rounded
THRESHOLD_DIGITS = 6
WORKED_BY_HAND = 20  # rows: a reader may check the sums of so small a table
LARGE_UNITS = {"trillion": 1e12, "billion": 1e9, "million": 1e6}
DATE_UNITS = ("86400", "60", "1", "0.001", "0.000001")  # in seconds
PLAIN_LEVEL = re.compile(r"\w[\w .]*")  # one that reads well beside `<=`


def short(text: str, longest: int = LONGEST_NAME) -> str:
    """Cut in the middle, since names that begin alike often end differently."""
    tail = longest // 3
    return text if len(text) <= longest else f"{text[: longest - tail - 3]}...{text[-tail:]}"


def sentence(text: str) -> str:
    """`capitalize` would lower the rest."""
    return text[:1].upper() + text[1:]


def exact(value: float, digits: int | None = None) -> str:
    """A number as one would type it: for a setting, a cell, a threshold or a command.

    It has every digit that it needs to be read back, unless `digits` limits them.
    """
    if not math.isfinite(value):
        return "infinite"
    if value and not 1e-4 <= abs(value) < 1e15:
        precision = digits and digits - 1
        return re.sub(r"\.0*e", "e", np.format_float_scientific(value, precision, trim="-"))
    digits = digits and max(digits, _whole_digits(value))
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


def number(value: float, digits: int | None = None) -> str:
    """A figure to be read: 0.09947, 25,440 or 336.2 billion.

    Unless `digits` is given, a short decimal such as 100.005 is not rounded.
    """
    if digits is None:
        is_short = math.isclose(value, float(f"{value:.{EXACT_DIGITS}g}"), rel_tol=1e-11)
        digits = EXACT_DIGITS if is_short and abs(value) < 1e7 else DIGITS
    if 1e7 <= abs(value) < 1e15 and digits < _whole_digits(value):
        rounded = float(f"{value:.{digits}g}")
        name = next(name for name, unit in LARGE_UNITS.items() if abs(rounded) >= unit)
        return f"{number(rounded / LARGE_UNITS[name], digits)} {name}"
    return re.sub(r"\d+", lambda whole: f"{int(whole[0]):,}", exact(value, digits), count=1)


def _whole_digits(value: float) -> int:
    return math.floor(math.log10(abs(value))) + 1 if value else 1


def told_apart(values: Sequence[float], digits: int = DIGITS) -> list[str]:
    """The figures, with more digits if those that differ would otherwise read alike."""
    while len({number(value, digits) for value in values}) < len(set(values)) and digits < 17:
        digits += 1
    return [number(value, digits) for value in values]


def interval(low: float, high: float) -> str:
    """As in "0.0681 to 0.116", with more digits if the ends are close together."""
    size = max(abs(low), abs(high))
    digits = max(_whole_digits(size / (high - low)) + 1, 3) if high > low else None
    return f"{number(low, digits)} to {number(high, digits)}"


def signed(value: float, digits: int = DIGITS) -> str:
    return ("+" if value > 0 else "") + number(value, digits)


def p_value(value: float) -> str:
    """As in "p = 0.03". The far tail of an approximation is not worth its digits."""
    return "p < 0.001" if value < 0.001 else f"p = {number(value, 2)}"


def percent(share: float, places: int = 0) -> str:
    """Never 0% or 100% unless it is exactly that."""
    step = 10.0 ** -(places + 2)
    if 0 < share < step / 2:
        return f"<{step:.{places}%}"
    return f">{1 - step:.{places}%}" if 1 - step / 2 <= share < 1 else f"{share:.{places}%}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def verb(amount: int, plural: str) -> str:
    return plural if amount != 1 else {"are": "is", "have": "has"}.get(plural, plural + "s")


def listing(items: Sequence[str], most: int = FEW, total: int | None = None) -> str:
    total = len(items) if total is None else total
    if total <= most + 1 and total == len(items):
        return ", ".join(items)
    return f"{', '.join(items[:most])} and {total - min(most, len(items)):,} more"


def joined(items: Sequence[str], most: int = FEW, total: int | None = None) -> str:
    """A listing for a sentence, in which two items are "a and b"."""
    is_pair = (len(items) if total is None else total) == 2
    return " and ".join(items) if is_pair else listing(items, most, total)


def row_name(records: Records, position: int) -> str:
    """Its number, with its label and its entry in the index of the caller's frame."""
    label, index = records.label(position), index_entry(records.index, position)
    names = [] if index is None else [f"index {short(index, 30)}"]
    names += [short(label, 30)] if label and label != index else []
    return f"{records.rows[position]}" + (f" ({', '.join(names)})" if names else "")


def rows_named(records: Records, positions: Sequence[int] | np.ndarray, most: int = FEW) -> str:
    names = [row_name(records, position) for position in positions[: most + 1]]
    return ("row " if len(positions) == 1 else "rows ") + joined(names, most, len(positions))


def strength(value: float | None) -> str:
    if value is None:
        return "unbounded"
    return f"{value:.2f}" if value < 100 else number(value, 3)


def shares(value: dict[str, float]) -> str:
    """The likeliest classes, each with its share."""
    likeliest = sorted(value.items(), key=lambda item: -item[1])
    return listing(
        [f"{short(name)} {percent(part)}" for name, part in likeliest if part > 1e-12], 3
    )


class Values:
    """Prints predictions, with more digits where they lie far from zero and close together."""

    def __init__(self, data: Dataset) -> None:
        self._levels, values = data.response.levels, data.response.values
        spread, size = float(values.std()), abs(float(np.mean(values)))
        self._digits = None if len(values) <= WORKED_BY_HAND else DIGITS
        if size > 10 * spread > 0:
            self._digits = min(DIGITS + 1 + int(math.log10(size / spread)), 17)

    def __call__(self, value: Value) -> str:
        return shares(value) if isinstance(value, dict) else number(value, self._digits)

    def response(self, cell: float) -> str:
        return short(self._levels[int(cell)]) if self._levels else exact(cell, 12)


def threshold(split: Split) -> str:
    """The threshold, with as many digits as the printed rule needs to give the same partition.

    It is rounded down under `<=` and up under `<`, so that a row with exactly the printed value
    goes where the printed rule says.
    """
    assert split.threshold is not None
    show = date if split.kind == "date" else exact
    below, above = split.between or (split.threshold, split.threshold)
    for value in _roundings(split):
        if below < value <= above if split.upper_takes_equal else below <= value < above:
            return show(value)
    return show(split.threshold)


def _roundings(split: Split) -> Iterator[float]:
    """The threshold, ever more finely, and never on the side that a value equal to it avoids."""
    rounding = ROUND_CEILING if split.upper_takes_equal else ROUND_FLOOR
    whole = Decimal(repr(split.threshold)).normalize()
    if split.kind == "date":
        for unit in map(Decimal, DATE_UNITS):
            yield float((whole / unit).to_integral_value(rounding) * unit)
    elif len(whole.as_tuple().digits) > EXACT_DIGITS:
        before_point = whole.adjusted() + 1 if abs(whole) < 1e15 else 0
        for digits in range(max(THRESHOLD_DIGITS, before_point), 17):
            yield float(Context(digits, rounding).plus(whole))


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
    # The last cut on each side is the tightest. Its key says whether the rows lie on its left.
    cuts: dict[bool, Split] = {}
    for split, left in steps:
        if split.threshold is not None or split.levels:
            cuts[left] = split
        elif not left:
            return f"{name} is missing"
    if not cuts:
        return f"{name} is present"
    has_missing = all(
        split.saw_missing and (split.missing == "left") == left for split, left in steps
    )
    return _range(name, cuts, full) + (" or missing" if has_missing else "")


def _range(name: str, cuts: dict[bool, Split], full: bool) -> str:
    """What lies left of `cuts[True]` and right of `cuts[False]`. One of them may be absent."""
    some = next(iter(cuts.values()))
    levels = (*(some.levels or ()), *some.right_levels)
    if not all(PLAIN_LEVEL.fullmatch(str(level)) for level in levels):
        counts = {left: len(split.levels or ()) for left, split in cuts.items()}
        inside = levels[counts.get(False) : counts.get(True)]
        if len(inside) > FEW and not full:
            inside = (inside[0], "...", inside[-1])
        return _among(name, inside, full)
    low, high = (_as_meant(cuts[left]) if left in cuts else None for left in (False, True))
    below = f" {'<' if high.upper_takes_equal else '<='} {_edge(high)}" if high else ""
    if low is None:
        return name + below
    if high is None:
        return f"{name} {'>=' if low.upper_takes_equal else '>'} {_edge(low)}"
    return f"{_edge(low)} {'<=' if low.upper_takes_equal else '<'} {name}{below}"


def _as_meant(split: Split) -> Split:
    """With the short decimal that its threshold is but for rounding: `< 2.115`, not `<= 2.11499`.

    The sign is the one that sends a row with exactly that value where the split does.
    """
    if split.threshold is None or split.kind == "date":
        return split
    cut = split.threshold
    below, above = split.between or (cut, cut)
    error = rounding_error(cut, max(abs(below), abs(above)))
    for digits in range(1, THRESHOLD_DIGITS + 1):
        meant = float(f"{cut:.{digits}g}")
        if 0 < abs(meant - cut) <= error and (below < meant < above or below == above):
            return replace(split, threshold=meant, upper_takes_equal=meant > cut)
    return split


def _edge(split: Split) -> str:
    if not split.levels:
        return threshold(split)
    return str(split.right_levels[0] if split.upper_takes_equal else split.levels[-1])


def level_name(level: str | None, longest: int | None) -> str:
    """In quotes, if it could be read as two levels or as a gap."""
    if level is None:
        return MISSING_LEVEL
    text = short(level, longest) if longest else level
    return f'"{text}"' if "," in text or text == MISSING_LEVEL else text


def _among(name: str, levels: Levels, full: bool) -> str:
    most = len(levels) if full else FEW
    names = [level_name(level, None if full else 30) for level in levels[: most + 1]]
    return f"{name} in {{{listing(names, most, len(levels))}}}"
