"""Users' text as one inert word of a command: for a POSIX shell, for Windows, or for Python.

Nothing that a CI service would obey may be left in it, since escaping that would change the word.
"""

import os
import re
import shlex

from treestab.plain import visible

ON_WINDOWS = os.name == "nt"
_PLAIN_ON_WINDOWS = re.compile(r"(?!::)[\w./\\:+-]+")
_QUOTES_ON_WINDOWS = '"\u201c\u201d\u201e'  # PowerShell takes the curly ones for straight
_LOG_COMMAND = re.compile(r"#(?=#(vso)?\[)")


def for_shell(word: str) -> str:
    return _for_windows(word) if ON_WINDOWS else _for_posix(word)


def for_python(value: object) -> str:
    return _LOG_COMMAND.sub(r"\\x23", repr(value))


def _for_posix(word: str) -> str:
    if visible(word) == word:
        # A shell drops the empty quotes.
        return _LOG_COMMAND.sub("#''", "''" * word.startswith("::") + shlex.quote(word))
    spelled = (
        chr(byte) if 32 <= byte < 127 and byte not in b"'\\#" else f"\\x{byte:02x}"
        for byte in os.fsencode(word)
    )
    return f"$'{''.join(spelled)}'"


def _for_windows(word: str) -> str:
    """Double quotes serve both cmd and PowerShell. Where they differ, this follows PowerShell."""

    def escaped(character: str) -> str:
        if character in _QUOTES_ON_WINDOWS:
            return character * 2
        if character in "$`":
            return f"`{character}"
        return character if visible(character) == character else f"$([char]{ord(character)})"

    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + _LOG_COMMAND.sub("#`", "".join(map(escaped, word))) + '"'
