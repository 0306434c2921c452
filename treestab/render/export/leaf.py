"""`leaf` as JSON and CSV."""

from treestab.commands.leaf import LeafResult
from treestab.render.export.columns import Columns, cells, identify
from treestab.render.export.parts import Json


def body(result: LeafResult) -> Json:
    other = result.against
    return {
        "node": result.node,
        "rows": result.rows,
        "weight": result.weight,
        "value": result.value,
        "loss": result.loss,
        "against": other and {"value": other.value, "loss": other.loss, "extra": other.extra},
    }


def table(result: LeafResult) -> Columns:
    response = cells(result.data.response)[result.positions]
    figures = {"response": response, "residual": result.residuals, "loss": result.losses}
    return identify(result.data, result.positions) | figures
