"""The gates: every command's findings, and whether they pass."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from treestab.analysis import subjects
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
from treestab.options.gates import JUDGED_BY, MAX_SHIFT, Gates

ADVISED = ("fragile", "flip", "unusual")
ROUNDING = 1e-12


def check(result: Result, gates: Gates) -> Check | None:
    if not gates.rules:
        return None
    findings = _all_findings(result, gates)
    if not gates.baseline:
        return Check(gates, findings)
    baseline, named = Baseline(gates.baseline, result, gates), _with_subjects(result, findings)
    return baseline.update(named) if gates.update_baseline else baseline.judge(named)


def advice(result: Result) -> tuple[Finding, ...]:
    """What is worth pointing out about the first split when no gate is set."""
    rules = tuple(rule for rule in ADVISED if rule in JUDGED_BY.get(result.command, ()))
    return _all_findings(result, Gates(rules))


def judged_tree(result: Result) -> TreeView:
    """The tree whose splits `fragile` looks at: of two, the later one."""
    if isinstance(result, TreeDiff):
        return result.after
    assert isinstance(result, FitResult | LooResult | TippingResult | ResampleResult)
    return result.tree


def _all_findings(result: Result, gates: Gates) -> tuple[Finding, ...]:
    return tuple(finding for rule in gates.watched for finding in _findings(result, rule, gates))


def _with_subjects(result: Result, findings: tuple[Finding, ...]) -> list[Finding]:
    """Naming rows by their content is slow, so it waits until a baseline needs it."""
    change = ""
    if isinstance(result, PerturbResult | DiffResult) and findings:
        change = subjects.of_change(result)

    def subject(finding: Finding) -> str:
        return finding.subject or change or subjects.of_row(result, finding.positions[0])

    return [replace(finding, subject=subject(finding)) for finding in findings]


def _findings(result: Result, rule: str, gates: Gates) -> Iterator[Finding]:
    if rule == "fragile":
        return _fragile(judged_tree(result), gates.levels)
    if isinstance(result, TreeDiff):
        return _of_two_trees(result, rule, gates)
    if isinstance(result, LooResult):
        return _of_omissions(result, rule, gates)
    assert isinstance(result, ResampleResult)
    return (
        Finding(rule, size=float(result.row_shifts[row]), positions=(row,))
        for row in _beyond(result, result.row_shifts, gates).tolist()
    )


def _fragile(tree: TreeView, levels: int) -> Iterator[Finding]:
    depth = tree.structure.nodes.depth
    for index, verdict in sorted(tree.verdicts().items(), key=lambda item: depth[item[0]]):
        if verdict != "clear" and depth[index] < levels:
            node = tree.node(index)
            yield Finding("fragile", node.path, subjects.of_split(node), node.strength)


def _beyond(result: Result, shifts: Floats, gates: Gates) -> Ints:
    """Where the shift is over the limit by more than rounding, largest first."""
    limit = gates.max_shift or ROUNDING * float(np.abs(result.data.response.values).max())
    beyond = np.flatnonzero(shifts > limit * (1 + 1e-9))
    return beyond[np.argsort(-shifts[beyond], kind="stable")]


def _of_omissions(result: LooResult, rule: str, gates: Gates) -> Iterator[Finding]:
    outcomes, tree = result.outcomes, result.tree.structure

    def finding(omission: int, node: str | None, size: float | None) -> Finding:
        group = result.groups[omission] if result.groups else ""
        return Finding(rule, node, group, size, tuple(result.positions_of(omission).tolist()))

    if rule == MAX_SHIFT:
        for omission in _beyond(result, outcomes.max_shift, gates).tolist():
            yield finding(omission, None, float(outcomes.max_shift[omission]))
        return
    node = outcomes.first[:, {"flip": FLIP, "nudge": NUDGE, "column": COLUMN}[rule]]
    depth = np.append(tree.nodes.depth, gates.levels)[node]  # no node counts as too deep
    found = np.flatnonzero(depth < gates.levels)
    for omission in found[np.lexsort([-outcomes.rms_shift[found], depth[found]])].tolist():
        yield finding(omission, tree.paths[node[omission]], None)


def _of_two_trees(result: TreeDiff, rule: str, gates: Gates) -> Iterator[Finding]:
    if rule == "unusual":
        assert isinstance(result, DiffResult)
        if result.is_unusual:
            yield Finding(rule, size=result.p_value)
    elif rule == MAX_SHIFT:
        for rows in filter(None, (result.judged, result.at)):
            if len(beyond := _beyond(result, rows.shifts, gates)):
                positions = rows.positions[beyond].tolist() if rows is result.judged else []
                yield Finding(rule, size=rows.shift.max, positions=tuple(positions))
    else:
        for step in result.steps:
            breaches = step.column_changed if rule == "column" else step.change == rule
            if breaches and result.before.structure.nodes.depth[step.before] < gates.levels:
                moved = result.changed_sides_at(step).tolist()
                yield Finding(rule, step.path, positions=tuple(moved))
