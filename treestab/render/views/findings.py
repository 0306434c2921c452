"""The words for findings that several commands make."""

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


def effect(finding: Finding) -> str:
    """What a change did, as in "flips the first split"."""
    if finding.rule == MAX_SHIFT:
        return f"shifts a prediction by {number(finding.size or 0, 4)}"
    return EFFECTS[finding.rule].format(place(finding.node or ""))
