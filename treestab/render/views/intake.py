"""What was read, with which every output begins."""

from treestab.analysis.result import Result
from treestab.data.dataset import Column, Records
from treestab.options.declare import values_of
from treestab.render.document import Facts
from treestab.render.views.notes import notes
from treestab.render.wording import count, exact, listing, short

MOST_COLUMNS = 24


def notices(result: Result) -> list[str]:
    other = result.second_table
    about_other = (
        [f"{other.origin.name}: {notice}" for notice in other.origin.notices] if other else []
    )
    return [*result.notices, *result.data.origin.notices, *about_other, *notes(result)]


def intake(result: Result, full: bool = False) -> Facts:
    data, other = result.data, result.second_table
    pairs = [("Tree", result.tree_file)] if result.tree_file else []
    if len(data):  # a tree file alone gives columns and no rows
        pairs.append(("Old" if result.command == "diff" else "Data", _rows(data)))
    pairs += [("New", _rows(other))] if other else []
    response = [short(data.response.name), result.words.name]
    response += [f"weighted by {short(data.weight.name)}"] if data.weight else []
    response += [f"per unit of {short(data.exposure.name)}"] if data.exposure else []
    pairs.append(("Response", f"{response[0]} ({', '.join(response[1:])})"))
    predictors = [_typed(column, full) for column in data.predictors]
    pairs.append(
        ("Predictors", listing(predictors, len(predictors) if full else MOST_COLUMNS) or "none")
    )
    set_aside = {
        **(other.origin.columns_set_aside if other else {}),
        **data.origin.columns_set_aside,
    }
    by_reason: dict[str, list[str]] = {}
    for name, reason in set_aside.items():
        by_reason.setdefault(reason, []).append(short(name))
    if by_reason:
        pairs.append(
            (
                "Set aside",
                "; ".join(f"{listing(names)} ({why})" for why, names in by_reason.items()),
            )
        )
    settings = [
        f"{name.replace('_', '-')} {exact(value) if isinstance(value, float) else value}"
        for name, value in values_of(result.model).items()
        if value is not None and name != "loss"
    ]
    pairs.append(("Settings", ", ".join(settings)))
    return Facts([*pairs, *(("Note", notice) for notice in notices(result))])


def _rows(records: Records) -> str:
    name = "standard input" if records.origin.name == "-" else records.origin.name
    set_aside = [
        f"{len(rows):,} set aside ({why})" for why, rows in records.origin.rows_set_aside.items()
    ]
    name += f" (read as {records.origin.encoding})" if records.origin.encoding else ""
    return f"{name}: " + ", ".join([count(len(records), "row") + " used", *set_aside])


def _typed(column: Column, full: bool) -> str:
    kind = {"categorical": count(len(column.levels), "level"), "numeric": ""}.get(
        column.kind, column.kind
    )
    return (column.name if full else short(column.name)) + (f" ({kind})" if kind else "")
