"""Commands that a user can paste to see something again."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict

from treestab.analysis.result import Result
from treestab.analysis.rows import name_for_replay
from treestab.options.declare import declarations, flag, values_of
from treestab.options.resample import Resampling
from treestab.plain import visible
from treestab.render.document import Command

MOST_ROWS = 200


def quoted(word: str) -> str:
    if visible(word) == word:
        return shlex.quote(word)
    spelled = (
        chr(byte) if 32 <= byte < 127 and byte not in b"'\\" else f"\\x{byte:02x}"
        for byte in os.fsencode(word)
    )
    return f"$'{''.join(spelled)}'"


def option(name: str, value: object) -> str:
    text = repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return flag(name) + ("=" if text.startswith("-") else " ") + quoted(text)


def source(name: str) -> str:
    if name == "DataFrame":
        return "DATA"
    return quoted(f"./{name}" if name.startswith("-") and name != "-" else name)


def command(
    purpose: str, result: Result, name: str, *words: str, files: Iterable[str] = (), **own: object
) -> Command:
    """The command on the result's data, with the options for reading and the model."""
    settings = [
        option(key, each)
        for key, value in result.options.items()
        for each in (value if isinstance(value, tuple) else [value])
    ]
    settings += ["--no-config"] if result.near_settings else []
    sources = map(source, [result.data.origin.name, *files])
    return Command(purpose, ["treestab", name, *sources, *words, *_flags(own), *settings])


def _flags(keywords: Mapping[str, object]) -> Iterator[str]:
    """The flags that say what the library's keywords do."""
    for name, value in keywords.items():
        if value is True:
            yield flag(name)
        elif isinstance(value, Mapping):  # rows, each with its own amount
            for row, amount in value.items():
                yield from (option("row", row), option(name, amount))
        elif name == "omit" and value:
            yield from _flags({"row": value, "omit": True})
        elif isinstance(value, list | tuple):
            yield from (option(name, each) for each in value)
        elif value is not None and value is not False:
            yield option(name, value)


def rows(result: Result, positions: Iterable[int]) -> list[int | str]:
    """What `row=` needs in order to find these rows again."""
    return [name_for_replay(result.data, each, "id" in result.options) for each in positions]


def changed(options: object) -> dict[str, object]:
    """The declared options that differ from their defaults."""
    values = values_of(options)
    return {
        name: values[name] for name, each in declarations(options) if values[name] != each.default
    }


def row_options(result: Result, positions: Iterable[int]) -> list[str]:
    has_id = "id" in result.options
    names = [name_for_replay(result.data, position, has_id) for position in positions]
    return [f"--row {','.join(names[start : start + 8])}" for start in range(0, len(names), 8)]


def omitting(purpose: str, result: Result, positions: list[int]) -> list[Command]:
    """Nothing, if the rows are too many to list."""
    if len(positions) > MOST_ROWS:
        return []
    return [command(purpose, result, "perturb", *row_options(result, positions), "--omit")]


def wrapped(command: Command, width: int) -> list[str]:
    """Lines that end in a backslash, so that they still paste as one command."""
    if len(whole := " ".join(command.words)) <= width:
        return [whole]
    lines = [command.words[0]]
    for word in command.words[1:]:
        if len(lines[-1]) + len(word) + 3 <= width:
            lines[-1] += " " + word
        else:
            lines[-1] += " \\"
            lines.append("    " + word)
    return lines


def resampling(how: Resampling) -> list[str]:
    """The options that differ from the defaults, and that change the answer."""
    defaults = asdict(Resampling(scheduler=how.scheduler))
    return [option(name, value) for name, value in asdict(how).items() if value != defaults[name]]
