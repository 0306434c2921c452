"""A document as text, coloured or not."""

import io
import re
from collections.abc import Iterable, Iterator

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from treestab.plain import inert_in_logs, visible
from treestab.render.document import (
    Block,
    Command,
    Facts,
    Grid,
    Heading,
    Outline,
    Paragraph,
    Tone,
    Verdict,
)
from treestab.render.replay import wrapped

WIDTH = 80
STYLES: dict[Tone, str] = {
    "plain": "",
    "strong": "bold",
    "quiet": "dim",
    "good": "green",
    "warn": "yellow",
    "bad": "red",
    "removed": "red",
    "added": "green",
}
GAP = "  "
NARROWEST_TEXT = 12
_GLUE = "\ue000"  # stands in for a space at which a line must not break
_UNBREAKABLE = re.compile(r" (<=|>=|<|>|->) |\d rows?\b")


def to_text(blocks: Iterable[Block], width: int = WIDTH, colour: bool = False) -> str:
    output = io.StringIO()
    console = Console(
        file=output,
        width=width,
        height=25,
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
    )
    previous: Block | None = None
    for block in blocks:
        runs_on = isinstance(previous, Heading) or (
            isinstance(previous, Paragraph) and isinstance(block, Paragraph)
        )
        if previous and not runs_on:
            console.print()
        for part in _parts(block, console):
            console.print(part, soft_wrap=isinstance(block, Command))
        previous = block
    lines = output.getvalue().replace(_GLUE, " ").split("\n")
    return inert_in_logs("\n".join(line.rstrip() for line in lines))


def _text(text: str, tone: Tone = "plain") -> Text:
    glued = _UNBREAKABLE.sub(lambda match: match[0].replace(" ", _GLUE), visible(text))
    return Text(glued, STYLES[tone], overflow="fold")


def _parts(block: Block, console: Console) -> Iterator[RenderableType]:
    match block:
        case Facts(pairs):
            table = Table.grid(padding=(0, 2))
            table.add_column(style="dim", no_wrap=True)
            table.add_column(overflow="fold")
            for name, text in pairs:
                table.add_row(name, _text(text))
            yield table
        case Verdict(text, tone):
            yield Text.assemble(_text(text, tone), style="bold")
        case Heading(text):
            yield _text(text, "strong")
        case Paragraph(text, tone):
            yield _text(text, tone)
        case Grid():
            yield from _grid(block, console)
        case Outline(lines):
            for line in lines:
                body = Text.assemble(*(_text(text, tone) for text, tone in line.spans))
                room = max(console.width - len(line.hanging), 20)
                for index, part in enumerate(body.wrap(console, room, overflow="fold")):
                    yield Text.assemble(
                        (line.hanging if index else line.lead, STYLES[line.tone]), part
                    )
        case Command(purpose):
            yield _text(purpose)
            yield from (Text("  " + line, "cyan") for line in wrapped(block, console.width - 2))


def _grid(grid: Grid, console: Console) -> Iterator[Text]:
    """Cells fold, and are never cut."""
    headers = [_text(header, "quiet") for header in grid.headers]
    rows = [[_text(cell, grid.tone(index)) for cell in row] for index, row in enumerate(grid.rows)]
    widths = _widths(grid, headers, rows, console.width - len(GAP) * (len(headers) - 1))

    def lines(cells: list[Text], at_bottom: bool = False) -> Iterator[Text]:
        columns = []
        for cell, width, align in zip(cells, widths, grid.align, strict=True):
            if max(map(cell_len, cell.plain.split(" "))) > width:  # better there than in a number
                cell.plain = cell.plain.replace(_GLUE, " ")
            columns.append(
                list(cell.wrap(console, width, justify="right" if align == "r" else "left"))
            )
        height = max(map(len, columns))
        for parts, width in zip(columns, widths, strict=True):
            at = 0 if at_bottom else len(parts)
            parts[at:at] = [Text(" " * width)] * (height - len(parts))
        return (Text(GAP).join(parts) for parts in zip(*columns, strict=True))

    yield from lines(headers, at_bottom=True)
    yield Text("─" * (sum(widths) + len(GAP) * (len(widths) - 1)), "dim")
    for row in rows:
        yield from lines(row)
    if grid.note:
        yield _text(grid.note, "quiet")


def _widths(grid: Grid, headers: list[Text], rows: list[list[Text]], room: int) -> list[int]:
    """If all does not fit, headers wrap first, then text, and only then words and numbers."""
    columns = range(len(headers))
    cells = [max((row[column].cell_len for row in rows), default=1) or 1 for column in columns]
    widths = [max(cells[column], headers[column].cell_len) for column in columns]
    words = [max(map(cell_len, header.plain.split()), default=1) for header in headers]
    for floors in (
        [*map(max, cells, words)],
        [
            NARROWEST_TEXT if align == "l" else max(cell, word)
            for align, cell, word in zip(grid.align, cells, words, strict=True)
        ],
        [2] * len(headers),
    ):
        while sum(widths) > room and (
            wide := [each for each in columns if widths[each] > floors[each]]
        ):
            widths[max(wide, key=lambda column: widths[column] - floors[column])] -= 1
    return widths
