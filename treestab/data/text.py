"""A column of text whose type is still open. Rules run once per distinct text, not per row."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from treestab.arrays import Bools, Floats, Ints
from treestab.data.dataset import Column
from treestab.data.numbers import Figure, is_missing, parse_figure

_INVISIBLE = dict.fromkeys(map(ord, "\0\x1a\u200b\u200e\u200f\ufeff"), "")
_ODD_SPACES = dict.fromkeys(map(ord, "\xa0\u2009\u202f"), " ")
_REPLACEMENTS = _INVISIBLE | _ODD_SPACES
_LEADING_ZERO = re.compile(r"0\d+")
_SAMPLE = 500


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


@dataclass(frozen=True, eq=False)
class Text:
    """`codes` are positions in `levels`, or -1 for an empty cell. Every level is in use."""

    codes: Ints
    levels: Sequence[str]
    # Levels that the source stored as numbers, to which no decimal mark applies.
    stored_numbers: frozenset[str] = field(default_factory=frozenset)

    @classmethod
    def of(cls, cells: pd.Series, stored_numbers: frozenset[str] = frozenset()) -> "Text":
        """Cleaned text, from a Series of strings."""
        codes, distinct = pd.factorize(cells)
        text = cls(codes, distinct.to_numpy(dtype=object).tolist(), stored_numbers)
        joined = "".join(text.levels)
        if joined.isascii() and joined.isprintable() and " " not in joined and all(text.levels):
            return text
        text = text.rename(map(clean, text.levels))
        merged = text.rename(map(single_spaced, text.levels))
        return merged if len(merged.levels) < len(text.levels) else text

    def rename(self, names: Iterable[str]) -> "Text":
        """Give each level a new name. Equal names merge, and an empty one is missing."""
        position = {"": -1}
        recoded = [position.setdefault(name, len(position) - 1) for name in names]
        return Text(np.array([*recoded, -1])[self.codes], list(position)[1:], self.stored_numbers)

    def take(self, positions: Ints) -> "Text":
        taken = Text(self.codes[positions], self.levels, self.stored_numbers)
        if taken.counts.all():
            return taken
        in_use = zip(self.levels, taken.counts, strict=True)
        return taken.rename(level if count else "" for level, count in in_use)

    def cell(self, position: int) -> str:
        code = self.codes[position]
        return self.levels[code] if code >= 0 else ""

    def first_of(self, levels: Bools) -> int:
        """The position of the first cell that holds one of these levels."""
        return int(np.append(levels, False)[self.codes].argmax())

    def spread(self, per_level: Sequence[float] | Floats) -> Floats:
        """One value per row from one per level, with NaN for empty cells."""
        return np.append(per_level, np.nan)[self.codes]

    def as_categories(self, name: str) -> Column:
        values = self.spread(np.arange(len(self.levels), dtype=float))
        return Column(name, "categorical", values, tuple(self.levels))

    def could_hold(self, test: Callable[[str], object]) -> bool:
        """Whether any of a sample of the levels passes, which spares testing a million names."""
        return any(map(test, self.levels[:: len(self.levels) // _SAMPLE + 1]))

    def is_mostly(self, levels: Bools) -> bool:
        """Whether these levels outnumber the other filled ones, by rows or by distinct texts."""
        if not levels.any():
            return False
        others = self.filled & ~levels
        by_rows = self.counts[levels].sum() > self.counts[others].sum()
        return bool(by_rows or levels.sum() > others.sum())

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @cached_property
    def filled(self) -> Bools:
        """Per level: it is not a word for a missing number."""
        return np.array([not is_missing(level) for level in self.levels], dtype=bool)

    @cached_property
    def figures(self) -> Mapping[int, Figure]:
        """The levels that are numbers, by position."""
        if not self.could_hold(parse_figure):
            return {}
        figures = {
            code: figure
            for code, level in enumerate(self.levels)
            if (figure := Figure(level, level) if level in self.stored_numbers else None)
            or (figure := parse_figure(level))
        }
        measured = {code: f.unit for code, f in figures.items() if f.unit and f.has_measure}
        if len(set(measured.values())) == 1 and 2 * len(measured) > max(len(figures), 2):
            return figures
        # "1 Low, 2 High" are names, and a lone "3 ish" is a slip.
        return {code: figure for code, figure in figures.items() if code not in measured}

    @cached_property
    def numeric(self) -> Bools:
        """Per level: it is a number."""
        numeric = np.zeros(len(self.levels), dtype=bool)
        numeric[list(self.figures)] = True
        return numeric

    @cached_property
    def marks(self) -> frozenset[str]:
        """The decimal marks that a mostly numeric column proves."""
        if not self.is_mostly(self.numeric):
            return frozenset()
        return frozenset(mark for figure in self.figures.values() if (mark := figure.mark))

    @cached_property
    def has_leading_zeros(self) -> bool:
        """Whether these are codes such as 00501. Padded amounts such as 0012.5 are not."""
        return not self.marks and any(_LEADING_ZERO.fullmatch(self.levels[c]) for c in self.figures)

    def numbers(self, mark: str) -> Floats:
        """Per level: its number under this decimal mark, or NaN."""
        numbers = np.full(len(self.levels), np.nan)
        numbers[list(self.figures)] = [
            float(figure.digits(mark) or "nan") + 0.0 for figure in self.figures.values()
        ]
        return numbers
