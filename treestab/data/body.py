"""Parse the rows below a header. pandas reads plain numbers; all else is kept as text."""

import io
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from treestab.data.dataset import Column
from treestab.data.frames import numeric_column
from treestab.data.numbers import EXACT_WHOLE_NUMBERS, MISSING, is_missing
from treestab.data.scan import has_zero_padded_field
from treestab.data.table import Cells
from treestab.data.text import Text

_NO_MARK = "\x01"  # as a decimal mark, it leaves all but whole numbers as text
_MISSING_SPELLINGS = [
    "".join(letters)
    for word in MISSING
    for letters in product(*({letter, letter.upper()} for letter in word))
]
_SAFE_DIGITS = 15  # a double holds apart any numbers of this many digits


@dataclass(frozen=True)
class Body:
    """UTF-8 text whose rows start at byte `start`."""

    data: bytes
    start: int
    separator: str
    # A file with the same rows below one header line: pandas reads a path on several cores.
    path: Path | None = None

    def parse(self, width: int, mark: str | None, as_text: Collection[int]) -> list[Cells]:
        """The columns, with numbers parsed under `mark`. Raises pandas' ParserError if ragged."""
        frame = self._read(width, mark, as_text)
        if frame.shape[1] != width:
            raise pd.errors.ParserError("The first row is not as wide as the header.")
        numbers = {
            at: numeric_column(frame[at].to_numpy(dtype=float))
            for at in range(width)
            if at not in as_text and frame[at].dtype.kind in "iuf"
        }
        for at in self._doubtful(numbers):
            del numbers[at]
        # Asking for text doubles pandas' time, so it is asked only where it did not give it.
        intact = {at for at in as_text if isinstance(frame[at].dtype, pd.StringDtype)}
        if again := [at for at in range(width) if at not in numbers and at not in intact]:
            frame[again] = self._read(width, mark, again, only=again)
        return [numbers[at] if at in numbers else Text.of(frame[at]) for at in range(width)]

    def _doubtful(self, numbers: dict[int, Column]) -> list[int]:
        """The columns of whole numbers that may have lost leading zeros or last digits."""
        whole = [at for at, column in numbers.items() if _is_whole(column)]
        if whole and has_zero_padded_field(self.data, self.separator):
            return whole
        return [at for at in whole if (np.abs(numbers[at].values) >= EXACT_WHOLE_NUMBERS).any()]

    def _has_padding(self) -> bool:
        """Whether spaces could change how a line splits. Skipping them slows pandas down."""
        return self.separator == " " or (b'"' in self.data and b" " in self.data)

    def _read(
        self, width: int, mark: str | None, as_text: Collection[int], only: list[int] | None = None
    ) -> pd.DataFrame:
        missing: dict[Any, list[str]] = {
            at: [""] if at in as_text else ["", *_MISSING_SPELLINGS] for at in range(width)
        }
        stream = io.BytesIO(self.data)
        stream.seek(self.start)
        with warnings.catch_warnings():
            # A column of mixed types is read again as text.
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            return pd.read_csv(
                self.path or stream,
                skiprows=1 if self.path else 0,
                header=None,
                sep=self.separator,
                decimal=mark if mark and mark != self.separator else _NO_MARK,
                skipinitialspace=self._has_padding(),
                compression=None,
                usecols=only,
                dtype="str" if only else None,
                keep_default_na=False,
                na_values=missing,
            )


def is_plain(sample: Sequence[str], mark: str | None) -> bool:
    """Whether a column's first cells are numbers that pandas can read with nothing lost."""
    point = re.escape(mark or _NO_MARK)
    plain = re.compile(rf"(?!0\d+$)[-+]?(?:\d+{point}?\d*|{point}\d+)(?:[eE][-+]?\d+)?")
    numbers = {cell for cell in sample if cell and not is_missing(cell)}
    if not all(map(plain.fullmatch, numbers)):
        return False
    if max(map(len, numbers), default=0) <= _SAFE_DIGITS:
        return True
    return len({float(cell.replace(",", ".")) for cell in numbers}) == len(numbers)


def _is_whole(column: Column) -> bool:
    first_then_all = (column.values[:100], column.values)
    return not any((np.floor(values) < values).any() for values in first_then_all)
