"""Messages name options as flags. For the library, this spells them as keywords."""

import re
from collections.abc import Iterable, Mapping

from treestab.options.declare import Declaration

# Messages put users' text in quotes, as `repr` does. An apostrophe within a word opens nothing.
_QUOTED = r"""(?<!\w)'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_FLAG = r"(?<![\w-])--(?P<flag>[a-z]+(?:-[a-z]+)*)(?![\w-])"
_VALUE = r"""(?: (?P<value>'[^']*'|"[^"]*"|[^\s;()`]*[^\s.,;:()`?]))?"""
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def in_python(
    message: str, declared: Mapping[str, Declaration], verbatim: Iterable[str] = ()
) -> str:
    """`--target` becomes `target=`, and `--loss poisson` becomes `loss="poisson"`.

    Only the flags in `declared` change. Text in quotes stays, and so does any of `verbatim`, such
    as the name of a file.
    """

    def respelled(match: re.Match[str]) -> str:
        name, word = (match["flag"] or "").replace("-", "_"), match["value"]
        if name not in declared:
            return match[0]
        if word and (literal := _literal(word, declared[name])):
            return f"{name}={literal}"
        keyword = f"{name}=True" if declared[name].value is None else f"{name}="
        return f"{keyword} {in_python(word, declared, verbatim)}" if word else keyword

    kept = [re.escape(text) for text in verbatim if "--" in text]
    return re.sub("|".join([*kept, _QUOTED, _FLAG + _VALUE]), respelled, message)


def _literal(word: str, declaration: Declaration) -> str | None:
    """The word after a flag as Python, or None if it is only the next word of the sentence."""
    if declaration.value is None:
        return None
    if isinstance(declaration.value, tuple):
        return f'"{word}"' if word in declaration.value else None
    if _NUMBER.fullmatch(word) or word[0] in "'\"" or word.isupper():
        return word
    is_prose = word.startswith("--") or re.fullmatch(r"[a-z]+(-[a-z]+)*", word)
    return None if is_prose else f'"{word}"'
