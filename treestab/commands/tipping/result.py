"""The whole of `tipping`."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Result
from treestab.analysis.splits import Split
from treestab.analysis.view import TreeView
from treestab.arrays import Floats
from treestab.commands.tipping.guarantee import Guarantee, guarantee
from treestab.commands.tipping.omission import fewest_omissions
from treestab.commands.tipping.points import Found, Points, TippingRow
from treestab.commands.tipping.probe import Probe
from treestab.errors import InputError
from treestab.options.tipping import Tipping


@dataclass(frozen=True)
class Omit:
    """The fewest rows that were found to tip the split by their absence, and its successor."""

    positions: tuple[int, ...]
    rows: tuple[int, ...]
    minimal: bool
    split: Split | None


@dataclass(frozen=True, eq=False)
class TippingResult(Result):
    """What it takes to tip one split: by revising a response, or by omitting rows."""

    command = "tipping"

    tree: TreeView
    asked: Tipping
    node: str
    rows: tuple[TippingRow, ...]  # nearest first
    tried: int  # rows that were considered; 0 where revising a response has no meaning
    is_nearest: bool  # otherwise the search was cut short, and nearer points may exist
    lowest: float | None  # that a response may be: --min, or 0 where none is negative
    deviation: float  # of the node's responses
    omit: Omit | None
    guarantee: Guarantee | None


def tipping(fitted: Fitted, asked: Tipping, position: int | None) -> TippingResult:
    """`position` asks about one row of the data alone."""
    node = fitted.tree.find(asked.node)
    path, data = fitted.tree.paths[node], fitted.data
    if not fitted.tree.nodes.is_split[node]:
        raise InputError(
            f"Node {path} is a leaf, so it has no split to tip. `treestab fit` shows the tree."
        )
    probe = Probe(fitted, node, asked.to)
    if position is not None and position not in probe.positions:
        raise InputError(
            f"Row {data.numbered(position)} is not in node {path}. Choose another row or node."
        )

    if data.response.levels and (position, asked.min, asked.max) != (None, None, None):
        raise InputError(
            "A class has no tipping point, so --row, --min and --max do not apply. Try `treestab "
            "perturb --row N --set CLASS`, or leave them out for the fewest omissions."
        )

    found, tried, lowest, promise = Found([], is_nearest=True), 0, None, None
    if not data.response.levels:
        lowest = _lowest(asked, data.response.values)
        points = Points(probe, lowest, asked.max, asked.top)
        only = None if position is None else int(np.searchsorted(probe.positions, position))
        found, tried = points.find(only), len(probe) if only is None else 1
        promise = guarantee(points.solver) if points.solver else None
    return TippingResult(
        tree=TreeView(fitted),
        asked=asked,
        node=path,
        rows=tuple(found.rows),
        tried=tried,
        is_nearest=found.is_nearest,
        lowest=lowest,
        deviation=float(probe.fitted.data.response.values.std(ddof=1)),
        omit=_omit(probe),
        guarantee=promise,
        data=data,
        model=fitted.model,
    )


def _lowest(asked: Tipping, responses: Floats) -> float | None:
    """--min, which defaults to 0 where no response is negative."""
    is_above_zero = responses.min() >= 0 and (asked.max is None or asked.max > 0)
    return 0.0 if asked.min is None and is_above_zero else asked.min


def _omit(probe: Probe) -> Omit | None:
    """The fewest omissions, in terms of the whole table's rows."""
    if (found := fewest_omissions(probe)) is None:
        return None
    positions, rows = probe.positions[found.positions], probe.fitted.data.rows[found.positions]
    split = probe.split_without(found.positions)
    return Omit(tuple(positions.tolist()), tuple(rows.tolist()), found.minimal, split)
