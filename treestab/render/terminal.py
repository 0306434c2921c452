"""A document as text, coloured or not."""

import io
import re
from collections.abc import Iterable, Iterator

from rich.box import Box
from rich.cells import cell_len
from rich.console import Console, JustifyMethod, RenderableType
from rich.padding import Padding
from rich.segment import Segments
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
RULED = Box("    \n    \n ── \n" + "    \n" * 5)  # a line under the headers, and no other
GAP = 2  # between columns
SHORT_TEXT = 12
_GLUE = "\ue000"  # stands in for a space at which a line must not break
_UNBREAKABLE = re.compile(r" (<=|>=|<|>|->) |\bp = |\d (rows?|[mb]illion|trillion)\b")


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
            yield from _text(purpose).wrap(console, console.width)  # the console wraps no command
            yield from (Text("  " + line, "cyan") for line in wrapped(block, console.width - 2))


def _grid(grid: Grid, console: Console) -> Iterator[RenderableType]:
    """No cell wraps within its column: one that does not fit gets a line of its own."""
    cells = [[_text(cell, grid.tone(index)) for cell in row] for index, row in enumerate(grid.rows)]
    widths = _widths(grid, cells, console.width)
    table = Table(
        box=RULED,
        show_edge=False,
        padding=(0, 1, 0, 0),
        pad_edge=False,
        header_style="dim",
        border_style="dim",
    )
    for column, width in widths.items():
        justify: JustifyMethod = "right" if grid.align[column] == "r" else "left"
        header = Text(visible(grid.headers[column]))
        table.add_column(header, width=width, justify=justify, overflow="fold")
    for row in cells:
        table.add_row(*(row[each] if row[each].cell_len <= widths[each] else "" for each in widths))

    lines = console.render_lines(table, pad=False, new_lines=True)
    head = len(lines) - len(cells)
    yield from map(Segments, lines[:head])
    for row, line in zip(cells, lines[head:], strict=True):
        too_long = [each for each, cell in enumerate(row) if cell.cell_len > widths.get(each, 0)]
        if 0 in too_long:
            yield row[too_long.pop(0)]
        yield Segments(line)
        for column in too_long:
            label = _text(grid.headers[column] and f"{grid.headers[column]}: ", "quiet")
            yield Padding.indent(Text.assemble(label, row[column], overflow="fold"), GAP)
    if grid.note:
        yield _text(grid.note, "quiet")


def _widths(grid: Grid, cells: list[list[Text]], room: int) -> dict[int, int]:
    """The width of each column that stays in the table. Headers wrap before any cell leaves."""
    headers = dict(enumerate(map(visible, grid.headers)))
    words = {each: max(map(cell_len, headers[each].split()), default=1) for each in headers}
    lengths = {each: [row[each].cell_len for row in cells] for each in headers}
    least = {each: max([words[each], *lengths[each]]) for each in headers}

    def excess(widths: dict[int, int]) -> int:
        return sum(widths.values()) + GAP * (len(widths) - 1) - room

    while excess(least) > 0:
        # The longest text leaves first, and only then words and numbers, from the right.
        texts = [
            each
            for each in least
            if grid.align[each] == "l" and least[each] > max(words[each], SHORT_TEXT)
        ]
        column = max(texts, key=least.__getitem__) if texts else max(least)
        shorter = [length for length in lengths[column] if length < least[column]]
        if texts and (column == 0 or 2 * len(shorter) > len(cells)):
            least[column] = max([words[column], *shorter])
        elif column == 0:
            return {0: room}
        else:
            del least[column]
    widths = {each: max(least[each], cell_len(headers[each])) for each in least}
    while excess(widths) > 0:
        widths[max(widths, key=lambda each: widths[each] - least[each])] -= 1
    return widths
