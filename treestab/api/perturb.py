"""The library's `perturb`."""

from collections.abc import Iterable
from typing import Unpack

import numpy as np

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands import perturb as command
from treestab.data.load import Source, load_records
from treestab.options.perturb import Amounts, Row, edits_from


class Perturb(Shown, command.PerturbResult):
    """What `perturb` returns."""


def perturb(
    data: Source,
    *,
    row: Row | Iterable[Row] | None = None,
    set: Amounts | None = None,
    add: Amounts | None = None,
    omit: bool | Row | Iterable[Row] = False,
    at: Source | None = None,
    **options: Unpack[Options],
) -> Perturb:
    """What changing some responses, or omitting some rows, does to the tree.

    Give `row` and one action, as in `row=6, set=0.1`, or let actions name their own rows, as in
    `set={6: 0.1}, omit=[2, 3]`. An int is a row number, and text may be a label.
    """
    request, edits = (
        Request("perturb", options, data, at),
        edits_from(row, set, add, bool(omit) if isinstance(omit, np.bool_) else omit),
    )
    with request.working():
        fitted = request.fit(data)
        records = None if at is None else load_records(at, fitted.data, request.reading)
        return request.finish(Perturb, command.perturb(fitted, edits, request.has_id, records))
