"""What every result carries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from treestab.data.dataset import Dataset
from treestab.options.gates import Gates
from treestab.options.model import Model


@dataclass(frozen=True)
class Finding:
    """One breach of one gate."""

    rule: str
    node: str | None = None
    subject: str = ""  # a row's id or fingerprint, a group, a column: what a baseline knows it by
    size: float | None = None  # a shift, a strength or a p-value
    positions: tuple[int, ...] = field(default=(), compare=False)  # of the rows behind it


@dataclass(frozen=True)
class Check:
    """The outcome of the gates."""

    gates: Gates
    breaches: tuple[Finding, ...]
    accepted: int = 0  # findings that the baseline knows
    gone: tuple[Finding, ...] = ()  # in the baseline, and no longer found

    @property
    def passed(self) -> bool:
        return not self.breaches


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    command: ClassVar[str]

    data: Dataset
    model: Model
    options: Mapping[str, Any] = field(default_factory=dict)  # for reading and the model, as given
    notices: tuple[str, ...] = ()  # about the run; those about the file are in `data.origin`
    near_settings: bool = False  # a settings file is about, which a replay must not pick up
    check: Check | None = None  # None when no gate is set
