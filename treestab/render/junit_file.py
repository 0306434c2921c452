"""The JUnit file itself. Reporting a usage error through it imports neither NumPy nor pandas."""

import io

from junitparser import Error, JUnitXml, TestCase, TestSuite

from treestab.plain import visible


def junit_for_error(command: str, message: str) -> bytes:
    case, error = TestCase(visible(command), "treestab"), Error(visible(message))
    error.text = visible(message)  # GitLab shows the body, and not the attribute
    case.result = [error]
    return junit_of(command, [case])


def junit_of(command: str, cases: list[TestCase]) -> bytes:
    suite, xml, output = TestSuite(f"treestab {visible(command)}"), JUnitXml(), io.BytesIO()
    suite.add_testcases(cases)
    xml.add_testsuite(suite)
    xml.update_statistics()  # type: ignore[no-untyped-call]
    xml.write(output, pretty=True)
    return output.getvalue()
