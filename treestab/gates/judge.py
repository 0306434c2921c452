"""The gates: every command's findings, and whether they pass."""

from collections.abc import Iterable
from dataclasses import replace

from treestab.analysis import subjects
from treestab.analysis.result import Check, Finding, Result
from treestab.gates import splits
from treestab.gates.baseline import Baseline
from treestab.options.gates import JUDGED_BY, Gates

ADVISED = ("fragile", "flip", "unusual")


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
    return result.findings(rule, gates)


def _with_subjects(result: Result, findings: tuple[Finding, ...]) -> list[Finding]:
    """Naming rows by their content is slow, so it waits until a baseline needs it."""
    change = result.subject_of_change() if findings else None

    def subject(finding: Finding) -> str:
        return finding.subject or change or subjects.of_row(result, finding.positions[0])

    return [replace(finding, subject=subject(finding)) for finding in findings]
