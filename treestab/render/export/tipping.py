"""`tipping` as JSON and CSV."""

import math

import numpy as np

from treestab.commands.tipping.points import Tip
from treestab.commands.tipping.result import TippingResult
from treestab.render.export.columns import Columns, from_records, identify
from treestab.render.export.parts import Json
from treestab.render.export.tree import split_json
from treestab.render.wording import rule


def _tip(tip: Tip | None) -> Json | None:
    if tip is None:
        return None
    return {
        "at": tip.at,
        "split": split_json(tip.split),
        "past": tip.past,
        "exact": tip.exact,
        "far_outside": tip.is_far,
    }


def body(result: TippingResult) -> Json:
    omit, guarantee, lowest = result.omit, result.guarantee, result.lowest
    return {
        "node": result.node,
        "to": result.asked.to,
        "split": split_json(result.tree[result.node].split),
        "deviation": result.deviation,
        "tried": result.tried,
        "is_nearest": result.is_nearest,
        "lowest": None if lowest == -math.inf else lowest,
        "rows": [
            {
                "row": row.row,
                "label": result.data.label(row.position),
                "value": row.value,
                "down": _tip(row.down),
                "up": _tip(row.up),
            }
            for row in result.rows
        ],
        "omit": omit
        and {"rows": omit.rows, "minimal": omit.minimal, "split": split_json(omit.split)},
        "guarantee": guarantee and {"radius": guarantee.radius, "exact": guarantee.exact},
    }


def table(result: TippingResult) -> Columns:
    records: list[dict[str, object]] = []
    for row in result.rows:
        records.append({"value": row.value})
        for name, tip in (("down", row.down), ("up", row.up)):
            records[-1] |= (
                {name: tip.at, f"{name}_split": rule(tip.split, full=True)} if tip else {}
            )
    positions = np.array([row.position for row in result.rows], dtype=np.intp)
    names = ["value", "down", "down_split", "up", "up_split"]
    return identify(result.data, positions) | from_records(
        records, names, {"down_split", "up_split"}
    )
