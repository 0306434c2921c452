"""`resample` as JSON and CSV."""

from dataclasses import asdict

import numpy as np

from treestab.commands.resample.result import ResampleResult
from treestab.render.export.columns import Columns, identify
from treestab.render.export.parts import Json, row_objects
from treestab.render.export.tree import tree_json
from treestab.render.views.resample import thresholds_by_column


def body(result: ResampleResult) -> Json:
    how, errors, shares = (
        asdict(result.resampling),
        result.survival_error,
        (0, 0.025, 0.25, 0.5, 0.75, 0.975, 1),
    )
    thresholds = {
        name: dict(zip(map(str, shares), np.quantile(values, shares).tolist(), strict=True))
        for name, values in thresholds_by_column(result).items()
    }
    return {
        **{name: how[name] for name in ("replicates", "method", "seed", "fraction", "noise")},
        "tree": tree_json(result.tree),
        "first_split": {
            "kept": result.kept,
            "columns": result.first_columns,
            "thresholds": thresholds,
        },
        "splits": [
            {
                "node": result.tree.structure.paths[node],
                "survival": float(result.survival[node]),
                "error": float(errors[node]),
            }
            for node in result.tree.structure.splits
        ],
        "used_anywhere": result.used_anywhere,
        "mean_abs_shift": result.mean_abs_shift,
        "agreement": result.agreement,
        "rows": row_objects(
            result.data,
            prediction=result.predictions,
            mean_abs_shift=result.row_shifts,
            low=result.band[0],
            high=result.band[1],
        ),
    }


def table(result: ResampleResult) -> Columns:
    figures = {"prediction": result.predictions, "mean_abs_shift": result.row_shifts}
    return identify(result.data) | figures | {"low": result.band[0], "high": result.band[1]}
