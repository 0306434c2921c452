"""`resample` as JSON and CSV."""

from collections.abc import Iterator

import numpy as np
import orjson

from treestab.analysis.splits import Split
from treestab.commands.resample.bands import RowBands
from treestab.commands.resample.choices import Cuts
from treestab.commands.resample.result import ResampleResult
from treestab.errors import InputError
from treestab.render.export.columns import Columns, identify, paths
from treestab.render.export.parts import Json, objects, row_objects
from treestab.render.export.tree import tree_json
from treestab.render.views.resample import thresholds_by_column
from treestab.render.wording import rule

QUANTILES = (0, 0.025, 0.25, 0.5, 0.75, 0.975, 1)


def body(result: ResampleResult) -> Json:
    how = result.resampling
    thresholds = {
        name: dict(zip(map(str, QUANTILES), np.quantile(values, QUANTILES).tolist(), strict=True))
        for name, values in thresholds_by_column(result).items()
    }
    return {
        "replicates": how.replicates,
        "method": how.method,
        "seed": how.seed,
        "fraction": how.fraction,
        "noise": how.noise,
        "group": result.data.groups and result.data.groups.name,
        "tree": tree_json(result.tree),
        "first_split": {
            "kept": result.kept,
            "columns": result.first_columns,
            "thresholds": thresholds,
        },
        "splits": [
            {
                "node": path,
                "survival": result.survival[path],
                "error": result.survival_error[path],
                "cuts": _cuts(result.cuts[path]),
            }
            for path in result.survival
        ],
        "used_anywhere": result.used_anywhere,
        "depths": [
            {"depth": depth, "column": column, "share": choice.share, "cuts": _cuts(choice.cuts)}
            for depth, choices in enumerate(result.depths)
            for column, choice in choices.items()
        ],
        "importance": {
            column: {
                "fitted": its.fitted,
                "mean": its.mean,
                "sd": its.sd,
                "low": its.low,
                "high": its.high,
            }
            for column, its in result.importance.items()
        },
        "sizes": [{"leaves": leaves, "share": share} for leaves, share in result.sizes.items()],
        "mean_abs_shift": result.mean_abs_shift,
        "agreement": result.agreement,
        "rows": row_objects(result.data, **_figures(result.rows)),
        "at": result.at and row_objects(result.at.records, **_figures(result.at)),
        "replicate_splits": _split_objects(result) if result.has_every_split else None,
    }


def table(result: ResampleResult) -> Columns:
    """One line for each row, or each row of `--at`, or with `--splits` each sample's each split."""
    if result.lists_splits:
        return _split_table(result)
    rows = result.at or result.rows
    return identify(rows.records) | _figures(rows)


def _figures(rows: RowBands) -> Columns:
    low, high = rows.band
    return {"prediction": rows.predictions, "mean_abs_shift": rows.shifts, "low": low, "high": high}


def _cuts(cuts: Cuts) -> Json:
    return {
        "count": cuts.count,
        "low": cuts.low,
        "median": cuts.median,
        "high": cuts.high,
        "levels": cuts.levels,
        "levels_share": cuts.levels_share,
    }


def _split_objects(result: ResampleResult) -> Iterator[Json]:
    yield from objects(_split_columns(result, _every_split(result)))


def _split_table(result: ResampleResult) -> Columns:
    """A cell holds its levels as a JSON list, and the rule says it all in words."""
    splits = _every_split(result)
    levels = [split.levels and orjson.dumps(split.levels).decode() for split in splits]
    return _split_columns(result, splits) | {
        "levels": np.array(levels, dtype=object),
        "rule": np.array([rule(split, full=True) for split in splits], dtype=object),
    }


def _every_split(result: ResampleResult) -> list[Split]:
    if not result.has_every_split:
        raise InputError(
            "These trees are so large that only their upper splits were kept. Resample with "
            "splits=True to keep them all."
        )
    return list(result.sample_splits.describe(np.arange(len(result.sample_splits))))


def _split_columns(result: ResampleResult, splits: list[Split]) -> Columns:
    places = result.sample_splits.places
    return {
        "replicate": places.sample + 1,
        "node": np.array(list(places.paths()), dtype=object),
        "depth": places.depth.astype(np.int64),
        "original": paths(result.tree, places.original),
        "column": np.array([split.column for split in splits], dtype=object),
        "threshold": np.array([split.threshold for split in splits], dtype=float),
        "levels": np.fromiter((split.levels for split in splits), object, len(splits)),
        "missing": np.array([split.missing for split in splits], dtype=object),
        "rows": places.rows,
        "gain": places.gain,
    }
