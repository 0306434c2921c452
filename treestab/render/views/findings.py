"""The words for findings that several commands make."""

import math

from treestab.analysis.result import Finding
from treestab.options.gates import MAX_SHIFT
from treestab.render.views.tree import place
from treestab.render.wording import number

REPLAY = "Replay it:"
EFFECTS = {
    "flip": "flips {}",
    "nudge": "moves rows across {}",
    "column": "takes {} to another column",
}


def shift(finding: Finding) -> str:
    """How far, as in "by 250" or "by 7.2%"."""
    size = finding.size or 0
    if not finding.is_relative:
        return f"by {number(size, 4)}"
    return "away from 0" if math.isinf(size) else f"by {number(100 * size, 3)}%"


def effect(finding: Finding) -> str:
    """What a change did, as in "flips the first split"."""
    if finding.rule == MAX_SHIFT:
        return f"shifts a prediction {shift(finding)}"
    return EFFECTS[finding.rule].format(place(finding.node or ""))
