"""The gates: every command's findings, and whether they pass."""

from collections.abc import Iterable
from dataclasses import replace

from treestab.analysis import subjects
from treestab.analysis.result import Check, Finding, Result
from treestab.gates import splits
from treestab.gates.baseline import Baseline
from treestab.options.gates import JUDGED_BY, MAX_SHIFT, Gates

ADVISED = ("fragile", "unproven", "flip", "unusual", "inputs", "no-skill")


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


def _all_findings(result: Result, gates: Gates) -> tuple[Finding, ...]:
    return tuple(finding for rule in gates.watched for finding in _findings(result, rule, gates))


def _findings(result: Result, rule: str, gates: Gates) -> Iterable[Finding]:
    if rule in splits.SPLIT_RULES:
        return splits.findings(result.judged_tree, rule, gates.levels)
    findings = result.findings(rule, gates)
    if rule == MAX_SHIFT and gates.shift_is_relative:
        return (replace(finding, is_relative=True) for finding in findings)
    return findings


def _with_subjects(result: Result, findings: tuple[Finding, ...]) -> list[Finding]:
    """Naming rows by their content is slow, so it waits until a baseline needs it."""
    change = result.subject_of_change() if findings else None

    def subject(finding: Finding) -> str:
        if named := finding.subject or change:
            return named
        return subjects.of_row(result, finding.positions[0]) if finding.positions else ""

    return [replace(finding, subject=subject(finding)) for finding in findings]
