"""Join the arrays that a caller gives beside `X`, such as `y`, into one table."""

from typing import Any

import numpy as np
import pandas as pd

from treestab.data.load import Joined, as_frame
from treestab.data.source.frames import spell_name
from treestab.data.spelling import clean, single_spaced
from treestab.data.table import matching_names
from treestab.errors import InputError


def join(
    data: Any, y: Any = None, weight: Any = None, exposure: Any = None, group: Any = None
) -> Any:
    """One source from a table and arrays. A part that is None or a column's name is left alone."""
    parts = {"group": group, "weight": weight, "exposure": exposure, "y": y}
    arrays = {part: given for part, given in parts.items() if np.iterable(given)}
    arrays = {part: given for part, given in arrays.items() if not isinstance(given, str)}
    if not arrays:
        return data
    if (frame := as_frame(data)) is None:
        raise InputError(f"With a file, give {' and '.join(arrays)} as the name of a column.")
    indexes = [x.index for x in (data, *arrays.values()) if isinstance(x, pd.Series | pd.DataFrame)]
    frame, roles = frame.copy(deep=False), {}
    for part, given in arrays.items():
        series = _as_series(part, given)
        if len(series) != len(frame):
            raise InputError(f"{part} has {len(series):,} values for {len(frame):,} rows of data.")
        if isinstance(given, pd.Series | pd.DataFrame) and not given.index.equals(indexes[0]):
            raise InputError(
                f"The index of {part} differs from that of the data, so their rows may not match. "
                f"Align them with .loc, or pass {part}.to_numpy() to match them by position."
            )
        name = single_spaced(series.name) if isinstance(series.name, str) else ""
        name = clean(name) or part
        while matching_names(name, [spell_name(n) for n in (*frame.columns, *frame.index.names)]):
            name += "_"
        frame[name] = series.array
        roles["target" if part == "y" else part] = name
    return Joined(frame.set_axis(indexes[0]) if indexes else frame, roles)


def _as_series(part: str, given: Any) -> pd.Series:
    if isinstance(given, pd.Series):
        return given
    if hasattr(given, "columns") or hasattr(given, "to_frame"):  # a frame, or a polars Series
        frame = as_frame(given if hasattr(given, "columns") else given.to_frame())
    elif np.ndim(given) in (1, 2):
        frame = pd.DataFrame(given.to_pandas() if hasattr(given, "to_pandas") else given)
    else:
        frame = None
    if frame is None or frame.shape[1] != 1:
        raise InputError(f"{part} must be a single column, with one value for each row.")
    return frame.iloc[:, 0]
