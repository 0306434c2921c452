"""Messages name options as flags. For the library, this spells them as keywords."""

import os
import pkgutil
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from functools import cache
from importlib import import_module

import treestab.options
from treestab.errors import InputError
from treestab.options.declare import Declaration, declarations

# Where the command line has a flag, and a result has a method.
METHODS = {
    "--full": "to_text(full=True)",
    "--format json": "to_dict()",
    "--format csv": "to_frame()",
    "--format sql": "to_sql()",
}
# Messages put users' text in quotes, as `repr` does. An apostrophe within a word opens nothing.
_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_COMMAND = r"`treestab [^`]*`"
_FLAG = r"(?<![\w-])--(?P<flag>[a-z]+(?:-[a-z]+)*)(?![\w-])"
_VALUE = r"""(?: (?P<value>'[^']*'|"[^"]*"|(?!--)[^\s;()`]*[^\s.,;:()`?]))?"""
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def in_python(message: str, verbatim: Iterable[str] = ()) -> str:
    """`--target` becomes `target=`, and `--loss poisson` becomes `loss="poisson"`.

    Only treestab's own flags change. Text in quotes stays, as do a whole command in backticks and
    any of `verbatim`, such as the name of a file or of a column.
    """

    def respelled(match: re.Match[str]) -> str:
        name, word = (match["flag"] or "").replace("-", "_"), match["value"]
        if (declaration := _every_option().get(name)) is None:
            return METHODS[match[0]] if match["method"] else match[0]
        ends_clause = message[match.end() : match.end() + 1] in ("", *".,;)")
        if word and (literal := _literal(word, declaration, ends_clause)):
            return f"{name}={literal}"
        keyword = f"{name}=True" if declaration.value is None else f"{name}="
        return f"{keyword} {word}" if word else keyword

    if "--" not in message:
        return message
    kept = [re.escape(text) for text in verbatim if re.search(_FLAG, text)]
    methods = f"(?P<method>{'|'.join(METHODS)})\\b"
    return re.sub("|".join([*kept, _COMMAND, _QUOTED, methods, _FLAG + _VALUE]), respelled, message)


@contextmanager
def errors_in_python(*arguments: object) -> Iterator[None]:
    """Respell any InputError. Text among the caller's `arguments` stays as it is."""
    try:
        yield
    except InputError as error:
        theirs = [str(each) for each in arguments if isinstance(each, str | os.PathLike)]
        error.args = (in_python(error.as_flags, theirs),)
        raise


@cache
def _every_option() -> dict[str, Declaration]:
    names = [each.name for each in pkgutil.iter_modules(treestab.options.__path__)]
    members = [
        kind for name in names for kind in vars(import_module(f"treestab.options.{name}")).values()
    ]
    return {
        name: each for kind in members if is_dataclass(kind) for name, each in declarations(kind)
    }


def _literal(word: str, declaration: Declaration, ends_clause: bool) -> str | None:
    """The word after a flag as Python, or None if it is only the next word of the sentence.

    A plain word is the value of an option that takes text if the clause ends with it, as in
    "try --separator space." Elsewhere, a message must quote such a value.
    """
    if declaration.value is None:
        return None
    if isinstance(declaration.value, tuple):
        return f'"{word}"' if word in declaration.value else None
    if _NUMBER.fullmatch(word) or word[0] in "'\"" or word.isupper():
        return word
    is_plain = re.fullmatch(r"[a-z]+([-'][a-z]+)*", word)
    is_last_text = ends_clause and isinstance(declaration.value, str)
    return f'"{word}"' if is_last_text or not is_plain else None
