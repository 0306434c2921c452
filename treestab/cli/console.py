"""Standard output, standard error and the progress bar."""

import os
import shutil
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from treestab.plain import inert_in_logs, visible
from treestab.work import watching

WIDEST = 100
PATIENCE = 0.5  # seconds before a progress bar is worth showing
_PLAIN_LINES = str.maketrans("│├└─█", "||`-#")


def width() -> int:
    return max(min(shutil.get_terminal_size().columns, WIDEST), 40) if sys.stdout.isatty() else 80


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
    )


def write(chunks: Iterable[bytes], for_people: bool) -> None:
    """Formats for programs are UTF-8 everywhere; text follows the terminal's encoding."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        for chunk in chunks:
            if for_people and not encoding.lower().startswith("utf"):
                chunk = chunk.decode().translate(_PLAIN_LINES).encode(encoding, "replace")
            sys.stdout.buffer.write(chunk)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has what it wanted. The exit code still tells the outcome of the gates.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def tell(message: str) -> None:
    """A notice or an error, on standard error."""
    lines = textwrap.wrap(visible(message), 80, break_long_words=False, break_on_hyphens=False)
    print(inert_in_logs("\n".join(lines)), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[None]:
    """On a terminal, and only once the work has gone on for a while."""
    started, shown = time.monotonic(), list[Any]()

    def update(activity: str, share: float) -> None:
        if not shown and time.monotonic() - started > PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            shown.extend([bar, bar.add_task(activity, total=1)])
        if shown:
            shown[0].update(shown[1], description=activity, completed=share)

    with ExitStack() as stack:
        if sys.stderr.isatty():
            stack.enter_context(watching(update))
        yield
