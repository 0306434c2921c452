"""JUnit reports."""

from junitparser import Failure, Skipped, TestCase

from treestab.analysis.result import Result
from treestab.commands.diff.result import DiffResult
from treestab.plain import visible
from treestab.render.junit_file import junit_of
from treestab.render.views.check import breaches_of, describe, gate_name, replay_line
from treestab.render.wording import count, sentence

MOST_FAILURES = 200


def to_junit(result: Result) -> bytes:
    """One test case for each gate."""
    table = result.new if isinstance(result, DiffResult) else result.data
    name, check = visible(table.origin.name), result.check
    if check is None:
        case = TestCase("no gate", name)
        case.result = [Skipped("No gate is set, so nothing can fail.")]
        return junit_of(result.command, [case])
    cases = []
    for rule in check.gates.rules:
        cases.append(case := TestCase(f"{result.command} {gate_name(rule, check.gates)}", name))
        if breaches := breaches_of(rule, check):
            lines = [sentence(describe(result, finding)) for finding in breaches[:MOST_FAILURES]]
            failure = Failure(visible(f"{count(len(breaches), 'finding')}. {lines[0]}"), rule)
            failure.text = "\n".join(map(visible, [*lines, replay_line(result, breaches[0])]))
            case.result = [failure]
    return junit_of(result.command, cases)
