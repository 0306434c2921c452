"""What a result says to someone who called it from Python: keywords, and not flags."""

from collections.abc import Iterable
from dataclasses import replace

from treestab.analysis.result import Result
from treestab.options.spelling import in_python
from treestab.render.document import Block, Command, Facts, Grid, Paragraph, Verdict


def spelled_for(result: Result, blocks: Iterable[Block]) -> list[Block]:
    """The blocks as they are for the command line, and respelled for the library."""
    if result.options_to_type is not None:
        return list(blocks)
    theirs = [text for text in _users_text(result) if "--" in text]

    def respelled(block: Block) -> Block:
        match block:
            case Paragraph(text) | Verdict(text):
                return replace(block, text=in_python(text, theirs))
            case Facts(pairs):
                return Facts([(name, in_python(text, theirs)) for name, text in pairs])
            case Grid(note=note):
                return replace(block, note=in_python(note, theirs))
            case Command(purpose):
                return replace(block, purpose=in_python(purpose, theirs))
        return block

    return list(map(respelled, blocks))


def _users_text(result: Result) -> Iterable[str]:
    """The names of files, columns and levels, which sentences hold without quotes."""
    data = result.data
    for table in (data, *filter(None, [result.second_table])):
        yield from (table.origin.name, *table.origin.columns_set_aside)
        columns = [*table.predictors, table.labels, *data.modelled(), data.groups]
        for column in filter(None, columns):
            yield from (column.name, *column.levels)
