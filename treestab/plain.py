"""Keeping users' text as text, wherever it is shown."""

import re

# Control characters, line separators, and the marks that reorder text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LOG_COMMAND = re.compile(r"^(?:[ \t]|\x1b\[[\d;]*m)*(?=::)|(?<=##)(?=\[|vso\[)", re.MULTILINE)


def visible(text: str) -> str:
    """The text with anything that could act on a terminal or a parser spelled out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def inert_in_logs(text: str) -> str:
    """CI services obey `::command::` at the start of a line, and `##[command]` anywhere."""
    return _LOG_COMMAND.sub(lambda match: match[0] + "\\", text)
