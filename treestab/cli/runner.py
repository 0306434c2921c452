"""What every command does around its call to the library."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click

from treestab.cli import console, memory, options
from treestab.cli.leaning import Leaning
from treestab.cli.options import Values as Values
from treestab.cli.precedence import overlay, uncontradicted
from treestab.cli.settings import Settings, read_settings
from treestab.cli.settings_file import is_about
from treestab.errors import InputError
from treestab.files import holds_a_tree, refuse_to_overwrite, write_atomically
from treestab.options.declare import declarations
from treestab.options.gates import JUDGED_BY
from treestab.options.running import ENDINGS, FORMATS, Configuring, Printing, Running
lazy from treestab.analysis.result import Result
lazy from treestab.render.formats import render
lazy from treestab.render.junit import to_junit
lazy from treestab.render.terminal import to_text
lazy from treestab.render.views.check import check
lazy from treestab.render.views.intake import intake

PASSED, BREACHED = 0, 1
NOT_WRITTEN = (".pdf", ".xlsx", ".xls", ".docx", ".parquet", ".png", ".gz")
PRINTING = [name for name, _ in declarations(Printing)]
ASK_FOR_A_CHECK = ("fail_on", "max_shift", "min_survival", "update_baseline")


class Command(click.Command):
    """Parses, calls the library, prints, and gives the exit code."""

    name: str

    def __init__(
        self,
        name: str,
        files: str,
        help: str,
        examples: list[str],
        own: list[options.Option],
        *,
        function: Callable[[], Callable[..., Result]],
        shared: Sequence[options.Option] = options.DATA,
        more_formats: tuple[str, ...] = (),
        printing: bool = True,
    ) -> None:
        """`files` names the positional arguments, as in "OLD NEW" or "[DATA]".

        `function` gives the library's function when it is needed, since importing it is slow.
        `shared` are the options for reading and the model that the command takes.
        """
        self.function = function
        self.files, self.examples = [file.strip("[]").lower() for file in files.split()], examples
        arguments = [
            click.Argument([name], type=options.FILE, required=not file.startswith("["))
            for name, file in zip(self.files, files.split(), strict=True)
        ]
        self.formats = (*FORMATS, *more_formats)
        taken = [
            *own,
            *shared,
            *options.gates(name),
            *(options.printing(more_formats) if printing else []),
            *options.declared(Running),
            *options.declared(Configuring),
        ]
        self.options = {option.name: option for option in taken}
        super().__init__(name, params=[*arguments, *taken], help=help)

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

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        with console.relaying():
            return super().parse_args(context, args)

    def invoke(self, context: click.Context) -> int:
        flags = {name: value for name, value in context.params.items() if value not in (None, ())}
        chosen, skip = flags.pop("config", None), flags.pop("no_config", False)
        if chosen and skip:
            raise InputError("--config and --no-config conflict. Give one of them.")
        settings = Settings() if skip else read_settings(context, chosen)
        choice = {"config": chosen} if chosen else {"no_config": skip and is_about()}
        try:
            result = self._run(settings, flags, choice)
        except InputError as error:
            if settings.path is None:
                raise
            raise InputError(f"{error.as_flags} (Settings from {settings.path}.)") from error
        if result.check is None and self.name in JUDGED_BY and _under_ci():
            console.tell("No gate is set, so this run cannot fail. Add one with --fail-on.")
        return PASSED if result.check is None or result.check.passed else BREACHED

    def _run(self, settings: Settings, flags: Values, choice: Values) -> Result:
        has_tree_file = self.reads_tree_file(flags)
        stored, notices = settings.of(self.name, has_tree_file), self._about(settings, flags)
        if self.files[0] not in flags:  # only `perturb` may leave out its data
            flags[self.files[0]], remembered, notice = memory.recall()
            stored = overlay(stored, remembered, self.options)
            notices.append(notice)
        files = [flags[name] for name in self.files]
        flags = {name: value for name, value in flags.items() if name not in self.files}
        stored = uncontradicted(stored, flags, self.options)
        if all((stored | flags).get(name) in (None, ()) for name in ASK_FOR_A_CHECK):
            stored.pop("baseline", None)  # it serves other commands' gates
        values = self.prepare(stored, flags, notices)
        self._check_outputs(files, values, settings)

        printing = Printing(**{name: values[name] for name in PRINTING if name in values})
        with console.showing_progress():
            result = self.function()(
                *files, **{name: values[name] for name in values if name not in PRINTING}
            )
        leaning = Leaning(settings, values, has_tree_file, choice)
        result = replace(result, notices=(*notices, *result.notices), options_to_type=leaning)
        self.show(result, printing)
        return result

    def _about(self, settings: Settings, flags: Values) -> list[str]:
        """A notice that names the settings file, and what of it is passed over."""
        if settings.path is None:
            return []
        sentences = [f"Settings from {settings.path}."]
        if "fail_on" not in flags and (gates := settings.gates_skipped_by(self.name)):
            sentences.append(f"Skipped, as `{self.name}` cannot judge them: {', '.join(gates)}.")
        settled = [
            each.name.replace("_", "-") for each in options.DATA if each.name in settings.shared
        ]
        if settled and self.reads_tree_file(flags):
            sentences.append(f"Skipped, as the tree file settles them: {', '.join(settled)}.")
        return [" ".join(sentences)]

    def _check_outputs(self, files: list[str], values: Values, settings: Settings) -> None:
        """Before any work: no output may replace an input, or be of a kind that we cannot write."""
        given = {name: values[name] for name in self.options if name in values}
        inputs = [
            *settings.files_read(),
            *(given[name] for name in given if self.options[name].reads),
        ]
        if "-" in (*files, *inputs) and Path("/dev/stdin").is_file():
            inputs.append("/dev/stdin")
        printed = [given.get("output"), given.get("junit")]
        written = [given[name] for name in given if self.options[name].declaration.writes]
        refuse_to_overwrite(written, inputs)
        # The library guards the files against a saved tree, which may replace the tree it read.
        refuse_to_overwrite(printed, files)
        for name in filter(None, printed):
            if holds_a_tree(Path(name)):
                raise InputError(
                    f"Writing to {name} would destroy a saved tree. Choose another name, or "
                    "replace the tree with --save."
                )

        ending = Path(values.get("output", "")).suffix.lower()
        endings = [each for each, form in ENDINGS.items() if form in self.formats]
        is_unwritable = ending in ENDINGS and ending not in endings and "format" not in values
        if ending in NOT_WRITTEN or is_unwritable:
            raise InputError(
                f"`{self.name}` cannot write {ending} files. Use one of {', '.join(endings)}."
            )
        if values.get("junit") in ("", "-"):
            raise InputError("--junit needs the name of a file.")

    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        """The library's keywords, and those for printing."""
        return settings | flags

    def show(self, result: Result, printing: Printing) -> None:
        if printing.junit:
            write_atomically(Path(printing.junit), [to_junit(result)])
        output, full = None if printing.output == "-" else printing.output, printing.full
        form = printing.format or ENDINGS.get(Path(output or "").suffix.lower(), "text")
        if output:
            write_atomically(Path(output), render(result, form, full=full))
        else:
            width, colour = console.width(), console.wants_colour()
            chunks = render(result, form, full=full, width=width, colour=colour)
            console.write(chunks, for_people=form == "text")

        # What the format has no place for, or takes out of sight, goes to standard error.
        is_hidden = bool(output) or form in ("json", "csv", "html", "sql")
        if aside := [
            *([intake(result)] if form in ("csv", "sql") else []),
            *(check(result) if is_hidden else []),
        ]:
            console.write_aside(to_text(aside))


def _under_ci() -> bool:
    return os.environ.get("CI", "").lower() not in ("", "0", "false")
