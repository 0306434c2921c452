"""`report`: the verdicts that it opens with."""

from collections.abc import Iterator

from treestab.commands.report import ReportResult
from treestab.render.document import Block, Paragraph
from treestab.render.views import fit, loo, resample, tipping


def body(result: ReportResult, full: bool = False) -> Iterator[Block]:
    yield fit.verdict(result.fit)
    if result.loo:
        yield Paragraph(loo.verdict(result.loo, named=False).text)
    if result.tipping:
        yield Paragraph(tipping.verdict(result.tipping, named=False).text)
    yield Paragraph(resample.verdict(result.resample, named=False).text)
