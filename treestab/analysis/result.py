"""What every result carries."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.data.dataset import Dataset, Records
from treestab.options.gates import Gates
from treestab.options.model import Model
from treestab.tree.losses import loss_for
from treestab.tree.losses.base import Words

ROUNDING = 1e-12  # of the largest response: a shift this small is no shift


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

    @property
    def words(self) -> Words:
        """What the output calls this result's loss and its parts."""
        return loss_for(self.model).words

    @property
    def second_table(self) -> Records | None:
        """The other table that the command read, if any."""
        return None

    @property
    def judged_tree(self) -> TreeView:
        """The tree whose splits the gates look at: of two, the later one."""
        tree: TreeView = vars(self)["tree"]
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
