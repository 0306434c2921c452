"""The entry point, and the one place where outcomes become exit codes."""

import gc
import sys
import traceback
from collections.abc import Sequence

import click

from treestab.cli import console
from treestab.cli.commands import COMMANDS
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
    try:
        return int(cli.main(arguments, "treestab", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "treestab"
        console.tell(f"Error: {error.format_message()} See `{command} --help`.")
    except InputError as error:
        console.tell(f"Error: {error.as_flags}")
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception as error:
        if not isinstance(error, Fault):
            traceback.print_exc()
        console.tell(f"This is a fault in treestab {__version__}, not in your data: {error}")
        return FAULT
    return BAD_INPUT


def main() -> None:
    # The collector finds little here, and walks every imported module again and again to find it.
    gc.set_threshold(100_000)
    code = run()
    gc.freeze()
    sys.exit(code)
