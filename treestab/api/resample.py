"""The library's `resample`."""

from typing import Unpack

from treestab.analysis.tables import Table
from treestab.api.public import asked_for, public
from treestab.api.request import Options, Request, Values
from treestab.commands.resample import result as command
from treestab.options.declare import Number, Whole
from treestab.options.resample import Method, Resampling, Scope


@public(Resampling, Scope, splits="Make `to_frame()` and `to_dict()` list every sample's splits.")
def resample(
    data: Table,
    y: Values | None = None,
    *,
    method: Method = Resampling.method,
    replicates: Whole = Resampling.replicates,
    seed: Whole = Resampling.seed,
    fraction: Number | None = None,
    noise: Number | None = None,
    scheduler: str | None = None,
    group: str | Values | None = None,
    at: Table | None = None,
    splits: bool = Scope.splits,
    **options: Unpack[Options],
) -> command.ResampleResult:
    """How often each split comes back from other samples, and how far predictions shift.

    Returns
    -------
    ResampleResult
        `survival` and `cuts` are by node, and `first_columns`, `used_anywhere` and `importance`
        by column. `depths` has the columns and cuts chosen at each depth, and `sizes` the share
        of trees with each number of leaves. `to_frame()` has each row's shift and band, and
        `splits_frame()` every split of every sample's tree.

    Examples
    --------
    >>> result = treestab.resample("diabetes.csv", max_depth=2, replicates=200)
    >>> list(result.first_columns)[:2]
    ['s5', 'bmi']
    >>> result.cuts["root"].low < 4.6 < result.cuts["root"].high
    True
    """
    request = Request("resample", options, data, at)
    how = asked_for(
        Resampling,
        method=method,
        replicates=replicates,
        seed=seed,
        fraction=fraction,
        noise=noise,
        scheduler=scheduler,
    )
    with request.working():
        fitted = request.fit(data, y, group=group)
        new_rows = None if at is None else request.read_rows(at, fitted.data)
        return request.complete(command.resample(fitted, how, new_rows, splits))
