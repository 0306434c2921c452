"""`tune` as JSON and CSV."""

import numpy as np

from treestab.commands.tune.result import Candidate, TuneResult
from treestab.render.export.columns import Columns
from treestab.render.export.parts import Json


def _figures(candidate: Candidate) -> Json:
    return {
        "leaves": candidate.leaves,
        "depth": candidate.depth,
        "error": candidate.error,
        "se": candidate.se,
        "skill": candidate.skill,
        "skill_se": candidate.skill_se,
        "shift": candidate.shift,
        "ruled_out": candidate.ruled_out,
    }


def body(result: TuneResult) -> Json:
    return {
        "folds": result.tuning.folds,
        "seed": result.tuning.seed,
        "group": result.tuning.group,
        "single_leaf": {"error": result.single_leaf.value, "se": result.single_leaf.se},
        "candidates": [{"settings": each.settings, **_figures(each)} for each in result.candidates],
        "recommended": result.recommended,
        "recommended_paired": result.recommended_paired,
        "best": result.best,
        "own": result.own,
    }


def table(result: TuneResult) -> Columns:
    """A line for each candidate. A setting that a candidate leaves alone is empty."""
    candidates, positions = result.candidates, np.arange(len(result.candidates))
    records = [
        {name: each.value_of(name) for name in result.varied} | _figures(each)
        for each in candidates
    ]
    columns = {
        name: np.array([np.nan if each[name] is None else each[name] for each in records])
        for name in records[0]
    }
    marks = {"recommended": result.recommended, "best": result.best, "own": result.own}
    return columns | {name: positions == position for name, position in marks.items()}
