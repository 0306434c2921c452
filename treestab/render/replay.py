"""Commands that a user can paste to see something again: in a shell, or in Python."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from treestab.analysis.result import Result, Variable
from treestab.analysis.rows import name_for_replay
from treestab.options.declare import declarations, flag, values_of
from treestab.options.model import Model
from treestab.render import quoting
from treestab.render.document import Command

IN_MEMORY = "DataFrame"  # the name of any table that is not a file
MOST_ROWS = 200
ROWS_IN_A_WORD = 8


def command(
    purpose: str, result: Result, name: str, *, files: Iterable[str] = (), **own: Any
) -> Command:
    """The command on the result's data, with the options for reading and the model.

    `own` are the command's own options, as the library takes them; None and False are left out.
    `files` come after the data.
    """
    own = {key: value for key, value in own.items() if value is not None and value is not False}
    sources = [*filter(None, [result.tree_file]), result.data.origin.name, *files]
    if result.options_to_type is None:
        return Command(purpose, _call(result, name, sources, own), "python")
    shared = {key: value for key, value in result.options.items() if key not in own}
    typed = result.options_to_type(name, own | shared)
    return Command(purpose, ["treestab", name, *map(_file, sources), *_flags(typed)])


def omitting(purpose: str, result: Result, positions: list[int]) -> list[Command]:
    """Nothing, if the rows are too many to list."""
    if len(positions) > MOST_ROWS:
        return []
    return [command(purpose, result, "perturb", row=rows(result, positions), omit=True)]


def rows(result: Result, positions: Iterable[int]) -> list[int | str]:
    """What `row=` needs in order to find these rows again."""
    return [name_for_replay(result.data, each, result.has_id) for each in positions]


def changed(options: object) -> dict[str, Any]:
    """The declared options that differ from their defaults."""
    values = values_of(options)
    return {
        name: values[name] for name, each in declarations(options) if values[name] != each.default
    }


def wrapped(command: Command, width: int) -> list[str]:
    """Lines that still paste as one command. The shells of Windows agree on no way to do that."""
    is_shell = command.language == "sh"
    whole = " ".join(command.words)
    if len(whole) <= width or (is_shell and quoting.ON_WINDOWS):
        return [whole]
    lines = [command.words[0]]
    for word in command.words[1:]:
        if len(lines[-1]) + len(word) + 3 <= width:
            lines[-1] += " " + word
        else:
            lines[-1] += " \\" * is_shell
            lines.append("    " + word)
    return lines


def _call(result: Result, name: str, sources: Sequence[str], own: dict[str, Any]) -> list[str]:
    """A call of the library. What was given in memory, such as a frame, appears as a variable."""
    given = dict(result.given)
    if (groups := given.pop("group", None)) and "group" in own:
        own = own | {"group": groups}
    variables = {"diff": ["old", "new"], "update": ["tree", "data"]}.get(name)
    variables = variables or ["X" if "y" in given else "data"]
    if name == "update" and not result.tree_file:
        sources = [IN_MEMORY, *sources]
    arguments = [
        variable if source == IN_MEMORY else quoting.for_python(source)
        for variable, source in zip(variables, sources, strict=True)
    ]
    for key, value in (given | own).items():
        if key == "row" and isinstance(value, list) and len(value) == 1:
            value = value[0]
        literal = quoting.for_python(Variable(key) if value == IN_MEMORY else value)
        # Lines may break between the items of a list of numbers, but never within a text.
        arguments += f"{key}={literal}".split(", ") if "'" not in literal else [f"{key}={literal}"]
    words = [f"{argument}," for argument in arguments[:-1]] + [f"{arguments[-1]})"]
    return [f"treestab.{name}({words[0]}", *words[1:]]


def _file(name: str) -> str:
    return quoting.for_shell(f"./{name}" if name.startswith("-") and name != "-" else name)


def _flags(keywords: Mapping[str, Any]) -> Iterator[str]:
    """The flags that say what the library's keywords do."""
    for name, value in keywords.items():
        if value is True:
            yield flag(name)
        elif name == "then":
            for edit in value:
                yield from (flag(name), *_flags(edit))
        elif isinstance(value, list | tuple) and name in dict(declarations(Model)):  # `tune`'s
            yield _option(name, ",".join(map(str, value)))
        elif isinstance(value, list | tuple):
            yield from (_option(name, each) for each in (_lists(value) if name == "row" else value))
        elif value is not False and value is not None:
            yield _option(name, value)


def _lists(rows: Sequence[int | str]) -> list[str]:
    """Rows with commas between them, unless a label holds a comma itself."""
    names = list(map(str, rows))
    step = 1 if any("," in name for name in names) else ROWS_IN_A_WORD
    return [",".join(names[start : start + step]) for start in range(0, len(names), step)]


def _option(name: str, value: object) -> str:
    text = repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)
    return flag(name) + ("=" if text.startswith("-") else " ") + quoting.for_shell(text)
