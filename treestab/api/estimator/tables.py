"""A caller's table as a fitted scikit-learn tree sees it."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd
lazy import narwhals as nw

from treestab.analysis.tables import Table, as_source, is_series
from treestab.data.load import Joined, Source, as_frame
from treestab.errors import InputError
from treestab.options.reading import Reading

Transform = Callable[[Any, Any], Any]  # from a step and its input, to its output


def transformed_by(step: Any, cells: Any) -> Any:
    return step.transform(cells)


@dataclass(frozen=True)
class Preprocessing:
    """Called on a table, it puts the numbers that the tree takes in place of the `inputs`.

    The table's index and its other columns stay, so that options can still name them.
    """

    steps: Sequence[Any]  # fitted transformers
    tree: Any  # the fitted tree that follows them
    inputs: Sequence[str]  # in the order in which the model takes them
    lost: str | None = None  # why the fitted tree cannot be reproduced, and what to do about it

    @property
    def fingerprint(self) -> str:
        """Steps that were fitted to other rows would have led to another tree."""
        tree = self.tree.tree_
        parts = (tree.feature, tree.threshold, tree.n_node_samples, tree.value)
        digest = hashlib.sha256(b"".join(part.astype("<f4").tobytes() for part in parts))
        return digest.hexdigest()[:16]

    def __call__(self, table: Table) -> Source:
        return self.apply(as_source(table), table)[0]

    def apply(
        self, source: Source, given: Table, transform: Transform = transformed_by
    ) -> tuple[Source, list[str]]:
        """The new table, and the names of the tree's columns in it.

        `source` is the table that the caller has `given`, with any arrays joined to it.
        """
        frame = as_frame(source)
        if frame is None and self.steps:
            raise InputError(
                "A Pipeline cannot transform a file. Read it as you did for the pipeline, and pass "
                "the frame."
            )
        if frame is None:
            return source, list(self.inputs)
        frame = self._with_inputs_named(frame)
        cells = self._for_the_first_step(frame[list(self.inputs)], given)
        numbers = self._transformed(cells, transform)
        if len(numbers) != len(frame):
            raise InputError(
                f"The pipeline's steps made {len(numbers):,} rows of {len(frame):,}. Filter the "
                "rows first, so that the steps keep them all."
            )
        others = frame.drop(columns=numbers.columns, errors="ignore")
        table = pd.concat([numbers.set_axis(frame.index), others], axis=1)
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

    def _for_the_first_step(self, inputs: pd.DataFrame, given: Any) -> Any:
        """The inputs in the caller's own kind of table, unless the model was fitted to another."""
        first = self.steps[0] if self.steps else self.tree
        is_named = hasattr(first, "feature_names_in_")
        if isinstance(given, pd.DataFrame) and not is_named:
            # scikit-learn records no names for a frame whose columns are numbered.
            numbers = {str(name): name for name in given if not isinstance(name, str)}
            if self.steps and set(self.inputs) <= set(numbers):
                return inputs.rename(columns=numbers)
        if not is_named and hasattr(first, "n_features_in_"):
            return inputs.to_numpy()
        if is_series(given) and not is_named:
            return given
        if isinstance(given, np.ndarray | list):
            return inputs if is_named else inputs.to_numpy()
        if self.steps and not isinstance(source := as_source(given), pd.DataFrame):
            table = nw.from_native(cast(Any, source), eager_only=True, pass_through=True)
            if isinstance(table, nw.DataFrame) and set(self.inputs) <= set(table.columns):
                return table.select(list(self.inputs)).to_native()
        return inputs

    def _transformed(self, cells: Any, transform: Transform) -> pd.DataFrame:
        names = list(self.inputs)
        for step in self.steps:
            try:
                cells = transform(step, cells)
            except Exception as error:  # a step is the caller's own code, and may raise anything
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
        return Preprocessing(steps, tree, list(first.feature_names_in_))
    if reading.features:
        return Preprocessing(steps, tree, reading.features)
    if (frame := as_frame(source)) is None:
        return Preprocessing(steps, tree, ()) if steps else None
    taken = {reading.target, reading.weight, reading.exposure, reading.id, group, *reading.ignore}
    free = [name for name in map(str, frame) if name not in taken]
    ends_in_response = not reading.target and len(free) != getattr(first, "n_features_in_", None)
    return Preprocessing(steps, tree, free[:-1] if ends_in_response else free)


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
    if len(cells.shape) == 1:  # on its way to a step that takes one column, such as of text
        return names[:1]
    if hasattr(cells, "columns"):
        return list(map(str, getattr(cells, "column_names", cells.columns)))
    try:
        return list(step.get_feature_names_out(getattr(step, "feature_names_in_", names)))
    except AttributeError, ValueError:  # the step, or a part of it, does not name its columns
        return _array_names(cells.shape[1])


def _array_names(count: int) -> list[str]:
    return [f"x{position}" for position in range(count)]
