"""`predict` as JSON and CSV."""

from treestab.commands.predict import PredictResult
from treestab.render.export.columns import Columns, identify, paths, value_columns
from treestab.render.export.parts import Json, json_values, row_objects


def body(result: PredictResult) -> Json:
    leaves = paths(result.tree, result.leaves)
    return {
        "rows": row_objects(
            result.new, leaf=leaves, prediction=json_values(result, result.predictions)
        )
    }


def table(result: PredictResult) -> Columns:
    predictions = value_columns(result, "prediction", result.predictions)
    return identify(result.new) | {"leaf": paths(result.tree, result.leaves)} | predictions
