"""GitHub annotations and JUnit reports."""

import io
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from treestab.analysis.perturb import PerturbResult
from treestab.analysis.refresh.result import DiffResult
from treestab.analysis.result import Finding, Result
from treestab.data.dataset import Records
from treestab.plain import visible
from treestab.render.document import Verdict
from treestab.render.views import body, diff
from treestab.render.views.check import describe, gate_name, gone, headline, replay_of
from treestab.render.views.intake import intake
from treestab.tree.rules import NONE

if TYPE_CHECKING:
    from junitparser import TestCase

MOST_ANNOTATIONS = 50  # GitHub keeps no more for a job
MOST_FAILURES = 200


def to_annotations(result: Result, advice: Sequence[Finding]) -> str:
    """Breaches are errors. With no gate, `advice` is shown as warnings."""
    verdict = next(body(result))
    assert isinstance(verdict, Verdict)
    summary = [*(f"{name}: {text}" for name, text in intake(result).pairs), verdict.text]
    level, findings = "warning", advice
    if check := result.check:
        summary += [headline(check), *([gone(check.gone, check.gates)] if check.gone else [])]
        level, findings = "error", check.breaches
    lines = [_annotation("notice", {"title": f"treestab {result.command}"}, summary)]
    for finding in findings[:MOST_ANNOTATIONS]:
        message = [
            describe(result, finding),
            "Replay it: " + " ".join(replay_of(result, finding).words),
        ]
        if isinstance(result, DiffResult) and _explains(result, finding) and result.cause:
            message.insert(1, diff.cause(result, result.cause))
        for place in _places(result, finding):
            lines.append(
                _annotation(level, place | {"title": f"treestab: {finding.rule}"}, message)
            )
    return "".join(lines[: MOST_ANNOTATIONS + 1])


def _explains(result: DiffResult, finding: Finding) -> bool:
    return (
        result.parting is not None
        and finding.node == result.parting.path
        and finding.rule != "fragile"
    )


def _places(result: Result, finding: Finding) -> Iterator[dict[str, str]]:
    """The lines that a reviewer should look at, or else the file."""
    records: Records = result.data
    positions = list(finding.positions[:1])
    if isinstance(result, DiffResult):
        records, positions = result.new, []
        if result.cause and _explains(result, finding):
            changed = result.changes[1, result.cause.changes]
            positions = changed[changed != NONE][:5].tolist()
    elif isinstance(result, PerturbResult):
        positions = [change.position for change in result.changes][:5]
    if records.origin.name in ("-", "DataFrame"):
        yield {}
        return
    file = {"file": _in_workspace(records.origin.name)}
    if records.lines is None or not positions:
        yield file
    else:
        yield from (file | {"line": str(records.lines[position])} for position in positions)


def _in_workspace(name: str) -> str:
    """GitHub wants paths from the top of the checkout, wherever the step runs."""
    path, workspace = Path(name).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return (
        path.relative_to(workspace) if path.is_relative_to(workspace) else Path(name)
    ).as_posix()


def _annotation(level: str, properties: dict[str, str], lines: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return visible(text).replace("%", "%25").replace("##[", "##\\[")

    named = (
        f"{key}={escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {','.join(named)}::{'%0A'.join(map(escaped, lines))}\n"


def to_junit(result: Result) -> bytes:
    """One test case for each gate."""
    from junitparser import Failure, Skipped, TestCase

    name, check = visible(result.data.origin.name), result.check
    if check is None:
        case = TestCase("no gate", name)
        case.result = [Skipped("No gate is set, so nothing can fail.")]
        return _suite(result.command, [case])
    cases = []
    for rule in check.gates.rules:
        cases.append(case := TestCase(gate_name(rule, check.gates), name))
        if breaches := [finding for finding in check.breaches if finding.rule == rule]:
            lines = [describe(result, finding) for finding in breaches[:MOST_FAILURES]]
            failure = Failure(visible(f"{len(breaches):,} found: {lines[0]}"), rule)
            lines.append("Replay it: " + " ".join(replay_of(result, breaches[0]).words))
            failure.text = "\n".join(map(visible, lines))
            case.result = [failure]
    return _suite(result.command, cases)


def junit_for_error(command: str, message: str) -> bytes:
    """So that a report left by an earlier run cannot pass for this one."""
    from junitparser import Error, TestCase

    case = TestCase("input", "treestab")
    case.result = [Error(visible(message))]
    return _suite(command, [case])


def _suite(command: str, cases: "list[TestCase]") -> bytes:
    from junitparser import JUnitXml, TestSuite

    suite, xml, output = TestSuite(f"treestab {command}"), JUnitXml(), io.BytesIO()
    suite.add_testcases(cases)
    xml.add_testsuite(suite)
    xml.update_statistics()  # type: ignore[no-untyped-call]
    xml.write(output, pretty=True)
    return output.getvalue()
