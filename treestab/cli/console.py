"""Standard output, standard error and the progress bar."""

import errno
import io
import os
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, redirect_stdout
from typing import Any, TextIO

lazy from rich.console import Console
lazy from rich.progress import Progress

from treestab.errors import InputError
from treestab.plain import inert_in_logs, visible
from treestab.work import watching

WIDEST = 100
PATIENCE = 0.5  # seconds before a progress bar is worth showing
FIRST_LINE_AFTER, BETWEEN_LINES = 10.0, 20.0  # seconds, for progress where there is no terminal
_PLAIN_LINES = str.maketrans("│├└─█", "||`-#")


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def width() -> int:
    if not _is_terminal(sys.stdout):
        return 80
    return max(min(shutil.get_terminal_size().columns, WIDEST), 40)


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        _is_terminal(sys.stdout) and os.environ.get("TERM") != "dumb"
    )


def write(chunks: Iterable[bytes], for_people: bool) -> None:
    """Formats for programs are UTF-8 everywhere; text follows the terminal's encoding."""
    if sys.stdout is None:
        raise InputError("Standard output is closed. Leave it open, or write to a file with -o.")
    encoding = sys.stdout.encoding or "utf-8"
    with _writing_to(sys.stdout, "standard output"):
        for chunk in chunks:
            if for_people and not encoding.lower().startswith("utf"):
                chunk = chunk.decode().translate(_PLAIN_LINES).encode(encoding, "replace")
            sys.stdout.buffer.write(chunk)


def write_aside(text: str) -> None:
    """To standard error, unless that is closed."""
    if sys.stderr is not None:
        with _writing_to(sys.stderr, "standard error"):
            sys.stderr.write(text)


def tell(message: str) -> None:
    """A notice or an error, on standard error."""
    lines = textwrap.wrap(visible(message), 80, break_long_words=False, break_on_hyphens=False)
    write_aside(inert_in_logs("\n".join(lines)) + "\n")


@contextmanager
def _writing_to(stream: TextIO, name: str) -> Iterator[None]:
    """A reader that leaves early has what it wanted, so the exit code stays that of the gates."""
    try:
        yield
        stream.flush()
    except OSError as error:
        # Python flushes again as it exits, and would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        has_left = error.errno in (errno.EPIPE, errno.EINVAL)  # the second is how Windows says so
        if not has_left and (stream is sys.stdout or error.errno in (errno.ENOSPC, errno.EDQUOT)):
            raise InputError(f"Cannot write to {name}: {error.strerror}.") from error


@contextmanager
def relaying() -> Iterator[None]:
    """Send what click prints by itself, such as the help, through `write`."""
    try:
        with redirect_stdout(printed := io.StringIO()):
            yield
    finally:
        if printed.getvalue():
            write([printed.getvalue().encode()], for_people=True)


def showing_progress() -> AbstractContextManager[None]:
    return _progress_bar() if _is_terminal(sys.stderr) else watching(progress_lines())


def progress_lines(clock: Callable[[], float] = time.monotonic) -> Callable[[str, float], None]:
    """A listener that prints a line now and then, so that a log shows that the work goes on."""
    started = clock()
    due = FIRST_LINE_AFTER

    def update(activity: str, share: float) -> None:
        nonlocal due
        if (elapsed := clock() - started) >= due:
            due = elapsed + BETWEEN_LINES
            tell(f"{activity}: {share:.0%} done after {elapsed:.0f} s.")

    return update


@contextmanager
def _progress_bar() -> Iterator[None]:
    """It appears only once the work has gone on for a while."""
    started, shown = time.monotonic(), list[Any]()

    def update(activity: str, share: float) -> None:
        if not shown and time.monotonic() - started > PATIENCE:
            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            shown.extend([bar, bar.add_task(activity, total=1)])
        if shown:
            shown[0].update(shown[1], description=activity, completed=share)

    with ExitStack() as stack, watching(update):
        yield
