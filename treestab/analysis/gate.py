"""The gates: every command's findings, and whether they pass."""

import hashlib
from collections.abc import Iterator

import numpy as np

from treestab.analysis.baseline import Baseline
from treestab.analysis.compare import COLUMN, FLIP, NUDGE
from treestab.analysis.fit import FitResult
from treestab.analysis.loo.result import LooResult
from treestab.analysis.perturb import PerturbResult
from treestab.analysis.refresh.result import DiffResult
from treestab.analysis.resample import ResampleResult
from treestab.analysis.result import Check, Finding, Result
from treestab.analysis.tipping.result import TippingResult
from treestab.analysis.treediff import TreeDiff
from treestab.analysis.view import TreeView
from treestab.arrays import Floats, Ints
from treestab.data.dataset import Dataset
from treestab.options.gates import JUDGED_BY, MAX_SHIFT, Gates
from treestab.tree.rules import NONE


def check(result: Result, gates: Gates) -> Check | None:
    if not gates.rules:
        return None
    findings = tuple(finding for rule in gates.rules for finding in _findings(result, rule, gates))
    if not gates.baseline:
        return Check(gates, findings)
    baseline = Baseline(gates.baseline, result, gates)
    return baseline.update(findings) if gates.update_baseline else baseline.judge(findings)


def advice(result: Result) -> tuple[Finding, ...]:
    """What is worth pointing out about the first split when no gate is set."""
    rules = [
        rule for rule in ("fragile", "flip", "unusual") if rule in JUDGED_BY.get(result.command, ())
    ]
    return tuple(finding for rule in rules for finding in _findings(result, rule, Gates()))


def _findings(result: Result, rule: str, gates: Gates) -> Iterator[Finding]:
    if isinstance(result, TreeDiff):
        return (
            _fragile(result.after, gates.levels)
            if rule == "fragile"
            else _of_diff(result, rule, gates)
        )
    assert isinstance(result, FitResult | LooResult | TippingResult | ResampleResult)
    if rule == "fragile":
        return _fragile(result.tree, gates.levels)
    if isinstance(result, LooResult):
        return _of_omissions(result, rule, gates)
    assert isinstance(result, ResampleResult)
    names = _RowNames(result)
    return (
        Finding(rule, None, names.of(row), float(result.row_shifts[row]), (row,))
        for row in _beyond(result.row_shifts, gates).tolist()
    )


def _fragile(tree: TreeView, levels: int) -> Iterator[Finding]:
    for index, verdict in tree.verdicts().items():
        if verdict != "clear" and tree.structure.nodes.depth[index] < levels:
            node = tree.node(index)
            assert node.split
            yield Finding("fragile", node.path, node.split.column, node.strength)


def _beyond(shifts: Floats, gates: Gates) -> Ints:
    """Where the shift is over the limit by more than rounding, largest first."""
    beyond = np.flatnonzero(shifts > (gates.max_shift or 0) * (1 + 1e-9))
    return beyond[np.argsort(-shifts[beyond], kind="stable")]


def _of_omissions(result: LooResult, rule: str, gates: Gates) -> Iterator[Finding]:
    outcomes, tree, names = result.outcomes, result.tree.structure, _RowNames(result)
    node = np.full(len(outcomes), NONE)
    if rule == MAX_SHIFT:
        found = _beyond(outcomes.max_shift, gates)
    else:
        depth = np.append(tree.nodes.depth, np.iinfo(np.int8).max)  # NONE is deeper than any
        for kind in {"flip": [FLIP], "nudge": [FLIP, NUDGE], "column": [COLUMN]}[rule]:
            first = outcomes.first[:, kind]
            node = np.where(depth[first] < depth[node], first, node)
        found = np.flatnonzero(depth[node] < gates.levels)
        found = found[np.lexsort([-outcomes.rms_shift[found], depth[node[found]]])]
    for omission in found.tolist():
        yield Finding(
            rule,
            None if rule == MAX_SHIFT else tree.paths[node[omission]],
            result.groups[omission] if result.groups else names.of(omission),
            float(outcomes.max_shift[omission]) if rule == MAX_SHIFT else None,
            tuple(result.positions_of(omission).tolist()),
        )


def _of_diff(result: TreeDiff, rule: str, gates: Gates) -> Iterator[Finding]:
    """A baseline accepts these for one perturbation or one refresh, not for every later one."""
    if isinstance(result, PerturbResult):
        names = _RowNames(result)
        subject = _digest(
            sorted((names.of(each.position), repr(each.new)) for each in result.changes)
        )
    else:
        assert isinstance(result, DiffResult)
        subject = (
            _digest(
                [
                    sorted(_content(data, row) for row in rows[rows != NONE].tolist())
                    for data, rows in zip((result.data, result.new), result.changes, strict=True)
                ]
            )
            if gates.baseline
            else ""
        )
        if rule == "unusual" and result.is_unusual:
            yield Finding(rule, None, subject, result.p_value)
    if rule == MAX_SHIFT:
        for rows in (result.judged, result.at):
            if rows and len(beyond := _beyond(rows.shifts, gates)):
                positions = rows.positions[beyond].tolist() if rows is result.judged else []
                yield Finding(rule, None, subject, rows.shift.max, tuple(positions))
    counted = {"flip": ["flip"], "nudge": ["flip", "nudge"]}.get(rule, [])
    for step in result.steps:
        breaches = step.column_changed if rule == "column" else step.change in counted
        if breaches and result.before.structure.nodes.depth[step.before] < gates.levels:
            yield Finding(
                rule, step.path, subject, None, tuple(result.changed_sides_at(step).tolist())
            )


class _RowNames:
    """Names that outlast reordering and insertion: the id, or else a digest of the row's cells."""

    def __init__(self, result: Result) -> None:
        self._data, self._has_id = result.data, "id" in result.options

    def of(self, row: int) -> str:
        return (self._data.label(row) if self._has_id else None) or _digest(
            _content(self._data, row)
        )


def _content(data: Dataset, row: int) -> str:
    cells = []
    for column in data.modelled():
        value = float(column.values[row])
        cell = column.levels[int(value)] if column.levels and not np.isnan(value) else value
        cells.append((column.name.casefold(), repr(cell)))
    return repr(sorted(cells))


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:12]
