"""The whole of `tipping`."""

from dataclasses import dataclass

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Result
from treestab.analysis.splits import Split
from treestab.analysis.view import TreeView
from treestab.commands.tipping.guarantee import Guarantee, guarantee
from treestab.commands.tipping.omission import fewest_omissions
from treestab.commands.tipping.points import Points, TippingRow
from treestab.commands.tipping.probe import Probe
from treestab.errors import InputError
from treestab.options.tipping import Tipping


@dataclass(frozen=True)
class Omit:
    positions: tuple[int, ...]
    rows: tuple[int, ...]
    minimal: bool
    split: Split | None


@dataclass(frozen=True, eq=False)
class TippingResult(Result):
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
    node = fitted.tree.find(asked.node)
    path, data = fitted.tree.paths[node], fitted.data
    if not fitted.tree.nodes.is_split[node]:
        raise InputError(
            f"Node {path} is a leaf, so it has no split to tip. `treestab fit` shows the tree."
        )
    probe = Probe(fitted, node, asked.to)
    if position is not None and position not in probe.positions:
        raise InputError(
            f"Row {data.rows[position]} is not in node {path}. Choose another row or node."
        )

    rows: list[TippingRow] = []
    tried, promise, is_nearest, lowest = 0, None, True, asked.min
    if not data.response.levels:
        if (
            lowest is None
            and data.response.values.min() >= 0
            and (asked.max is None or asked.max > 0)
        ):
            lowest = 0.0
        points = Points(
            probe,
            -np.inf if lowest is None else lowest,
            np.inf if asked.max is None else asked.max,
            asked.top,
        )
        only = None if position is None else int(np.searchsorted(probe.positions, position))
        (rows, is_nearest), tried = points.find(only), len(probe) if only is None else 1
        promise = guarantee(points.lines) if points.lines else None
    elif position is not None or asked.min is not None or asked.max is not None:
        raise InputError(
            "A class has no tipping point, so --row, --min and --max do not apply. Try `treestab "
            "perturb --row N --set CLASS`, or leave them out for the fewest omissions."
        )

    omit = None
    if found := fewest_omissions(probe):
        positions = probe.positions[found.positions]
        split = probe.split_without(found.positions)
        omit = Omit(
            tuple(positions.tolist()), tuple(data.rows[positions].tolist()), found.minimal, split
        )
    values = probe.fitted.data.response.values
    return TippingResult(
        tree=TreeView(fitted),
        asked=asked,
        node=path,
        rows=tuple(rows),
        tried=tried,
        is_nearest=is_nearest,
        lowest=lowest,
        deviation=float(values.std(ddof=1)),
        omit=omit,
        guarantee=promise,
        data=data,
        model=fitted.model,
    )
