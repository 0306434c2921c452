"""The library's `perturb`."""

from collections.abc import Iterable, Mapping
from typing import Unpack

import numpy as np

from treestab.analysis.tables import Table, as_source
from treestab.api.public import public
from treestab.api.request import Options, Request, Values
from treestab.commands import perturb as command
from treestab.data.second import load_columns
from treestab.errors import InputError
from treestab.options.perturb import Amounts, EditKeywords, Perturbing, Rows, edits_from


@public(
    Perturbing,
    row="Choose rows. An int is a row number, from 1, and text may be a label.",
    omit="True leaves the chosen rows out. A row or a list of rows leaves those out.",
    then="Further edits, each a dict of the keywords from `row` to `omit`.",
)
def perturb(
    data: Table,
    y: Values | None = None,
    *,
    row: Rows | None = None,
    where: str | Iterable[str] | None = None,
    column: str | None = None,
    set: Amounts | None = None,
    scale: Amounts | None = None,
    add: Amounts | None = None,
    floor: Amounts | None = None,
    cap: Amounts | None = None,
    omit: bool | Rows = False,
    then: EditKeywords | Iterable[EditKeywords] = (),
    edits: Table | None = None,
    at: Table | None = None,
    **options: Unpack[Options],
) -> command.PerturbResult:
    """What editing or omitting some rows does to the tree. The data itself is left as it is.

    Choose rows by `row` or `where`, and give actions, which apply in the order `set`, `scale`,
    `add`, `floor`, `cap`. With no rows chosen, `scale`, `floor` and `cap` apply to every row. An
    action may also name its own rows, as in `set={6: 0.1}` or `omit=[2, 3]`. The corrections in
    `edits` come before all else.

    Returns
    -------
    PerturbResult
        `before` and `after` are the two trees. `change` is the worst change between them, `node`
        is where it happens, and `max_shift` is the furthest that a prediction moves. `revised`,
        `removed` and `added` count rows. `to_frame()` has each row's two predictions.

    Examples
    --------
    >>> treestab.perturb("data.csv", row=6, set=0.1).change
    'flip'
    >>> treestab.perturb("data.csv", where="x in 3, 4", scale=1.5, cap=12).max_shift
    2.0
    """
    request = Request("perturb", options, data, edits, at)
    first = EditKeywords(
        row=row,
        where=where,
        column=column,
        set=set,
        scale=scale,
        add=add,
        floor=floor,
        cap=cap,
        omit=bool(omit) if isinstance(omit, np.bool_) else omit,
    )
    asked = edits_from([first, then] if isinstance(then, Mapping) else [first, *then])
    if not asked and edits is None:
        raise InputError("Say what to change, as in --row 6 --set 0.1 or --cap 15000.")
    with request.working():
        fitted = request.fit(data, y)
        corrections = (
            None if edits is None else load_columns(as_source(edits), fitted.data, request.reading)
        )
        result = command.perturb(
            fitted,
            asked,
            corrections,
            request.has_id,
            read_at=lambda like: None if at is None else request.read_rows(at, like),
        )
        return request.complete(result)
