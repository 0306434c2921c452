"""`report` as JSON and CSV."""

from treestab.commands.report.result import ReportResult
from treestab.render import export
from treestab.render.export.columns import Columns
from treestab.render.export.parts import Json


def body(result: ReportResult) -> Json:
    cap = result.cap and {
        "amount": result.cap.amount,
        "rows": result.cap.rows,
        "share": result.cap.share,
    }
    return {name: part and export.body(part) for name, part in result.parts.items()} | {"cap": cap}


def table(result: ReportResult) -> Columns:
    return (export.table(result.loo) if result.loo else {}) | export.table(result.resample)
