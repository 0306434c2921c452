"""What a result says, laid out once for the terminal, Markdown and HTML.

Every string is plain text. Each format escapes it in its own way.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["plain", "strong", "quiet", "good", "warn", "bad", "removed", "added"]
Span = tuple[str, Tone]
TONES: dict[str, Tone] = {
    "clear": "good",
    "fragile": "warn",
    "tied": "bad",
    "real": "good",
    "unproven": "bad",
    "same": "good",
    "relabel": "good",
    "nudge": "warn",
    "flip": "bad",
}


@dataclass(frozen=True)
class Facts:
    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Verdict:
    text: str
    tone: Tone


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Grid:
    """`align` has a letter for each column: l for text, w for a word, r for a number."""

    headers: Sequence[str]
    align: str
    rows: Sequence[Sequence[str]]
    tones: Sequence[Tone] = ()  # of the first rows
    note: str = ""

    def tone(self, row: int) -> Tone:
        return self.tones[row] if row < len(self.tones) else "plain"


@dataclass(frozen=True)
class Line:
    """`lead` starts the line, and `hanging` starts each part of it that wraps."""

    lead: str
    hanging: str
    spans: Sequence[Span]
    tone: Tone = "quiet"  # of the lead

    @property
    def text(self) -> str:
        return self.lead + "".join(text for text, _ in self.spans)


@dataclass(frozen=True)
class Outline:
    lines: Sequence[Line]
    is_diff: bool = False


@dataclass(frozen=True)
class Command:
    """`words` are already quoted, and lines may break between them."""

    purpose: str
    words: Sequence[str]
    language: Literal["sh", "python"] = "sh"


@dataclass(frozen=True)
class Picture:
    """Only HTML shows these."""

    caption: str
    markup: object = field(repr=False)
    wide: bool = False


Block = Facts | Verdict | Heading | Paragraph | Grid | Outline | Command | Picture
