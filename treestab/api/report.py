"""The library's `report`."""

import os
from pathlib import Path
from typing import Unpack

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands import report as command
from treestab.data.load import Source
from treestab.files import refuse_to_overwrite, write_atomically
from treestab.options.resample import Resampling
from treestab.options.tipping import Tipping as Asked


class Report(Shown, command.ReportResult):
    """What `report` returns."""


def report(
    data: Source,
    *,
    output: str | os.PathLike[str] | None = None,
    top: int = Asked.top,
    min: float | None = None,
    max: float | None = None,
    replicates: int = Resampling.replicates,
    seed: int = Resampling.seed,
    **options: Unpack[Options],
) -> Report:
    """`fit`, `loo`, `tipping` and `resample` as one page, written to `output` if that is given."""
    request = Request("report", options, data)
    asked, how = Asked(top=top, min=min, max=max), Resampling(replicates=replicates, seed=seed)
    refuse_to_overwrite([output], [data])
    with request.working():
        shown = request.finish(Report, command.report(request.fit(data), asked, how))
    if output is not None:
        write_atomically(Path(output), [shown.to_html().encode()])
    return shown
