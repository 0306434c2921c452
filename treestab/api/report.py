"""The library's `report`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from treestab.analysis.tables import Table
from treestab.api.public import asked_for, public
from treestab.api.request import Options, Request, Values
from treestab.commands.report import result as command
from treestab.files import write_atomically
from treestab.options.declare import Number, Whole
from treestab.options.report import Reporting
from treestab.options.resample import Resampling
from treestab.options.tipping import Tipping
from treestab.options.tune import Tuning


@public(Tipping, Tuning, Resampling, Reporting, output="Write the page to this file.")
def report(
    data: Table,
    y: Values | None = None,
    *,
    output: str | os.PathLike[str] | None = None,
    group: str | Values | None = None,
    top: Whole = Tipping.top,
    min: Number | None = None,
    max: Number | None = None,
    replicates: Whole = Resampling.replicates,
    folds: Whole = Tuning.folds,
    seed: Whole = Resampling.seed,
    **options: Unpack[Options],
) -> command.ReportResult:
    """One page for a model review: what to make of the tree, and the evidence.

    Returns
    -------
    ReportResult
        `to_html()` is the page. `fit`, `tune`, `loo`, `tipping` and `resample` hold the results
        that it rests on.

    Examples
    --------
    >>> result = treestab.report("diabetes.csv", max_depth=2, min_leaf=20, replicates=50)
    >>> result.tune.candidates[result.tune.own].has_skill
    True
    """
    request = Request("report", options, data, writes=[output])
    asked = asked_for(Tipping, top=top, min=min, max=max)
    resampling = asked_for(Resampling, replicates=replicates, seed=seed)
    tuning = asked_for(Tuning, folds=folds, seed=seed)
    with request.working():
        fitted = request.fit(data, y, group=group)
        found = command.report(fitted, request.options, asked, resampling, tuning)
        parts = {name: request.complete(part) for name, part in found.parts.items() if part}
        result = request.complete(replace(found, **parts))
    if output is not None:
        write_atomically(Path(output), [result.to_html().encode()])
    return result
