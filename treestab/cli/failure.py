"""However a run stops, a JUnit report left by an earlier one must not pass for its own.

The arguments or the settings may be the very thing that is wrong, so both are read leniently.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import click

from treestab.cli.settings_file import beside, find_table
from treestab.errors import InputError
from treestab.files import start_of, write_atomically
from treestab.options.gates import JUDGED_BY
lazy from treestab.render.junit_file import junit_for_error


def report_in_junit(arguments: Sequence[str], message: str) -> None:
    """Write the error to the JUnit file that the run was to write, if there is one."""
    command = next(iter(arguments), "")
    with suppress(InputError, OSError, click.UsageError):
        if (name := _junit_file(command, arguments[1:])) and _may_be_replaced(Path(name)):
            write_atomically(Path(name), [junit_for_error(command, message)])


def _junit_file(command: str, arguments: Sequence[str]) -> str | None:
    values = [
        click.Option([name], is_flag=False, flag_value="") for name in ("--junit", "--config")
    ]
    parser = click.Command(command, params=[*values, click.Option(["--no-config"], is_flag=True)])
    lenient = {"ignore_unknown_options": True, "resilient_parsing": True}
    given = parser.make_context(command, list(arguments), None, **lenient).params
    if given["junit"] or given["no_config"] or command not in JUDGED_BY:
        return None if given["junit"] == "-" else given["junit"]
    if (found := find_table(given["config"] or None, only_key="junit")) is None:
        return None
    path, table = found
    own = table.get(command)
    name = (table | own if isinstance(own, dict) else table).get("junit")
    is_a_name = isinstance(name, str) and name not in ("", "-") and "\0" not in name
    return beside(path, str(name), True, "junit") if is_a_name else None


def _may_be_replaced(path: Path) -> bool:
    """The run may have stopped because the name is that of an input."""
    is_empty = not path.is_file() or not path.stat().st_size
    return is_empty or b"<testsuite" in start_of(path)
