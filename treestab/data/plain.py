"""Parse a whole column of plain numbers at once, which is far quicker than `parse_figure`."""

from contextlib import suppress
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from treestab.arrays import Floats
from treestab.data.spelling import MISSING

_GAPS = pa.array(["", *MISSING])
# A decimal mark that cannot be a thousands separator, as the one in 1.234 can.
_SURE_MARK = r"^[-+]?(0\d*|\d{4,})?[.,]|[.,](\d{0,2}|\d{4,})([eE]|$)"


def parse_plain(text: pa.ChunkedArray) -> tuple[Floats, str, bool] | None:
    """The numbers, their decimal mark if they have one, and whether some cell proves it.

    It is None if any cell is more than a number or a gap, or if these are codes such as 00501.
    """
    for mark, is_tidy in product(".,", (True, False)):
        with suppress(pa.ArrowInvalid):
            _numbers(text[:100], mark, is_tidy)  # since each cell that fails is slow
            values, tidy = _numbers(text, mark, is_tidy)
            break
    else:
        return None
    is_sure = _any(pc.match_substring_regex(tidy[:100], _SURE_MARK))
    has_mark = is_sure or _any(pc.match_substring(tidy, mark))
    is_sure = is_sure or (has_mark and _any(pc.match_substring_regex(tidy, _SURE_MARK)))
    if np.isnan(values).all() or (not is_sure and _has_leading_zero(tidy)):
        return None
    return values, mark if has_mark else "", is_sure


def _numbers(text: pa.ChunkedArray, mark: str, is_tidy: bool) -> tuple[Floats, pa.ChunkedArray]:
    """The numbers, and their text without spaces or words such as NA."""
    if not is_tidy:
        text = pc.ascii_trim_whitespace(text)
        text = pc.if_else(pc.is_in(text, _GAPS), None, text)
    has_commas = mark == "," and not _any(pc.match_substring(text, "."))
    with_points = pc.replace_substring(text, ",", ".") if has_commas else text
    return np.asarray(with_points.cast(pa.float64())) + 0.0, text


def _has_leading_zero(text: pa.ChunkedArray) -> bool:
    return _any(pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1)))


def _any(flags: pa.ChunkedArray) -> bool:
    return bool(pc.any(flags).as_py())
