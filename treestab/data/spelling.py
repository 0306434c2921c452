"""One cell as people write it: with stray spaces, or as 1.234,5 or $(1,200) or 31JAN2024."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import product
from math import isnan
from typing import NamedTuple

import numpy as np
import pandas as pd

from treestab.arrays import Bools, Floats, Ints
from treestab.errors import InputError

# Words for a gap among numbers or dates, in every letter case.
MISSING = frozenset(
    "".join(letters)
    for word in ("na", "n/a", "nan", "null", ".")
    for letters in product(*zip(word, word.upper(), strict=True))
)
# Other words and signs that stand where a number is lacking, such as #DIV/0! or a dash.
PLACEHOLDER = re.compile(r"#.*|\W+|n\.? ?[ad]\.?|k\.a\.|missing|tb[acd]|error|\.[a-z_]", re.I)
LOGICAL = {"false": 0.0, "true": 1.0}  # as a database writes them
EXACT_WHOLE_NUMBERS = 2**53  # a double holds every whole number below this
STORED_NUMBERS = (float, np.floating, Decimal, time, timedelta)  # which `spell` writes with a point

_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u200b\u200e\u200f\ufeff"), "")
_REPLACEMENTS = _INVISIBLE | dict.fromkeys(map(ord, "\xa0\u2009\u202f"), " ")
_CURRENCY = re.compile(
    r"[A-Z]{0,2}[$]|[£€¥₹₩₽₺₪฿₫₦₱]|[Kk]r\.?|zł|Kč|Ft|S?Fr\.?|Rs\.?"
    r"|AED|ARS|AUD|BRL|CAD|CHF|CLP|CNY|CZK|DKK|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KRW|MXN|MYR|NGN"
    r"|NOK|NZD|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|USD|ZAR"
)
# Only well-known units may touch their number: 1A and 2A are codes.
_MEASURE = re.compile(r" [^\W\d]+(?:/[^\W\d]+)?\.?|(?i:k[gmw]|[cm]m|cc|hp|lbs?|yrs?| ?°[CF]?)")
_PARTS = re.compile(r"(\D*?)([.,]?\d(?:[\d.,' ]*\d)?\.?)(?:[eE]([-+]?\d{1,4}))?(\D*)")
_SIGNS = {"1": 1, "+1": 1, "-1": -1, "1-": -1, "(1)": -1}
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:([,' ])\d{3}(?:\2\d{3})*|(?:,\d\d)+,\d{3}))(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(,\d*)?"),
}
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY.pattern}) ?-|- ?({_CURRENCY.pattern})")
_PLAIN = re.compile(r"[-+]?(?:\d+|inf|infinity)", re.IGNORECASE | re.ASCII)
_LONGEST = 400  # characters: the largest double has 309 digits
_TO_ASCII = {
    **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},  # full-width forms
    **str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'"),
}

_MONTH_NAMES = """january januar jänner janvier enero gennaio januari janeiro,
february februar février febrero febbraio februari fevereiro, march märz mrz mars marzo maart mrt
março, april avril abril aprile, may mai mayo maggio mei maio, june juni juin junio giugno junho,
july juli juillet julio luglio julho, august août agosto augustus, september septembre septiembre
settembre setembro, october oktober octobre octubre ottobre outubro, november novembre noviembre
novembro, december dezember décembre diciembre dicembre dezembro"""
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES.split(","), 1)
    for name in names.split()
    for length in (3, 4, 5, None)
}
_FILLER = re.compile(
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? |(?<=\d)(?:st|nd|rd|th)| (?:de|of)\b"
)
_TIME = re.compile(
    r"(?:,? |[t:])(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?"
    r" ?(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?$"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d|$)")
# 1.2.10 is a version or a tariff cell, so a date with points has at least eight characters.
_OPEN_ORDER = re.compile(r"(?![\d.]{,7}$)(\d\d?)([-/]|\. ?)(\d\d?)\2(\d{4}|\d\d)")
_DAY, _MONTH, _YEAR = r"(?P<d>\d\d?)", r"(?P<m>[^\W\d_]{3,})", r"(?P<y>\d{4}|\d\d)"
_LONG_YEAR = r"(?P<y>(?:19|20)\d\d)"
_FIXED_ORDERS = [
    re.compile(rf"(?P<y>\d{{4}})[-/.年](?P<m>\d\d?)[-/.月]{_DAY}日?"),
    re.compile(rf"{_LONG_YEAR}[-/m](?P<m>0[1-9]|1[0-2])"),
    re.compile(rf"(?P<m>0?[1-9]|1[0-2])[-/]{_LONG_YEAR}"),
    re.compile(rf"{_DAY}\W*{_MONTH}\W*{_YEAR}"),
    re.compile(rf"{_MONTH}\W*{_DAY}\W+{_YEAR}"),
    re.compile(rf"{_LONG_YEAR}\W*{_MONTH}\W*{_DAY}?"),
    re.compile(rf"{_MONTH}\W*{_LONG_YEAR}"),
    re.compile(rf"{_MONTH}-{_YEAR}"),  # Excel's Jan-24
]
_FIRST_YEAR = 1940  # of the hundred in which two-digit years fall, unless another suits better


class Figure(NamedTuple):
    """A number's value under each decimal mark, or NaN where that mark cannot fit."""

    with_point: float
    with_comma: float
    unit: str = ""  # a currency or "%", or a measure such as " kg", which starts with a space

    def under(self, mark: str) -> float:
        return self.with_point if mark == "." else self.with_comma


