"""A document as Markdown, for a pull-request comment or a job summary."""

import re
from collections.abc import Iterable, Sequence

from treestab.plain import inert_in_logs, visible
from treestab.render.document import (
    Block,
    Command,
    Facts,
    Grid,
    Heading,
    Outline,
    Paragraph,
    Verdict,
)
from treestab.render.replay import wrapped
from treestab.render.terminal import WIDTH

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_PUNCTUATION = re.compile(r"[\\`*_\[\]|~$<>&]|^[-+#=]")
_LIST_NUMBER = re.compile(r"^\d+(?=[.)] )")
# GitHub makes links, mentions and emoji of these even when escaped; a word joiner stops it.
# It goes before the dot of "www.", or it would become part of the link.
_AUTOLINK = re.compile(r"@|#(?=\d)|:(?=\S)|www(?=\.)", re.IGNORECASE)


def to_markdown(blocks: Iterable[Block]) -> str:
    return inert_in_logs("\n\n".join(filter(None, map(_block, blocks))) + "\n")


def _escaped(text: str) -> str:
    text = _PUNCTUATION.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), visible(text))
    text = _LIST_NUMBER.sub(lambda match: match[0] + "\\", text)
    return _AUTOLINK.sub(lambda match: match[0] + "&#8288;", text)


def _fenced(lines: Sequence[str], language: str) -> str:
    text = "\n".join(map(visible, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _block(block: Block) -> str | None:
    match block:
        case Facts(pairs):
            return "\n".join(f"- {name}: {_escaped(text)}" for name, text in pairs)
        case Verdict(text):
            return f"**{_escaped(text)}**"
        case Heading(text):
            return f"### {_escaped(text)}"
        case Paragraph(text):
            return _escaped(text)
        case Grid(headers, align, rows):
            rule = ["---:" if letter == "r" else "---" for letter in align]
            cells = [map(_escaped, headers), rule, *(map(_escaped, row) for row in rows)]
            table = "\n".join(f"| {' | '.join(row)} |" for row in cells)
            return table + (f"\n\n{_escaped(block.note)}" if block.note else "")
        case Outline(lines, is_diff):
            return _fenced([line.text for line in lines], "diff" if is_diff else "text")
        case Command(purpose):
            return f"{_escaped(purpose)}\n\n{_fenced(wrapped(block, WIDTH), block.language)}"
    return None
