"""How a command runs, and where its output goes."""

from dataclasses import dataclass
from functools import partial

from treestab.options.declare import check_number, option
from treestab.options.reading import FILE_OPTIONS

FORMATS = ("text", "json", "csv", "markdown", "github", "html")
ENDINGS = {".json": "json", ".csv": "csv", ".md": "markdown", ".html": "html", ".sql": "sql"}
EVERY_CORE, MOST_JOBS = -1, 1024
# A tree file settles every other option: these say how today's file is written, what names its
# rows, and where its new ordered levels belong.
BESIDE_A_TREE = ("id", "ordered", *FILE_OPTIONS)
_output = partial(option, group="Output")


@dataclass(frozen=True)
class Running:
    jobs: int = _output(EVERY_CORE, int, "How many cores to use; -1 is all of them.")

    def __post_init__(self) -> None:
        if self.jobs != EVERY_CORE:
            check_number("jobs", self.jobs, 1, MOST_JOBS, whole=True)


@dataclass(frozen=True)
class Printing:
    """Only the command line has these. In the library, a result has a method for each format."""

    format: str | None = _output(None, FORMATS, "Default: text, or what -o's ending suggests.")
    output: str | None = _output(
        None, "FILE", "Write there, not to standard output.", short="-o", writes=True
    )
    full: bool = _output(False, None, "Leave nothing out to keep it short.")
    junit: str | None = option(
        None, "FILE", "Also write a JUnit report.", group="Gates", writes=True
    )


@dataclass(frozen=True)
class Configuring:
    """Only the command line reads a settings file."""

    config: str | None = _output(None, "FILE", "Read settings from this TOML file.", only_flag=True)
    no_config: bool = _output(False, None, "Read no settings file.", only_flag=True)
