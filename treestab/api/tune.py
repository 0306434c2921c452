"""The library's `tune`."""

from collections.abc import Iterable, Mapping
from typing import Any, Unpack

from treestab.analysis.tables import Table
from treestab.api.public import asked_for, plain, public
from treestab.api.request import Request, TableOptions, Values
from treestab.commands.tune import result as command
from treestab.errors import InputError
from treestab.options.declare import Number, Whole, flag
from treestab.options.model import DEPTH_LIMIT, LossName
from treestab.options.tune import SIZE_OPTIONS, Tuning
from treestab.tree.training import Training


class TuneOptions(TableOptions, total=False):
    """The shared keywords. Each of those that limit the tree's size may be a list."""

    loss: LossName | None
    power: Number | None
    max_depth: Whole | Iterable[Whole | None] | None
    min_split: Whole | Iterable[Whole] | None
    min_leaf: Whole | Iterable[Whole] | None
    min_weight: Number | Iterable[Number | None] | None
    min_decrease: Number | Iterable[Number | None] | None
    min_gain: Number | Iterable[Number] | None
    max_leaves: Whole | Iterable[Whole | None] | None
    ccp_alpha: Number | Iterable[Number | None] | None
    cp: Number | Iterable[Number | None] | None
    like: object


@public(
    Tuning,
    own='Your own value of each option that is given as a list, as in {"min_leaf": 500}, for '
    "the grid's line of your own settings. Default: the value that `fit` would take.",
)
def tune(
    data: Table,
    y: Values | None = None,
    *,
    folds: Whole = Tuning.folds,
    seed: Whole = Tuning.seed,
    group: str | Values | None = None,
    own: Mapping[str, Number] | None = None,
    **options: Unpack[TuneOptions],
) -> command.TuneResult:
    """Cross-validate trees of several sizes, and recommend one.

    It walks the pruning sequence from a single leaf upward. If options that limit the tree's size
    are given as lists, it tries every combination of their values instead.

    Returns
    -------
    TuneResult
        `candidates` holds each tree's `settings`, `leaves`, `error`, `se` and `skill`.
        `recommended`, `best` and `own` are positions in it. `to_frame()` has a line for each.

    Examples
    --------
    >>> result = treestab.tune("diabetes.csv", min_leaf=[10, 40], max_depth=[1, 2, 3])
    >>> settings = result.candidates[result.recommended].settings
    >>> settings["max_depth"]
    2
    >>> tree = treestab.fit("diabetes.csv", **settings)
    """
    tuning, (single, grid) = asked_for(Tuning, folds=folds, seed=seed), _sorted_out(options)
    for name in (own or {}).keys() - grid.keys():
        raise InputError(f"own has {name!r}, which is not an option that is given as a list.")
    request = Request(
        "tune", single | {name: plain(value) for name, value in (own or {}).items()}, data
    )
    with request.working():
        if isinstance(options.get("like"), str | None):
            rows = request.load(data, y, group=group)
            training = Training.prepare(rows, request.model)
        else:  # a fitted model is checked against the data, and its choices at ties are followed
            fitted = request.fit(data, y, group=group)
            rows, training = fitted.data, fitted.training
        return request.complete(command.tune(rows, training, tuning, request.options, grid))


def _sorted_out(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The options with one value, and those with several."""
    single, grid = dict(options), {}
    for name, listed in options.items():
        if name in SIZE_OPTIONS and isinstance(listed, Iterable) and not isinstance(listed, str):
            values = [*map(plain, listed)]
            if name == "max_depth":
                values = [DEPTH_LIMIT if each is None else each for each in values]
            if not values:
                raise InputError(f"{flag(name)} is an empty list. Give at least one value.")
            if len(values) == 1:
                single[name] = values[0]
            else:
                grid[name] = [each for at, each in enumerate(values) if each not in values[:at]]
                del single[name]
    return single, grid
