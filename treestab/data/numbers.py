"""One number, as people write it: 1.234,5 or $(1,200) or 12%."""

import re
from functools import lru_cache
from typing import NamedTuple

MISSING = frozenset({"na", "n/a", "nan", "null", "."})  # in a column of numbers or dates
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


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def tidy(number: float) -> str:
    """The shortest text that reads back as this number: 3 and not 3.0."""
    return repr(number + 0.0).removesuffix(".0")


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
