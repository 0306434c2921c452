"""What makes a function public: `help` lists every parameter, and its errors speak Python."""

import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any, get_args

import numpy as np

from treestab.options.declare import Declaration, declarations
from treestab.options.gates import Gates, fail_on_of, judges
from treestab.options.model import Model
from treestab.options.perturb import ACTIONS
from treestab.options.reading import Reading
from treestab.options.running import Running
from treestab.options.spelling import errors_in_python, in_python
from treestab.options.tune import SIZE_OPTIONS

TYPES_OF_TEXT = {"FILE": "path", "ROW": "int or str", "AMOUNT": "float or str"}  # by placeholder
# By name, where the library takes other things than the command line does.
TYPES = {
    "data": "path, frame or array",
    "y": "array-like",
    "at": "path, frame or array",
    "new": "path, frame or array",
    "old": "path, frame or array",
    "edits": "path or frame",
    "tree": "path, FitResult or UpdateResult",
    "output": "path",
    "weight": "str or array-like",
    "exposure": "str or array-like",
    "group": "str or array-like",
    "ordered": "dict",
    "sheet": "str or int",
    "max_depth": "int or None",
    "like": "str or scikit-learn model",
    "against": "float or str",
    "column": "str",
    "omit": "bool, int or str, or a list of rows",
    "then": "dict, or a list of them",
    "own": "dict",
    **dict.fromkeys(ACTIONS, "float or str, a list of them, or a dict by row"),
}

# What no declaration says, because it is not true of the command line.
IN_THE_LIBRARY = {
    "data": "A file's path, a pandas or polars frame or Series, an Arrow table, an array or a "
    "list of rows. Without `y`, it holds the response too.",
    "y": "The response, with a value for each row, if `data` does not hold it.",
    "weight": "Case weights: a column's name, or a value for each row.",
    "exposure": "Exposure: a column's name, or a value for each row. It implies the Poisson loss.",
    "ordered": 'Levels from lowest to highest, as in {"cut": ["Fair", "Good", "Ideal"]}.',
    "max_depth": f"Levels of splits. None means no limit. Default: {Model.max_depth}.",
    "like": '"rpart" or "sklearn" for that program\'s defaults, or a scikit-learn tree, a '
    "Pipeline that ends in one, or a fitted search. Other options win.",
}


def public[**Parameters, Returned](
    *kinds: type, **described: str
) -> Callable[[Callable[Parameters, Returned]], Callable[Parameters, Returned]]:
    """Decorate a function of the library, whose docstring has a Returns section.

    NumPy's scalars, as a parameter grid gives them, reach the function as Python's.

    `kinds` are the dataclasses that declare its own options. `described` has a sentence for each
    other parameter.
    """
    declared = {
        name: declaration
        for kind in (Reading, Model, Gates, Running, *kinds)
        for name, declaration in declarations(kind)
    }

    sentences = IN_THE_LIBRARY | described

    def decorate(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
        @wraps(function)
        def call(*arguments: Parameters.args, **keywords: Parameters.kwargs) -> Returned:
            for name, value in keywords.items():
                keywords[name] = plain(value)
            with errors_in_python(*arguments, *keywords.values()):
                return function(*arguments, **keywords)

        signature = inspect.signature(function)
        parameters = list(_spelled_out(signature, function.__name__, declared))
        call.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        entries = [
            _entry(each.name, function.__name__, declared.get(each.name), sentences.get(each.name))
            for each in parameters
        ]
        summary, returns, rest = (inspect.getdoc(function) or "").partition("Returns\n-------")
        call.__doc__ = "\n".join(
            [summary + "Parameters", "----------", *entries, "", returns + rest]
        )
        return call

    return decorate


def plain(value: Any) -> Any:
    """NumPy's scalar as Python's."""
    return value.item() if isinstance(value, np.generic) else value


def asked_for[Asked](kind: Callable[..., Asked], **keywords: object) -> Asked:
    """A function's own options. They are Python's numbers by now, which their types cannot say."""
    return kind(**keywords)


def _spelled_out(
    signature: inspect.Signature, command: str, declared: Mapping[str, Declaration]
) -> Iterator[inspect.Parameter]:
    """The parameters, with `**options: Unpack[...]` as its keywords, for notebooks to complete."""
    for parameter in signature.parameters.values():
        if parameter.kind != parameter.VAR_KEYWORD:
            yield parameter.replace(annotation=parameter.empty)
            continue
        (keywords,) = get_args(parameter.annotation)
        for name in keywords.__annotations__:
            if judges(command, name):
                default: Any = declared[name].default
                yield inspect.Parameter(name, parameter.KEYWORD_ONLY, default=default)


def _entry(name: str, command: str, declaration: Declaration | None, sentence: str | None) -> str:
    """One parameter, as numpydoc has it."""
    kind = TYPES.get(name)
    if declaration:
        if name == "fail_on":
            declaration = replace(declaration, value=fail_on_of(command))
        kind, sentence = kind or _type_of(declaration), sentence or in_python(declaration.full_help)
    assert kind and sentence, f"Nothing describes the parameter {name!r} of {command}."
    if name == "group":
        sentence += " Give a column's name, or a value for each row."
    if command == "tune" and name in SIZE_OPTIONS:
        kind += ", or a list of them"
    return f"{name} : {kind}\n{textwrap.indent(textwrap.fill(sentence, 72), '    ')}"


def _type_of(declaration: Declaration) -> str:
    match declaration.value:
        case None:
            one = "bool"
        case tuple(choices):
            one = "{" + ", ".join(f'"{choice}"' for choice in choices) + "}"
        case type() as kind:
            one = kind.__name__
        case placeholder:
            one = TYPES_OF_TEXT.get(placeholder, "str")
    return f"{one}, or a list of them" if declaration.repeatable else one