def clean(text: str) -> str:
    """The text without padding or invisible characters, in one Unicode normal form."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(_REPLACEMENTS)).strip()


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def quote(text: str) -> str:
    """Text from the user, short and safe to show in a message."""
    return repr(text if len(text) <= 40 else f"{text[:37]}...")


def spell(cell: object) -> str:
    """A cell as a clean text file would hold it. Times of day and durations are in days."""
    if isinstance(cell, time):
        cell = datetime.combine(date.min, cell, tzinfo=None) - datetime.min
    if isinstance(cell, timedelta):
        cell = cell / timedelta(days=1)
    if isinstance(cell, float | np.floating):
        return repr(float(cell) + 0.0).removesuffix(".0")
    return cell.isoformat().removesuffix("T00:00:00") if isinstance(cell, date) else str(cell)


def parse_figure(text: str) -> Figure | None:
    """The number in a cell, or None if it holds anything else."""
    text = text if text.isascii() else text.translate(_TO_ASCII)
    if len(text) > _LONGEST:
        return None
    if _PLAIN.fullmatch(text):
        return Figure(float(text), float(text))
    if (parts := _PARTS.fullmatch(text)) is None:
        zero = _ACCOUNTING_ZERO.fullmatch(text)
        return Figure(0.0, 0.0, zero[1] or zero[2]) if zero else None
    before, digits, exponent, after = parts.groups("")
    if (affixes := _sign_and_unit(before, after)) is None:
        return None
    sign, unit = affixes
    power = int(exponent or 0) - 2 * (unit == "%")  # exact, where dividing by 100 is not
    point, comma = (sign * _value(digits, power, mark) for mark in ".,")
    if unit in ("$", "£") and "," in digits and not isnan(point):
        comma = np.nan  # $1,200 is never 1.2 dollars
    return None if isnan(point) and isnan(comma) else Figure(point, comma, unit)


def _value(digits: str, power: int, mark: str) -> float:
    if (match := _DIGITS[mark].fullmatch(digits)) is None:
        return np.nan
    whole, grouping, fraction = match.groups("")
    return float(f"{whole.replace(grouping or ',', '')}.{fraction[1:]}e{power}")


@lru_cache(maxsize=256)
def _sign_and_unit(before: str, after: str) -> tuple[int, str] | None:
    sign = _SIGNS.get(re.sub(r"[^-+()1]", "", f"{before}1{after}"))
    unit = (before + after).strip("-+() ")
    if sign and (not unit or _CURRENCY.fullmatch(unit) or (unit == "%" and "%" in after)):
        return sign, unit
    if sign and not before.strip("-+(") and _MEASURE.fullmatch(after.strip("-)")):
        return sign, f" {unit.lower().removesuffix('s')}"  # 1 year, 2 years
    return None


def is_value(text: str) -> bool:
    """Whether the text is a number or a date, and so unlike a name."""
    if (figure := parse_figure(text)) is None:
        return looks_like_date(text)
    return not figure.unit.startswith(" ") and any(map(str.isdigit, text))


def looks_like_date(text: str) -> bool:
    """Whether the text is spelt like a date, even an impossible one such as 31/02/2024."""
    return len(text) <= 60 and _fields(_split_time(text)[0], "dmy") is not None


def respell(levels: Sequence[str], known: Sequence[str], any_case: bool = False) -> tuple[str, ...]:
    """Each level as the known one that it can only mean: 501 as 00501, or TRUE as True."""
    if not known or not (unknown := set(levels) - set(known)):
        return tuple(levels)
    meanings = {level: _meaning(level, any_case) for level in (*known, *unknown)}
    uses = Counter(map(meanings.get, known))
    taken = set(filter(str.isdecimal, levels))  # a file with both 501 and 00501 means two things
    by_meaning = {meanings[k]: k for k in known if uses[meanings[k]] == 1 and k not in taken}
    return tuple(by_meaning.get(meanings[level], level) for level in levels)


def _meaning(level: str, any_case: bool) -> object:
    """What a level has in common with its other spellings."""
    if (figure := parse_figure(level)) and not figure.unit:
        number = figure.with_comma if isnan(figure.with_point) else figure.with_point
        return int(level) if level.isdecimal() else number  # a long code keeps every digit
    words = single_spaced(level).strip("'")
    return LOGICAL.get(words.lower(), words.casefold() if any_case else words)


def date_punctuation(texts: Sequence[str]) -> str | None:
    """The sign between day and month in dates such as 01/02/2024, whose order is open."""
    return next((match[2].strip() for match in map(_OPEN_ORDER.match, texts) if match), None)


def date_orders(punctuation: str | None, date_format: str | None) -> list[str]:
    """The orders of day, month and year that such dates may be in."""
    given = "".join(re.findall(r"%-?([dmyY])", date_format or "")).lower()
    if given in ("dmy", "mdy", "ymd"):
        return [given]
    return ["dmy"] + ["mdy"] * (punctuation is not None) + ["ymd"] * (punctuation == "-")


def in_order(texts: Sequence[str], order: str) -> Floats:
    """Seconds since 1970 for each text, or NaN where it is no date in this order."""
    if all(map(_ISO.match, texts)) and not np.isnan(seconds := in_format(texts, "ISO8601")).any():
        return seconds
    return np.array([_days(day, order) * 86_400 + rest for day, rest in map(_split_time, texts)])


def in_format(texts: Sequence[str], date_format: str) -> Floats:
    """Seconds since 1970 for each text, or NaN where it does not fit this strptime format."""
    try:
        moments = pd.to_datetime(pd.Series(texts), format=date_format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        problem = f"--date-format {date_format!r} is not a format: {error}. Try '%d/%m/%Y'."
        raise InputError(problem) from error
    return to_seconds(moments)


def to_seconds(moments: pd.Series) -> Floats:
    """Seconds since 1970, in UTC where there is a time zone."""
    naive = moments if moments.dt.tz is None else moments.dt.tz_convert(None)
    since_1970 = naive.to_numpy().astype("datetime64[us]") - np.datetime64(0, "us")
    return np.asarray(since_1970 / np.timedelta64(1, "s"))


def has_short_year(text: str) -> bool:
    return not text[:4].isdecimal() and not re.search(r"\d{4}", _split_time(text)[0])


def in_century(seconds: Floats, is_short: Bools, first: int | None) -> tuple[Floats, int]:
    """The dates with their short years in the hundred from `first`, and that year.

    Where `first` is None, it is the one that makes the span of the years shortest.
    """
    months = seconds.astype(np.int64).astype("datetime64[s]").astype("datetime64[M]")
    years = months.astype(np.int64) // 12 + 1970

    def moved(first: int) -> Ints:
        return np.where(is_short, first + (years - first) % 100, years)

    if first is None:
        spans = {start: np.ptp(moved(start)) for start in range(_FIRST_YEAR - 50, _FIRST_YEAR + 50)}
        first = min(spans, key=lambda start: (spans[start], abs(start - _FIRST_YEAR)))
        if first != _FIRST_YEAR:  # leave room on both sides for the years of a second table
            first = int(moved(first)[is_short].min() + moved(first)[is_short].max()) // 2 - 49
    years_added = (moved(first) - years).astype("timedelta64[Y]")
    shift = (months + years_added).astype("datetime64[s]") - months
    return seconds + shift.astype(np.int64), first


def _split_time(text: str) -> tuple[str, float]:
    """The date part in lower case, and the seconds after its midnight."""
    text = text.lower()
    if (clock := _TIME.search(text)) is None:
        return text, 0.0
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = clock.groups("0")
    hour = int(hours) % 12 + 12 * (half == "pm") if half != "0" else int(hours)
    zone = (int(zone_hours) * 60 + int(zone_minutes)) * (-1 if sign == "-" else 1)
    after_midnight = (hour * 60 + int(minutes) - zone) * 60 + float(seconds)
    return text[: clock.start()], after_midnight if hour <= 24 else np.nan


@lru_cache(maxsize=2**16)
def _days(text: str, order: str) -> float:
    """Days since 1970, or NaN."""
    year, month, day = _fields(text, order) or (0, 0, 0)
    try:
        return (date(year, month, day) - date(1970, 1, 1)).days
    except ValueError:
        return np.nan


def _fields(text: str, order: str) -> tuple[int, int, int] | None:
    """The year, month and day, from text in lower case."""
    if match := _OPEN_ORDER.fullmatch(text):
        parts = dict(zip(order, match.group(1, 3, 4), strict=True))
    else:
        bare = _FILLER.sub("", text)
        matches = (pattern.fullmatch(bare) for pattern in _FIXED_ORDERS)
        parts = next((match.groupdict() for match in matches if match), {"m": ""})
    if not parts["m"].isdecimal() and parts["m"] not in _MONTHS:
        return None
    year = int(parts["y"]) + 2000 * (len(parts["y"]) <= 2)  # `in_century` corrects this
    return year, _MONTHS.get(parts["m"]) or int(parts["m"]), int(parts.get("d") or 1)
