"""The keys that every JSON output has."""

from treestab.analysis.result import Check, Result
from treestab.data.dataset import Records
from treestab.options.declare import values_of
from treestab.render.export import body
from treestab.render.export.parts import Json
from treestab.render.views.check import describe
from treestab.render.views.intake import notices
from treestab.version import __version__

SCHEMA = 1


def payload(result: Result) -> Json:
    return {
        "schema": SCHEMA,
        "command": result.command,
        "version": __version__,
        "input": _input(result),
        **body(result),
        "check": None if result.check is None else _check(result, result.check),
    }


def _unicode(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which JSON cannot."""
    return text.encode(errors="backslashreplace").decode()


def _table(records: Records) -> Json:
    origin = records.origin
    return {
        "file": _unicode(origin.name),
        "sha256": origin.sha256,
        "encoding": origin.encoding,
        "rows": len(records),
        "rows_set_aside": {reason: len(rows) for reason, rows in origin.rows_set_aside.items()},
        "columns_set_aside": dict(origin.columns_set_aside),
    }


def _input(result: Result) -> Json:
    data, other = result.data, result.second_table
    return _table(data) | {
        "response": data.response.name,
        "weight": data.weight and data.weight.name,
        "exposure": data.exposure and data.exposure.name,
        "predictors": {column.name: column.kind for column in data.predictors},
        "settings": values_of(result.model),
        "tree_file": result.tree_file and _unicode(result.tree_file),
        "second": None if other is None else _table(other),
        "notices": [*map(_unicode, notices(result))],
    }


def _check(result: Result, check: Check) -> Json:
    return {
        "passed": check.passed,
        "rules": check.gates.rules,
        "levels": check.gates.levels,
        "breaches": [
            {
                "rule": finding.rule,
                "node": finding.node,
                "size": finding.size,
                "relative": finding.is_relative,
                "rows": result.data.rows[list(finding.positions)].tolist(),
                "message": _unicode(describe(result, finding)),
            }
            for finding in check.breaches
        ],
        "accepted": check.accepted,
        "gone": [
            {"rule": each.rule, "node": each.node, "subject": each.subject} for each in check.gone
        ],
    }
