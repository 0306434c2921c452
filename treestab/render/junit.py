"""JUnit reports."""

import io

from junitparser import Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from treestab.analysis.result import Result
from treestab.commands.diff.result import DiffResult
from treestab.plain import visible
from treestab.render.views.check import breaches_of, describe, gate_name, replay_line
from treestab.render.wording import count, sentence

MOST_FAILURES = 200


def to_junit(result: Result) -> bytes:
    """One test case for each gate."""
    name, check = visible(result.data.origin.name), result.check
    if isinstance(result, DiffResult):
        name = visible(result.new.origin.name)
    if check is None:
        case = TestCase("no gate", name)
        case.result = [Skipped("No gate is set, so nothing can fail.")]
        return _suite(result.command, [case])
    cases = []
    for rule in check.gates.rules:
        cases.append(case := TestCase(f"{result.command} {gate_name(rule, check.gates)}", name))
        if breaches := breaches_of(rule, check):
            lines = [sentence(describe(result, finding)) for finding in breaches[:MOST_FAILURES]]
            failure = Failure(visible(f"{count(len(breaches), 'finding')}. {lines[0]}"), rule)
            failure.text = "\n".join(map(visible, [*lines, replay_line(result, breaches[0])]))
            case.result = [failure]
    return _suite(result.command, cases)


def junit_for_error(command: str, message: str) -> bytes:
    case = TestCase(command, "treestab")
    case.result = [Error(visible(message))]
    return _suite(command, [case])


def _suite(command: str, cases: list[TestCase]) -> bytes:
    suite, xml, output = TestSuite(f"treestab {command}"), JUnitXml(), io.BytesIO()
    suite.add_testcases(cases)
    xml.add_testsuite(suite)
    xml.update_statistics()  # type: ignore[no-untyped-call]
    xml.write(output, pretty=True)
    return output.getvalue()
