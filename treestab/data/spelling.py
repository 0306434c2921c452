"""One number or date, as people write it: 1.234,5 or $(1,200) or 31JAN2024."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

# Words for a gap among numbers or dates, in every letter case.
MISSING = frozenset(
    "".join(letters)
    for word in ("na", "n/a", "nan", "null", ".")
    for letters in product(*zip(word, word.upper(), strict=True))
)
# Other words and signs that stand where a number is lacking, such as #DIV/0! or a dash.
PLACEHOLDER = re.compile(r"#.*|\W+|n\.? ?[ad]\.?|k\.a\.|missing|tb[acd]|error|\.[a-z_]", re.I)
EXACT_WHOLE_NUMBERS = 2**53  # a double holds every whole number below this

_CURRENCY = re.compile(
    r"[A-Z]{0,2}[$]|[£€¥₹₩₽₺₪฿₫₦₱]|[Kk]r\.?|zł|Kč|Ft|S?Fr\.?|Rs\.?"
    r"|AED|ARS|AUD|BRL|CAD|CHF|CLP|CNY|CZK|DKK|EUR|GBP|HKD|HUF|IDR|ILS|INR|JPY|KRW|MXN|MYR|NGN"
    r"|NOK|NZD|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|USD|ZAR"
)
# Only well-known units may touch their number: 1A and 2A are codes.
_MEASURE = re.compile(r" [^\W\d]+(?:/[^\W\d]+)?\.?|(?i:k[gmw]|[cm]m|cc|hp|lbs?|yrs?| ?°[CF]?)")
_PARTS = re.compile(r"(\D*?)([.,]?\d(?:[\d.,' ]*\d)?\.?)([eE][-+]?\d{1,4})?(\D*)")
_DIGITS = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(?:([,' ])\d{3}(?:\2\d{3})*|(?:,\d\d)+,\d{3}))(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}([.' ])\d{3}(?:\2\d{3})*)(,\d*)?"),
}
_ACCOUNTING_ZERO = re.compile(rf"({_CURRENCY.pattern}) ?-|- ?({_CURRENCY.pattern})")
_INFINITY = re.compile(r"[-+]?(?:inf|infinity)", re.IGNORECASE)
_LONGEST = 400  # characters: the largest double has 309 digits
_TO_ASCII = {
    **{wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)},  # full-width forms
    **str.maketrans("\N{MINUS SIGN}\N{EN DASH}\N{RIGHT SINGLE QUOTATION MARK}", "--'"),
}

ORDERS = ("dmy", "mdy", "ymd")
USUAL_FIRST_YEAR = 1940  # of the hundred in which two-digit years fall
_MONTH_NAMES = (
    "january januar jänner janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart mrt março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: str(month)
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, None)
}
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ")
_TIME = re.compile(
    r"(?:,? |[t:])(\d\d?):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))? ?([ap]m)?"
    r" ?(?:z|utc|gmt)?(?:([-+])(\d\d):?(\d\d)?)?$"
)
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.]|年)(\d\d?)(?:[-/.]|月)(\d\d?)日?")
_ALL_DIGITS = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2(\d\d|\d{4})")
_YEAR_MONTH = re.compile(
    r"(?P<y>(?:19|20)\d\d)[-/m](?P<m>0[1-9]|1[0-2])|(?P<n>0?[1-9]|1[0-2])[-/](?P<z>(?:19|20)\d\d)"
)
_WORDS = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d_]+)")

Fields = tuple[str, str, str]  # year, month, day


class Figure(NamedTuple):
    """A number as `float` can read it, under each decimal mark; None where that mark cannot fit."""

    with_point: str | None
    with_comma: str | None
    unit: str = ""  # a currency, "%" or a measure

    def digits(self, mark: str) -> str | None:
        return self.with_point if mark == "." else self.with_comma

    @property
    def mark(self) -> str | None:
        """The decimal mark that this spelling proves, if any."""
        if self.with_point is None:
            return ","
        return "." if self.with_comma is None else None

    @property
    def ambiguous(self) -> bool:
        return self.with_point != self.with_comma and self.mark is None

    @property
    def has_measure(self) -> bool:
        return self.unit not in ("", "%") and not _CURRENCY.fullmatch(self.unit)


def parse_figure(text: str) -> Figure | None:
    """The number in a cell, or None if it holds anything else."""
    if len(text) > _LONGEST:
        return None
    if not text.isascii():
        text = text.translate(_TO_ASCII)
    parts = _PARTS.fullmatch(text)
    if parts is None:
        if _INFINITY.fullmatch(text):
            return Figure(text, text)
        zero = _ACCOUNTING_ZERO.fullmatch(text)
        return Figure("0", "0", zero[1] or zero[2]) if zero else None
    before, digits, exponent, after = parts.groups("")
    if (affixes := _sign_and_unit(before, after)) is None:
        return None
    sign, unit = affixes
    if unit == "%":  # shifting the exponent is exact, where dividing by 100 is not
        exponent = f"e{int(exponent[1:] or 0) - 2}"
    point, comma = (_plain(sign, digits, exponent, mark) for mark in ".,")
    if point and unit in ("$", "£") and "," in digits:
        comma = None  # $1,200 is never 1.2 dollars
    return Figure(point, comma, unit) if point or comma else None


def _plain(sign: str, digits: str, exponent: str, mark: str) -> str | None:
    if digits.isdecimal():
        return sign + digits + exponent
    if (match := _DIGITS[mark].fullmatch(digits)) is None:
        return None
    whole, grouping, fraction = match.groups("")
    return sign + whole.replace(grouping or ",", "") + fraction.replace(",", ".") + exponent


@lru_cache(maxsize=256)
def _sign_and_unit(before: str, after: str) -> tuple[str, str] | None:
    negative = True
    if "(" in before and ")" in after:
        before, after = before.replace("(", "", 1), after.replace(")", "", 1)
    elif "-" in before:
        before = before.replace("-", "", 1)
    elif after.strip().startswith("-") or after.endswith("-"):
        after = after.replace("-", "", 1)
    else:
        negative, before = False, before.removeprefix("+")
    sign = "-" if negative else ""
    unit = (before + after).strip()
    if not unit or _CURRENCY.fullmatch(unit) or (unit == "%" and not before.strip()):
        return sign, unit
    if not before and _MEASURE.fullmatch(after):
        return sign, unit.lower().removesuffix("s") or "s"  # 1 year, 2 years
    return None


def is_value(text: str) -> bool:
    """Whether the text is a number or a date, and so unlike a name."""
    if (figure := parse_figure(text)) is None:
        return looks_like_date(text)
    return not figure.has_measure and any(map(str.isdigit, text))


def looks_like_date(text: str) -> bool:
    """Whether the text is spelt like a date, even an impossible one such as 31/02/2024."""
    return len(text) <= 60 and _fields(_split_time(text)[0], "dmy") is not None


def date_punctuation(texts: Sequence[str]) -> str | None:
    """The sign between day and month in dates such as 01/02/2024, whose order is open."""
    spelt = (_ALL_DIGITS.match(text) for text in texts if not _YEAR_FIRST.match(text))
    return next((match[2].strip() for match in spelt if match), None)


def parse_dates(
    texts: Sequence[str], order: str, first_year: int | None
) -> tuple[list[float], int | None]:
    """Seconds since 1970 for each text, or NaN where it is no date in this order.

    Two-digit years fall in the hundred from `first_year`, which is chosen if it is None. It is
    returned too, or None if there are no such years.
    """
    moments = list(map(_split_time, texts))
    fields = {day: _fields(day, order) for day in {day for day, _ in moments}}
    years = {each[0] for each in fields.values() if each}
    has_short_years = any(len(year) <= 2 for year in years)
    first = first_year or (_first_year(years) if has_short_years else USUAL_FIRST_YEAR)
    days = {day: _days_since_1970(each, first) for day, each in fields.items()}
    return [days[day] * 86_400 + time for day, time in moments], first if has_short_years else None


def _full_year(year: str, first: int) -> int:
    return int(year) if len(year) > 2 else first + (int(year) - first) % 100


def _first_year(years: Collection[str]) -> int:
    """The start of the hundred years within which these span the shortest time."""

    def ends(first: int) -> tuple[int, int]:
        full = [_full_year(year, first) for year in years]
        return min(full), max(full)

    nearest_first = sorted(range(1890, 1991), key=lambda year: abs(year - USUAL_FIRST_YEAR))
    best = min(nearest_first, key=lambda first: ends(first)[1] - ends(first)[0])
    centred = sum(ends(best)) // 2 - 49  # leaves room on both sides for a second table's years
    return centred if best != USUAL_FIRST_YEAR and ends(centred) == ends(best) else best


def _days_since_1970(fields: Fields | None, first_year: int) -> float:
    if fields is None:
        return np.nan
    try:
        day = date(_full_year(fields[0], first_year), int(fields[1]), int(fields[2]))
    except ValueError:
        return np.nan
    return (day - date(1970, 1, 1)).days


def _split_time(text: str) -> tuple[str, float]:
    """The date part in lower case, and the seconds after its midnight."""
    text = text.lower()
    if (time := _TIME.search(text)) is None:
        return text, 0.0
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = time.groups("0")
    hour = int(hours) % 12 + 12 * (half == "pm") if half != "0" else int(hours)
    zone = (int(zone_hours) * 60 + int(zone_minutes)) * (-1 if sign == "-" else 1)
    after_midnight = (hour * 60 + int(minutes) - zone) * 60 + float(seconds)
    return text[: time.start()], after_midnight if hour <= 24 else np.nan


def _fields(text: str, order: str) -> Fields | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return match[1], match[2], match[3]
    if match := _ALL_DIGITS.fullmatch(text):
        if match[2].startswith(".") and len(text) < len("01.02.24"):
            return None  # 1.2.10 is a version or a tariff cell
        field = dict(zip(order, match.group(1, 3, 4), strict=True))
        return field["y"], field["m"], field["d"]
    if match := _YEAR_MONTH.fullmatch(text):
        return match["y"] or match["z"], match["m"] or match["n"], "1"
    return _fields_with_month_name(_WEEKDAY.sub("", text))


def _fields_with_month_name(text: str) -> Fields | None:
    tokens = _WORDS.findall(text)
    words = [word for _, word in tokens if word and word not in ("de", "of")]
    numbers = [number for number, _ in tokens if number]
    if len(words) != 1 or words[0] not in _MONTHS:
        return None
    month = _MONTHS[words[0]]
    match [len(number) for number in numbers]:
        case [4, 1 | 2]:
            return numbers[0], month, numbers[1]
        case [1 | 2, 2 | 4]:
            return numbers[1], month, numbers[0]
        case [4] if numbers[0].startswith(("19", "20")):
            return numbers[0], month, "1"
        case [2] if text == f"{words[0]}-{numbers[0]}":  # Excel's Jan-24
            return numbers[0], month, "1"
    return None
