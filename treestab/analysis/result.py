"""What every result carries."""

import reprlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import orjson
lazy import pandas as pd

from treestab.analysis.leaks import Leak, likely_leaks
from treestab.analysis.tables import Steps, Table, as_source
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.data.dataset import Dataset, Records
from treestab.data.second import load_records
from treestab.errors import CheckFailed
from treestab.options.gates import Gates
from treestab.options.model import Model
from treestab.options.reading import Reading
from treestab.options.spelling import errors_in_python
from treestab.tree.losses import loss_for, needs_of
from treestab.tree.losses.base import Words
from treestab.work import threads
lazy from treestab.render.formats import render, to_frame

ROUNDING = 1e-12  # of the largest response: a shift this small is no shift
# Stands for None where the call's own options decide, as they do for `check`. A type checker then
# still knows the other type's attributes, and does not make callers rule out None.
type NoneUnlessAsked = Any


@dataclass(frozen=True)
class Variable:
    """Stands in a replay for what has no literal, such as an array or a model."""

    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Finding:
    """One breach of one gate."""

    rule: str
    node: str | None = None
    subject: str = ""  # a row's id or fingerprint, a group, a column: what a baseline knows it by
    size: float | None = None  # a shift, a strength or a p-value
    positions: tuple[int, ...] = field(default=(), compare=False)  # of the rows behind it
    is_relative: bool = False  # the shift is a share of the prediction, and may be infinite

    def __repr__(self) -> str:
        parts = [self.rule + (f" at {self.node}" if self.node else "")]
        parts += [repr(self.subject)] if self.subject else []
        parts += [f"size {self.size:.3g}"] if self.size is not None else []
        parts += [f"positions {reprlib.repr(list(self.positions))}"] if self.positions else []
        return f"<Finding: {', '.join(parts)}>"


@dataclass(frozen=True)
class Check:
    """The outcome of the gates. It is true if they passed."""

    gates: Gates
    breaches: tuple[Finding, ...]
    accepted: int = 0  # findings that the baseline knows
    gone: tuple[Finding, ...] = ()  # in the baseline, and no longer found
    headline: str = ""
    explain: Callable[[], str] = field(default=str, compare=False)  # the findings, in words

    @property
    def passed(self) -> bool:
        return not self.breaches

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<{self.headline.removesuffix('.')}>"

    def raise_if_failed(self) -> None:
        """Fail a test, with the findings in words and a call that replays the first."""
        __tracebackhide__ = True  # so that pytest shows the caller's line
        if not self.passed:
            raise CheckFailed(self.explain())


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """What a command found. Printing it shows what the command line would."""

    command: ClassVar[str]

    data: Dataset
    model: Model
    options: Mapping[str, Any] = field(default_factory=dict)  # for reading and the model, as given
    reading: Reading = field(default_factory=Reading)
    preprocess: Steps | None = None  # what `like=` does to a table first
    class_order: tuple[str, ...] = ()  # as the `like=` model's predict_proba has its classes
    notices: tuple[str, ...] = ()  # about the run; those about the file are in `data.origin`
    # For a replay in Python: `options` as the caller wrote them, and any `y`.
    given: Mapping[str, Any] = field(default_factory=dict)
    # For a replay in a shell: of the options that a command is to have, those that must be typed.
    options_to_type: Callable[[str, dict[str, Any]], dict[str, Any]] | None = None
    check: Check | NoneUnlessAsked = None  # None when no gate is set

    def __init_subclass__(cls) -> None:
        # `dataclass` would otherwise give each subclass a repr that lists its arrays.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def __repr__(self) -> str:
        return self.to_text().rstrip()

    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return dict(orjson.loads(self._as("json")))

    def to_frame(self) -> pd.DataFrame:
        """What `--format csv` prints, with text as it was read. A frame's rows keep their index."""
        return to_frame(self)

    def to_text(self, *, full: bool = False) -> str:
        """What the terminal shows. `full` leaves nothing out to keep it short."""
        return self._as("text", full)

    def to_markdown(self, *, full: bool = False) -> str:
        """What `--format markdown` prints."""
        return self._as("markdown", full)

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        return self._as("html")

    def _repr_html_(self) -> str:
        return self._as("notebook")

    def _as(self, form: str, full: bool = False) -> str:
        return b"".join(render(self, form, full=full)).decode()

    def read_rows(self, source: Table) -> Records:
        """New rows, read and preprocessed as the data was, ready to be sent down the tree."""
        with errors_in_python(source), threads(None):
            table = as_source(source, self.preprocess)
            return load_records(table, self.data, self.reading, needs_of(self.model), aligned=True)

    @property
    def has_id(self) -> bool:
        """Whether the labels of the rows are ids, which name them uniquely."""
        return self.reading.id is not None

    @cached_property
    def leaks(self) -> tuple[Leak, ...]:
        """The predictors that all but determine the response."""
        return likely_leaks(self.data)

    @property
    def words(self) -> Words:
        """What the output calls this result's loss and its parts."""
        return loss_for(self.model).words

    @property
    def second_table(self) -> Records | None:
        """The other table that the command read, if any."""
        return None

    @property
    def tree_file(self) -> str | None:
        """The name of the saved tree that the command read, if any."""
        return None

    @property
    def judged_tree(self) -> TreeView:
        """The tree whose splits the gates look at: of two, the later one."""
        tree: TreeView = self.tree  # type: ignore[attr-defined]  # results with two override this
        return tree

    def findings(self, rule: str, gates: Gates) -> Iterable[Finding]:
        """The breaches of one of the command's own rules. `gates.splits` judges single splits."""
        raise NotImplementedError(f"`{self.command}` has no rule {rule!r}.")

    def subject_of_change(self) -> str | None:
        """What a baseline knows the run's perturbation or refresh by, if it has one."""
        return None

    def beyond_max_shift(self, shifts: Floats, gates: Gates) -> Ints:
        """Where a shift is over the limit by more than rounding, largest first.

        Under a relative limit, `shifts` must be relative too.
        """
        unit = 1 if gates.shift_is_relative else float(np.abs(self.data.response.values).max())
        limit = gates.shift_limit or ROUNDING * unit
        beyond = np.flatnonzero(shifts > limit * (1 + 1e-9))
        return beyond[np.argsort(-shifts[beyond], kind="stable")]
