"""One function for each command. `data` is a path or a DataFrame; see `Options` for the rest."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

import numpy as np

from treestab.analysis import fit as fitting
from treestab.analysis import perturb as perturbing
from treestab.analysis import report as reporting
from treestab.analysis import resample as resampling
from treestab.analysis.loo import result as leaving_out
from treestab.analysis.refresh import result as refreshing
from treestab.analysis.rows import find_row
from treestab.analysis.tipping import result as tipping_over
from treestab.api import results
from treestab.api.request import Options, Request
from treestab.data.load import Source, load_records
from treestab.errors import InputError
from treestab.files import refuse_to_overwrite, write_atomically
from treestab.options.edits import Amounts, Row, edits_from
from treestab.options.model import check_number
from treestab.options.resampling import Resampling
from treestab.options.tipping import Tipping


def fit(data: Source, *, node: str | None = None, **options: Unpack[Options]) -> results.Fit:
    """The tree, and how firm each split is. `node` chooses whose candidates are listed."""
    request = Request("fit", options, data)
    with request.working():
        return request.finish(results.Fit, fitting.fit(request.fit(data), node))


def leaf(
    data: Source,
    *,
    node: str = "root",
    against: float | str | None = None,
    **options: Unpack[Options],
) -> results.Leaf:
    """Why a node predicts what it does, and what predicting `against` would cost."""
    request = Request("leaf", options, data)
    with request.working():
        return request.finish(results.Leaf, fitting.leaf(request.fit(data), node, against))


def predict(data: Source, new: Source, **options: Unpack[Options]) -> results.Predict:
    """The leaf and the prediction of each row of `new`."""
    request = Request("predict", options, data, new)
    with request.working():
        fitted = request.fit(data)
        records = load_records(new, fitted.data, request.reading)
        return request.finish(results.Predict, fitting.predict(fitted, records))


def perturb(
    data: Source,
    *,
    row: Row | Iterable[Row] | None = None,
    set: Amounts | None = None,
    add: Amounts | None = None,
    omit: bool | Row | Iterable[Row] = False,
    at: Source | None = None,
    **options: Unpack[Options],
) -> results.Perturb:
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
        return request.finish(
            results.Perturb, perturbing.perturb(fitted, edits, request.has_id, records)
        )


def loo(
    data: Source,
    *,
    top: int = 10,
    group: str | None = None,
    verify: int = 0,
    **options: Unpack[Options],
) -> results.Loo:
    """The tree without each row, or each group. `verify` refits that many rows the slow way."""
    request = Request("loo", options, data)
    check_number("top", top, 1, whole=True)
    check_number("verify", verify, 0, whole=True)
    if group is not None and verify:
        raise InputError("--verify does not go with --group, which makes plain refits already.")
    with request.working():
        return request.finish(results.Loo, leaving_out.loo(request.fit(data, group), top, verify))


def tipping(
    data: Source,
    *,
    node: str = Tipping.node,
    row: Row | None = None,
    to: str = Tipping.to,
    top: int = Tipping.top,
    min: float | None = None,
    max: float | None = None,
    **options: Unpack[Options],
) -> results.Tipping:
    """The smallest revisions, and the fewest omissions, that change a split."""
    request, asked = Request("tipping", options, data), Tipping(node, to, top, min, max)
    with request.working():
        fitted = request.fit(data)
        position = None if row is None else find_row(fitted.data, row, request.has_id)
        return request.finish(results.Tipping, tipping_over.tipping(fitted, asked, position))


def resample(
    data: Source,
    *,
    method: str = Resampling.method,
    replicates: int = Resampling.replicates,
    seed: int = Resampling.seed,
    fraction: float | None = None,
    noise: float | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> results.Resample:
    """How often each split comes back from other samples, and how far predictions shift."""
    request, how = (
        Request("resample", options, data),
        Resampling(method, replicates, seed, fraction, noise, scheduler),
    )
    with request.working():
        return request.finish(results.Resample, resampling.resample(request.fit(data), how))


def diff(old: Source, new: Source, *, seed: int = 0, **options: Unpack[Options]) -> results.Diff:
    """What a data refresh did to the tree, why, and whether that is unusual."""
    request = Request("diff", options, old, new)
    check_number("seed", seed, 0, whole=True)
    with request.working():
        before, after = request.load_pair(old, new)
        return request.finish(
            results.Diff, refreshing.diff(before, after, request.model, request.has_id, seed)
        )


def report(
    data: Source,
    *,
    output: str | os.PathLike[str] | None = None,
    top: int = Tipping.top,
    min: float | None = None,
    max: float | None = None,
    replicates: int = Resampling.replicates,
    seed: int = Resampling.seed,
    **options: Unpack[Options],
) -> results.Report:
    """`fit`, `loo`, `tipping` and `resample` as one page, written to `output` if that is given."""
    request = Request("report", options, data)
    asked, how = Tipping(top=top, min=min, max=max), Resampling(replicates=replicates, seed=seed)
    refuse_to_overwrite([output], [data])
    with request.working():
        shown = request.finish(results.Report, reporting.report(request.fit(data), asked, how))
    if output is not None:
        write_atomically(Path(output), [shown.to_html().encode()])
    return shown
