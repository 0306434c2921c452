"""A caller's table as a fitted scikit-learn tree sees it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from treestab.data.load import Joined, Source, as_frame
from treestab.errors import InputError
from treestab.options.reading import Reading


@dataclass(frozen=True)
class Preprocessing:
    """Called on a table, it puts the numbers that the tree takes in place of the `inputs`.

    The table's index and its other columns stay, so that options can still name them.
    """

    steps: Sequence[Any]  # fitted transformers
    inputs: Sequence[str]  # in the order in which the model takes them
    by_name: bool  # whether the model was fitted to named columns

    def __call__(self, source: Source) -> Source:
        return self.apply(source)[0]

    def apply(self, source: Source) -> tuple[Source, list[str]]:
        """The new table, and the names of the tree's columns in it."""
        frame = as_frame(source)
        if frame is None and self.steps:
            raise InputError(
                "A Pipeline cannot transform a file. Read it as you did for the pipeline, and pass "
                "the frame."
            )
        if frame is None:
            return source, list(self.inputs)
        frame = self._with_inputs_named(frame)
        numbers = self._transformed(frame[list(self.inputs)]).set_axis(frame.index)
        others = frame.drop(columns=numbers.columns, errors="ignore")
        table = pd.concat([numbers, others], axis=1)
        if isinstance(source, pd.DataFrame):  # so that its index is still checked against y's
            return table, list(numbers.columns)
        joined = source if isinstance(source, Joined) else Joined(table, {})
        return replace(joined, frame=table), list(numbers.columns)

    def _with_inputs_named(self, frame: pd.DataFrame) -> pd.DataFrame:
        """An array's columns are taken by position, as scikit-learn takes them."""
        frame = frame.rename(columns=str)
        unnamed = _array_names(len(self.inputs) + 1)
        if set(unnamed) & set(frame) == set(unnamed[:-1]) and not set(self.inputs) & set(frame):
            frame = frame.rename(columns=dict(zip(unnamed, self.inputs, strict=False)))
        if absent := [name for name in self.inputs if name not in frame]:
            raise InputError(
                f"The estimator was fitted to the column {absent[0]!r}, which this table lacks."
            )
        return frame

    def _transformed(self, frame: pd.DataFrame) -> pd.DataFrame:
        cells, names = frame if self.by_name else frame.to_numpy(), list(self.inputs)
        for step in self.steps:
            try:
                cells = step.transform(cells)
            except (ValueError, TypeError) as error:
                raise InputError(
                    f"The pipeline's {type(step).__name__} cannot transform this table: {error}"
                ) from error
            names = _names_out(step, names, cells)
        numbers = as_frame(cells)
        assert numbers is not None
        try:
            return numbers.astype(float).set_axis(names, axis=1)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"The estimator takes numbers, but this table has other values: {error}. Pass the "
                "table that it was fitted to, or like= the whole Pipeline."
            ) from error


def preprocessing_of(
    steps: Sequence[Any], tree: Any, source: Source, reading: Reading, group: str | None
) -> Preprocessing | None:
    """None for a file whose columns the tree has no names for: it is read as any other."""
    first = steps[0] if steps else tree
    if hasattr(first, "feature_names_in_"):
        return Preprocessing(steps, list(first.feature_names_in_), by_name=True)
    if reading.features:
        return Preprocessing(steps, reading.features, by_name=False)
    if (frame := as_frame(source)) is None:
        return Preprocessing(steps, (), by_name=False) if steps else None
    taken = {reading.target, reading.weight, reading.exposure, reading.id, group, *reading.ignore}
    free = [name for name in map(str, frame) if name not in taken]
    ends_in_response = not reading.target and len(free) != getattr(first, "n_features_in_", None)
    return Preprocessing(steps, free[:-1] if ends_in_response else free, by_name=False)


def refuse_shared_roles(
    source: Source, reading: Reading, inputs: Sequence[str], columns: Sequence[str]
) -> None:
    """`source` has been transformed, which made the tree's `columns` from the `inputs`."""
    frame = as_frame(source)
    if frame is not None and not reading.target and frame.columns[-1] in {*inputs, *columns}:
        raise InputError(
            "The response is missing: the estimator takes the table's last column as a predictor. "
            "Pass y, or name the response with --target."
        )
    for role in ("weight", "exposure"):
        if (name := getattr(reading, role)) in columns:
            raise InputError(
                f"The estimator takes {name!r} as a predictor. To use it for --{role} as well, "
                "pass its values in place of its name."
            )


def _names_out(step: Any, names: list[str], cells: Any) -> list[str]:
    if hasattr(cells, "columns"):
        return list(map(str, cells.columns))
    try:
        return list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
    except (AttributeError, ValueError):  # the step, or a part of it, does not name its columns
        return _array_names(cells.shape[1])


def _array_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]
