"""Checking the shared work against plain refits."""

from dataclasses import fields, replace

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.splits import Describer, Split
from treestab.arrays import Array, Ints, portions
from treestab.commands.loo.engine import refit_without
from treestab.commands.loo.outcomes import Outcomes
from treestab.errors import Fault
from treestab.tree.rules import NONE
from treestab.work import in_parallel, report_progress

ROWS_AT_ONCE = 1 << 17
ROUNDING = 1e-9


def verify(fitted: Fitted, outcomes: Outcomes, describer: Describer, rows: Ints) -> int:
    """Raise Fault if any field of these rows differs; otherwise say how many were refitted."""
    root, target = fitted.tree.nodes.take(np.zeros(1, dtype=int)), fitted.training.cases.target
    spread = ROUNDING * np.ptp(target) + 1e-14 * np.abs(target).max()
    slack = {"held_out": spread, "max_shift": spread, "rms_shift": spread}
    slack["split_loss"] = ROUNDING * root.loss[0]

    def check(chunk: Ints) -> None:
        """`chunk` holds positions in `rows`."""
        fast, refitted = outcomes.take(rows[chunk]), refit_without(fitted, rows[chunk])
        slow = refitted.outcomes
        for name in (field.name for field in fields(Outcomes)):
            ours, theirs = getattr(fast, name), getattr(slow, name)
            if name == "rule":
                theirs_describer = replace(describer, rules=refitted.rules, orders=refitted.orders)
                ours, theirs = _splits(ours, describer), _splits(theirs, theirs_describer)
            if name == "max_relative_shift":  # it has a meaning only if the shift is not rounding
                is_real = (slow.max_shift > 1e6 * spread) & (np.maximum(ours, theirs) < 1e6)
                differs = is_real & ~np.isclose(ours, theirs, 1e-3)
            elif name in slack:
                differs = ~(np.abs(ours - theirs) <= slack[name])
            else:
                differs = ours != theirs
            if differs.any():
                first = np.argwhere(differs)[0][0]
                raise Fault(
                    f"Leaving out row {fitted.data.rows[rows[chunk][first]]} gave {name} "
                    f"{ours[first]}, but a plain refit gives {theirs[first]}."
                )

    chunks = list(portions(np.full(len(rows), len(fitted.data)), ROWS_AT_ONCE))
    for done, _ in enumerate(in_parallel(check, chunks), start=1):
        report_progress("Verifying by refits", done / len(chunks))
    return len(rows)


def _splits(rules: Ints, describer: Describer) -> Array:
    """Each rule as a Split, or None, so that the rules of two forests can be compared."""

    def described(rule: int) -> Split | None:
        return None if rule == NONE else describer.split(rule, False, 0)

    return np.asarray(np.vectorize(described, otypes=[object])(rules))
