"""Dates in the usual spellings. The order of day and month is judged by the whole column."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd

from treestab.arrays import Floats
from treestab.errors import InputError

ORDERS = ("dmy", "mdy", "ymd")
FIRST_SHORT_YEAR = 1940  # two-digit years fall in the hundred years from here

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
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d|$)")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.]|年)(\d\d?)(?:[-/.]|月)(\d\d?)日?")
_ALL_DIGITS = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2(\d\d|\d{4})")
_YEAR_MONTH = re.compile(
    r"(?P<y>(?:19|20)\d\d)[-/m](?P<m>0[1-9]|1[0-2])|(?P<n>0?[1-9]|1[0-2])[-/](?P<z>(?:19|20)\d\d)"
)
_WORDS = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d_]+)")
_FULL_YEAR = re.compile(r"\d{4}")
_LONGEST = 60
_EPOCH = date(1970, 1, 1).toordinal()

Fields = tuple[str, str, str]  # year, month, day


def looks_like_date(text: str) -> bool:
    """Whether the text is spelt like a date, even an impossible one such as 31/02/2024."""
    return len(text) <= _LONGEST and _fields(_split_time(text)[0], "dmy") is not None


def has_short_year(text: str) -> bool:
    return not _FULL_YEAR.search(_split_time(text)[0])


def likely_orders(texts: Sequence[str]) -> tuple[str, ...]:
    """The orders in which people write dates with this punctuation."""
    spelt = (_ALL_DIGITS.match(text) for text in texts if not _YEAR_FIRST.match(text))
    match = next(filter(None, spelt), None)
    if match is None:
        return ("dmy",)  # no date depends on the order
    return ORDERS if match[2] == "-" else ORDERS[:2]


def is_dotted(text: str) -> bool:
    """Whether it is spelt like 01.02.2024, which is day-first wherever it is customary."""
    match = _ALL_DIGITS.match(text)
    return match is not None and match[2].startswith(".")


def order_of(date_format: str) -> str | None:
    order = "".join(re.findall(r"%-?([dmy])", date_format.replace("%Y", "%y")))
    return order if order in ORDERS else None


def in_order(texts: Sequence[str], order: str) -> Floats:
    """Seconds since 1970 for each text, or NaN where it is no date in this order."""
    if all(map(_ISO.match, texts)):
        return in_format(texts, "ISO8601")
    return np.array([_seconds(text, order) for text in texts], dtype=float)


def in_format(texts: Sequence[str], date_format: str) -> Floats:
    """Seconds since 1970 for each text, or NaN where it does not fit this strptime format."""
    try:
        moments = pd.to_datetime(pd.Series(texts), format=date_format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(
            f"--date-format {date_format!r} is not a format: {error}. Try '%d/%m/%Y'."
        ) from error
    return to_seconds(moments)


def to_seconds(moments: pd.Series) -> Floats:
    """Seconds since 1970 for a Series of datetimes; in UTC where they have a time zone."""
    naive = moments if moments.dt.tz is None else moments.dt.tz_convert(None)
    since_epoch = naive.to_numpy().astype("datetime64[us]") - np.datetime64(0, "us")
    return np.asarray(since_epoch / np.timedelta64(1, "s"))


def _seconds(text: str, order: str) -> float:
    day, time = _split_time(text)
    return _days(day, order) * 86_400 + time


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


@lru_cache(maxsize=2**16)
def _days(text: str, order: str) -> float:
    if (fields := _fields(text, order)) is None:
        return np.nan
    year, month, day = map(int, fields)
    if len(fields[0]) <= 2:
        year = FIRST_SHORT_YEAR + (year - FIRST_SHORT_YEAR) % 100
    try:
        return date(year, month, day).toordinal() - _EPOCH
    except ValueError:
        return np.nan


def _fields(text: str, order: str) -> Fields | None:
    if match := _YEAR_FIRST.fullmatch(text):
        return match[1], match[2], match[3]
    if match := _ALL_DIGITS.fullmatch(text):
        if is_dotted(text) and len(text) < len("01.02.24"):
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
