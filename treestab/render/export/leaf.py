"""`leaf` as JSON and CSV."""

from dataclasses import asdict

from treestab.commands.leaf import LeafResult
from treestab.render.export.columns import Columns, cells, identify
from treestab.render.export.parts import Json


def body(result: LeafResult) -> Json:
    figures = {name: getattr(result, name) for name in ("node", "rows", "weight", "value", "loss")}
    return figures | {"against": result.against and asdict(result.against)}


def table(result: LeafResult) -> Columns:
    response = cells(result.data.response)[result.positions]
    figures = {"response": response, "residual": result.residuals, "loss": result.losses}
    return identify(result.data, result.positions) | figures
