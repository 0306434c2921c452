"""Turn a table's cells into numbers, dates or ordered levels, or name the cell that is not one."""

from collections import Counter
from dataclasses import dataclass, field, replace
from decimal import Decimal

import numpy as np

from treestab.arrays import Floats
from treestab.data import dates
from treestab.data.dataset import Column, Origin
from treestab.data.levels import as_text, respell
from treestab.data.table import Table, is_empty
from treestab.data.text import Text, quote
from treestab.options.reading import Reading

_INFINITE = "the value is infinite, or too large to hold. Correct it, or leave the cell empty."


@dataclass(frozen=True)
class Converter:
    """Converts the columns of one table, and gathers notices on the way."""

    table: Table
    reading: Reading
    first: Origin | None = None  # an earlier file, whose spellings settle doubts in this one
    notices: list[str] = field(default_factory=list)
    date_orders: dict[str, str] = field(default_factory=dict)

    @property
    def marks(self) -> frozenset[str]:
        """The decimal marks that speak for a column that proves none itself."""
        if self.reading.decimal:
            return frozenset(self.reading.decimal)
        inherited = self.first.decimal if self.first else None
        implied = "." if self.table.separator == "," else ""
        return self.table.marks or frozenset(implied + (inherited or ""))

    def numbers(self, name: str, mend: str = "") -> Column:
        cells = self.table.columns[name]
        if isinstance(cells, Column) and cells.kind == "numeric":
            values = cells.values
        else:
            values = self._parse_numbers(name, as_text(cells), mend)
        self.table.refuse(name, np.isinf(values), _INFINITE)
        return Column(name, "numeric", values)

    def dates(self, name: str) -> Column:
        cells = self.table.columns[name]
        if isinstance(cells, Column) and (cells.kind == "date" or is_empty(cells)):
            return Column(name, "date", cells.values)
        text = as_text(cells)
        text = text.rename(np.where(text.filled, np.array(text.levels, dtype=object), ""))
        return Column(name, "date", text.spread(self._parse_dates(name, text)))

    def ordered(self, name: str, levels: tuple[str, ...]) -> Column:
        text = respell(as_text(self.table.columns[name]), levels, ignore_case=True)
        unknown = np.array([level not in levels for level in text.levels], dtype=bool)
        problem = f"is not among the ordered levels {quote(','.join(levels))}. "
        mend = "Add it to --ordered, or pass it to --na if it means missing."
        self.table.refuse_levels(name, text, unknown, problem + mend)
        return replace(text.as_categories(name).recode(levels), kind="ordered")

    def _parse_numbers(self, name: str, text: Text, mend: str) -> Floats:
        strays = text.filled & ~text.numeric
        if self.table.lines is not None and strays.any() and text.first_of(strays) == 0:
            mend += " If this is a row of units or a second header, delete it."
        self.table.refuse_levels(
            name,
            text,
            strays,
            f"is not a number. Correct it, or pass it to --na if it means missing.{mend}",
        )
        mark = self._decimal_mark(name, text)
        numbers = text.numbers(mark)
        self.table.refuse_levels(
            name,
            text,
            text.numeric & np.isnan(numbers),
            f"does not fit the decimal mark {mark!r}. Correct it, or change --decimal.",
        )
        self._check_units(name, text, numbers)
        self._check_precision(name, text, numbers, mark)
        return text.spread(numbers)

    def _decimal_mark(self, name: str, text: Text) -> str:
        if self.reading.decimal:
            return self.reading.decimal
        proven = Counter(mark for figure in text.figures.values() if (mark := figure.mark))
        doubtful = np.zeros(len(text.levels), dtype=bool)
        doubtful[[code for code, figure in text.figures.items() if figure.ambiguous]] = True
        # Where the table has both marks, one slip must not multiply a column by a thousand.
        if proven.total() > doubtful.sum():
            return "," if proven[","] > proven["."] else "."
        if len(self.marks) == 1:
            return next(iter(self.marks))
        if doubtful.any():
            example = text.cell(text.first_of(doubtful))
            # With no sign of decimal commas anywhere, a point is a point.
            if self.marks or self.table.separator == ";" or "," in example:
                problem = "could have a decimal mark or a thousands separator. "
                mend = "Name the decimal mark with --decimal . or --decimal ,"
                self.table.refuse_levels(name, text, doubtful, problem + mend)
            self.notices.append(
                f"Read {quote(example)} in {quote(name)} with a decimal point; see --decimal."
            )
        return "."

    def _check_units(self, name: str, text: Text, numbers: Floats) -> None:
        """A column has one unit. A bare number may go with a currency, but not with a %."""
        units = {code: figure.unit for code, figure in text.figures.items()}
        written = Counter(filter(None, units.values()))
        if not written:
            return
        usual = written.most_common(1)[0][0]
        odd = np.zeros(len(text.levels), dtype=bool)
        for code, unit in units.items():
            may_be_bare = usual != "%" or text.levels[code] in text.stored_numbers
            odd[code] = unit != usual and numbers[code] != 0 and bool(unit or not may_be_bare)
        if 2 * odd.sum() > len(units):
            odd = text.numeric & ~odd
        problem = "is not in the same unit as the rest. Write the whole column in one unit."
        self.table.refuse_levels(name, text, odd, problem)

    def _check_precision(self, name: str, text: Text, numbers: Floats, mark: str) -> None:
        if len(np.unique(numbers[text.numeric])) == len(text.figures):
            return
        first_with: dict[float, int] = {}
        for code, figure in text.figures.items():
            other = first_with.setdefault(numbers[code], code)
            pair = (figure.digits(mark), text.figures[other].digits(mark))
            if other != code and len({Decimal(digits or "") for digits in pair}) > 1:
                self.notices.append(
                    f"In {quote(name)}, {quote(text.levels[other])} and {quote(text.levels[code])} "
                    "differ beyond the precision of a double, and count as equal."
                )
                return

    def _parse_dates(self, name: str, text: Text) -> Floats:
        date_format = self.reading.date_format
        if date_format and not np.isnan(seconds := dates.in_format(text.levels, date_format)).any():
            return seconds
        given = dates.order_of(date_format or "")
        orders = (given,) if given else dates.likely_orders(text.levels)
        readings = {order: dates.in_order(text.levels, order) for order in orders}
        misfits = {order: np.isnan(seconds) for order, seconds in readings.items()}
        fitting = [order for order in orders if not misfits[order].any()]
        if not fitting:
            self.table.refuse_levels(
                name,
                text,
                min(misfits.values(), key=np.count_nonzero),
                "is not a date like the others. Correct it, pass it to --na if it means missing, "
                "or give the spelling with --date-format.",
            )
        order = self._settle_order(name, text, {order: readings[order] for order in fitting})
        if text.levels and dates.has_short_year(text.levels[0]):
            years = f"{dates.FIRST_SHORT_YEAR} to {dates.FIRST_SHORT_YEAR + 99}"
            self.notices.append(f"Read the two-digit years in {quote(name)} as {years}.")
        return readings[order]

    def _settle_order(self, name: str, text: Text, readings: dict[str, Floats]) -> str:
        order, *others = readings
        if len(dates.likely_orders(text.levels)) > 1 and not others:
            self.date_orders[name.casefold()] = order
        doubtful = np.any([readings[other] != readings[order] for other in others], axis=0)
        if not doubtful.any():
            return order
        inherited = self.first.date_orders.get(name.casefold()) if self.first else None
        if inherited in readings:
            return inherited
        if not dates.is_dotted(text.cell(text.first_of(doubtful))):
            self.table.refuse_levels(
                name,
                text,
                doubtful,
                "is ambiguous: every date in the column fits both day-first and month-first "
                "(or year-first). Say which with --date-format '%d/%m/%Y' or '%m/%d/%Y'.",
            )
        return order
