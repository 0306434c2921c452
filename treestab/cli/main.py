"""The entry point, and the one place where outcomes become exit codes."""

import gc
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress

import click

from treestab.cli import console
from treestab.cli.commands import COMMANDS
from treestab.cli.failure import report_in_junit
from treestab.errors import Fault, InputError
from treestab.version import __version__

BAD_INPUT, FAULT, INTERRUPTED = 2, 3, 130
EXAMPLES = """\b
Examples:
  treestab fit data.csv
  treestab perturb --row 6 --set 0.1
  treestab loo data.csv --fail-on flip

Exit codes: 0 passed; 1 a gate was breached; 2 bad usage or data; 3 a fault in treestab.
"""


class InOrder(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        with console.relaying():
            return super().parse_args(context, args)


@click.group(
    "treestab",
    cls=InOrder,
    commands=COMMANDS,
    epilog=EXAMPLES,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="%(prog)s %(version)s")
def cli() -> None:
    """How far can you trust a greedy regression tree?"""


def run(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    details = ""
    try:
        return int(cli.main(arguments, "treestab", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        code, details, message = BAD_INPUT, f"{error.format_message()}\n", ""
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "treestab"
        code, message = BAD_INPUT, f"Error: {error.format_message()} See `{command} --help`."
    except InputError as error:
        code, message = BAD_INPUT, f"Error: {error.as_flags}"
    except click.Abort, KeyboardInterrupt:
        report_in_junit(arguments, "The run was interrupted.")
        return INTERRUPTED
    except Exception as error:
        code, details = FAULT, "" if isinstance(error, Fault) else traceback.format_exc()
        message = f"This is a fault in treestab {__version__}, not in your data: {error}"
    report_in_junit(arguments, message)
    with suppress(InputError):  # there is nowhere left to say so
        console.write_aside(details)
        if message:
            console.tell(message)
    return code


def main() -> None:
    # The collector finds little here, and walks every imported module again and again to find it.
    gc.set_threshold(100_000)
    code = run()
    gc.freeze()
    sys.exit(code)
