"""What every command does around its call to the library."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import treestab
from treestab.cli import console, options
from treestab.cli.settings import Settings, read_settings
from treestab.errors import InputError
from treestab.files import refuse_to_overwrite, write_atomically
from treestab.options.gates import JUDGED_BY
from treestab.options.running import Configuring, Running
from treestab.options.running import Printing as Printing

if TYPE_CHECKING:
    from treestab.analysis.result import Result

PASSED, BREACHED = 0, 1
ENDINGS = {".json": "json", ".csv": "csv", ".md": "markdown", ".html": "html", ".sql": "sql"}
NOT_WRITTEN = (".pdf", ".xlsx", ".xls", ".docx", ".parquet", ".png", ".gz")
Values = dict[str, Any]


class Command(click.Command):
    """Parses, calls the library, prints, and gives the exit code."""

    def __init__(
        self,
        name: str,
        files: str,
        help: str,
        examples: list[str],
        own: list[options.Option],
        *,
        function: Callable[[], Callable[..., "Result"]] | None = None,
        shared: Sequence[options.Option] = options.DATA,
        more_formats: tuple[str, ...] = (),
        printing: bool = True,
    ) -> None:
        """`files` names the positional arguments, as in "OLD NEW" or "[DATA]".

        `function` gives the library's function when it is needed, since importing it is slow.
        `shared` are the options for reading and the model that the command takes.
        """
        self.function = function or (lambda: getattr(treestab, name))
        self.files, self.examples = [file.strip("[]").lower() for file in files.split()], examples
        arguments = [
            click.Argument([name], type=options.FILE, required=not file.startswith("["))
            for name, file in zip(self.files, files.split(), strict=True)
        ]
        self.options = [
            *own,
            *shared,
            *options.gates(name),
            *(options.printing(more_formats) if printing else []),
            *options.declared(Running),
            *options.declared(Configuring),
        ]
        super().__init__(name, params=[*arguments, *self.options], help=help)

    def reads_tree_file(self, flags: Values) -> bool:
        """If so, the file settles the roles and the model, and shared settings have no say."""
        return "tree" in self.files

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            for example in self.examples:
                formatter.write(f"  treestab {self.name} {example}\n")
        groups: dict[str, list[tuple[str, str]]] = {}
        for param in self.get_params(context):
            if isinstance(param, click.Option) and (record := param.get_help_record(context)):
                group = param.declaration.group if isinstance(param, options.Option) else "Output"
                groups.setdefault(group, []).append(record)
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=22)

    def invoke(self, context: click.Context) -> int:
        flags = {name: value for name, value in context.params.items() if value not in (None, ())}
        chosen, skip = flags.pop("config", None), flags.pop("no_config", False)
        if chosen and skip:
            raise InputError("--config and --no-config conflict. Give one of them.")
        settings = (
            Settings() if skip else read_settings(context, chosen, self.reads_tree_file(flags))
        )
        notices = _about(settings, self.name or "", flags)
        values = self.prepare(_giving_way(settings.values, flags), flags, notices)
        printing = Printing(
            **{name: values.pop(name) for name in Printing.__annotations__ if name in values}
        )
        files = [values.pop(name) for name in self.files]
        named = [each for each in self.options if each.declaration.value == "FILE"]
        inputs = [*files, settings.path, *(values.get(each.name) for each in named)]
        refuse_to_overwrite(
            [values.get(each.name) for each in named if each.declaration.writes], [settings.path]
        )
        inputs += ["/dev/stdin"] if "-" in inputs and Path("/dev/stdin").is_file() else []
        refuse_to_overwrite([printing.output, printing.junit], inputs)
        if (ending := Path(printing.output or "").suffix.lower()) in NOT_WRITTEN:
            raise InputError(
                f"treestab cannot write {ending} files. Use one of {', '.join(ENDINGS)}."
            )
        if printing.junit in ("", "-"):
            raise InputError("--junit needs the name of a file.")

        with _reporting_failure(self.name or "", printing.junit, settings):
            with console.progress_bar():
                result = self.function()(*files, **values)
            result = replace(
                result, notices=tuple(notices), near_settings=bool(skip or settings.path)
            )
            self.show(result, printing)
        if result.check is None and result.command in JUDGED_BY and _under_ci():
            console.tell("No gate is set, so this run cannot fail. Add one with --fail-on.")
        return PASSED if result.check is None or result.check.passed else BREACHED

    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        return settings | flags

    def show(self, result: "Result", printing: Printing) -> None:
        from treestab.render.formats import render
        from treestab.render.terminal import to_text
        from treestab.render.views.check import check
        from treestab.render.views.intake import intake

        output, full = printing.output, bool(printing.full)
        if printing.junit:
            from treestab.render.junit import to_junit

            write_atomically(Path(printing.junit), [to_junit(result)])
        output = None if output == "-" else output
        format = printing.format or _format_of(output) or "text"
        if output:
            write_atomically(Path(output), render(result, format, full=full))
        else:
            chunks = render(
                result,
                format,
                full=full,
                width=console.width(),
                colour=console.wants_colour(),
            )
            console.write(chunks, for_people=format == "text")

        # What the format has no place for, or takes out of sight, goes to standard error.
        is_hidden = bool(output) or format in ("json", "csv", "html")
        if aside := [
            *([intake(result)] if format == "csv" else []),
            *(check(result) if is_hidden else []),
        ]:
            click.echo(to_text(aside), err=True, nl=False)


def _format_of(output: str | None) -> str | None:
    return ENDINGS.get(Path(output or "").suffix.lower())


def _about(settings: Settings, command: str, flags: Values) -> list[str]:
    if settings.path is None:
        return []
    skipped = [] if "fail_on" in flags else settings.skipped
    remark = f" Skipped, as `{command}` cannot judge them: {', '.join(skipped)}." * bool(skipped)
    return [f"Settings from {settings.path}.{remark}"]


def _giving_way(settings: Values, flags: Values) -> Values:
    """The settings, less those that would spoil what the flags ask for or have nothing to do."""
    values, unwanted = settings | flags, []
    if _format_of(flags.get("output")):
        unwanted.append("format")
    stored_format = settings.get("format") or _format_of(settings.get("output")) or "text"
    if flags.get("format", stored_format) != stored_format:
        unwanted.append("output")
    if not (values.get("fail_on") or "max_shift" in values or "update_baseline" in values):
        unwanted.append("baseline")
    return {name: value for name, value in settings.items() if name not in unwanted}


@contextmanager
def _reporting_failure(command: str, junit: str | None, settings: Settings) -> Iterator[None]:
    """However a run stops, a JUnit report left by an earlier one must not pass for its own."""
    try:
        yield
    except BaseException as error:
        if junit:
            from treestab.render.junit import junit_for_error

            report = junit_for_error(command, str(error) or type(error).__name__)
            with suppress(InputError):
                write_atomically(Path(junit), [report])
        if isinstance(error, InputError) and settings.path:
            raise InputError(f"{error.as_flags} (Settings from {settings.path}.)") from error
        raise


def _under_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")
