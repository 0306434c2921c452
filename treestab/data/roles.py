"""Give each column its part, and set aside the columns and rows that cannot be fitted."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from treestab.arrays import Bools
from treestab.data.dataset import Column, Dataset, Records
from treestab.data.frames import read_objects, spell
from treestab.data.table import Cells, Table, Text, blank, clean, matching_names, quote
from treestab.data.types import Columns, as_text
from treestab.errors import InputError

MAX_CLASSES = 100
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[a-z])|[\W_]+")
_THING = "(?:policy|pol|claim|contract|customer|client|member|account|case|record|row|serial|user)"
_ID_HEADER = re.compile(
    rf"(?:.* )?(?:id|uuid|guid|identifier)|id .*|{_THING} ?(?:id|no|nr|num|number|key|ref)"
    r"|row ?names?|unnamed \d+"
)
_COUNTER_HEADERS = ("index", "row", "obs", "no", "nr")  # these may also name a measurement
_CODE = re.compile(r"(?![a-z]+\.? )[^\W\d].*\d|\d+-?[A-Za-z]+-?\d\d+")  # PC 175, not "about 5"
_IF_CLASSES = " If the response is classes, use --loss gini."

Roles = Mapping[str, list[str]]  # option -> the columns given to it, as the table names them


def read_dataset(columns: Columns, group: str | None = None) -> Dataset:
    """The table by its own types, with the roles that the options give."""
    roles = _assign_roles(columns, group)
    orders = {columns.find(n, "--ordered"): each for n, each in columns.reading.orders.items()}
    labels = read_ids(columns)
    response = _read_response(columns, roles)
    weight, exposure = (next(map(columns.numbers, roles[o]), None) for o in ("weight", "exposure"))
    taken = [name for part in ("target", "weight", "exposure", "id") for name in roles[part]]
    predictors, set_aside = [], {}
    for name in (name for name in columns.names if name not in taken):
        if reason := _reason_to_set_aside(columns, roles, name):
            set_aside[name] = reason
        elif name in orders:
            predictors.append(columns.ordered(name, orders[name]))
        else:
            predictors.append(
                (columns.categories if name in roles["categorical"] else columns.natural)(name)
            )
    label_names = (name for name, reason in set_aside.items() if reason == "label")
    labels = labels or next(map(columns.labels, label_names), None)
    groups = next(map(columns.labels, roles["group"]), None)
    return dataset(
        columns, records(columns, predictors, labels, set_aside), response, weight, exposure, groups
    )


def split_names(given: Iterable[str], names: Sequence[str]) -> list[str]:
    """Each of `a,b`, unless a column has that very name."""
    return [part for g in given for part in ([g] if matching_names(g, names) else g.split(","))]


def _assign_roles(columns: Columns, group: str | None) -> Roles:
    reading, names = columns.reading, columns.names
    given: dict[str, Sequence[str | None]] = {
        **{part: [getattr(reading, part)] for part in ("target", "weight", "exposure", "id")},
        **{
            p: split_names(getattr(reading, p), names)
            for p in ("ignore", "features", "categorical")
        },
        "ordered": list(reading.orders),
        "group": [columns.table.joined.get("group", group)],
    }
    roles = {
        p: [columns.find(n, f"--{p}") for n in each if n is not None] for p, each in given.items()
    }
    parts = ("target", "weight", "exposure", "id", "ignore", "features")
    types = ("categorical", "ordered", "weight", "exposure")
    for one, other in (*combinations(parts, 2), *combinations(types, 2)):
        for name in sorted(set(roles[one]) & set(roles[other])):
            raise InputError(
                f"Column {quote(name)} is given to both --{one} and --{other}. Choose one."
            )
    if not roles["target"]:
        taken = {n for part in ("weight", "exposure", "id", "ignore", "group") for n in roles[part]}
        roles["target"] = [name for name in names if name not in taken | columns.table.unnamed][-1:]
        if not roles["target"]:
            raise InputError("No column is left to be the response. Name one with --target.")
        if roles["target"][0] in roles["features"]:
            raise InputError(
                f"Column {quote(roles['target'][0])} is in --features, but as the last column it "
                "is the response. Take it out, or name another response with --target."
            )
    return roles


def _read_response(columns: Columns, roles: Roles) -> Column:
    """Numbers or classes, as the loss needs. With no loss given, the column decides."""
    (name,), needs = roles["target"], columns.needs
    cells, content, wanted = columns.table.columns[name], columns.content(name), needs.response

    def unfit(problem: str, mend: str = "") -> InputError:
        return InputError(
            f"The response {quote(name)} {problem}. Name another with --target.{mend}"
        )

    if wanted is None and name in roles["categorical"] + roles["ordered"]:
        wanted = "classes"
    if wanted != "classes":
        if content == "date":
            raise unfit("holds dates")
        if columns.reading.target is None and _is_identifier(columns.table, name):
            raise unfit("names the rows")
        is_number = content == "logical" or (isinstance(cells, Text) and cells.holds_numbers)
        as_number = wanted or (content, needs.like) == ("logical", "rpart")
        if content in ("numeric", "codes", "empty") or (is_number and as_number):
            return columns.numbers(name, _IF_CLASSES)
        example = quote(as_text(cells).levels[0])
        if content == "text" and _has_too_many_levels(as_text(cells)):
            raise unfit(f"is text that names the rows, such as {example}")
        if wanted:
            raise unfit(
                f"is text, such as {example}, and the {needs.loss} loss needs numbers", _IF_CLASSES
            )
    return read_classes(columns, name)


def read_classes(columns: Columns, name: str, known: Sequence[str] = ()) -> Column:
    classes = columns.classes(name, known)
    if len(classes.levels) > MAX_CLASSES:
        raise InputError(
            f"The response {quote(name)} has {len(classes.levels):,} classes, and the limit is "
            f"{MAX_CLASSES}. Name another response with --target, or merge the rare classes."
        )
    return classes


def read_ids(columns: Columns) -> Column | None:
    """The `--id` column, which must give each row a name of its own."""
    if columns.reading.id is None:
        return None
    table, ids = columns.table, columns.labels(columns.find(columns.reading.id, "--id"))
    table.refuse(ids.name, blank(ids), "the id is empty. Fill it in, or choose another --id.")
    if len(ids.levels) < len(table):
        is_repeat = pd.Series(ids.values).duplicated().to_numpy()
        code = ids.values[is_repeat][0]
        problem = (
            f"the id {quote(ids.levels[int(code)])} is a duplicate of "
            f"{table.place(int((ids.values == code).argmax()))}. Choose another --id."
        )
        table.refuse(ids.name, is_repeat, problem)
    return ids


def _reason_to_set_aside(columns: Columns, roles: Roles, name: str) -> str | None:
    table, cells = columns.table, columns.table.columns[name]
    is_listed, has_y = name in roles["features"], "target" in table.joined
    is_typed = name in roles["categorical"] + roles["ordered"]
    unlisted = "not in --features" if roles["features"] and not is_listed else None
    if name in roles["ignore"]:
        return "ignored"
    if name == table.joined.get("group"):
        return "group"
    if has_y and name in table.from_index and not is_listed:  # X's own columns are the predictors
        return "label" if _all_different(cells) else "index"
    is_number = isinstance(cells, Column) and cells.kind == "numeric"
    if columns.needs.like == "sklearn" and is_number and (has_y or is_listed):
        return unlisted  # the model saw it, whatever it holds
    content = columns.content(name)
    if content == "empty" and (not is_typed or blank(cells).all()):
        return "empty"
    if is_listed or (is_typed and not unlisted):
        return None
    if _is_identifier(table, name) or (content == "text" and _has_too_many_levels(as_text(cells))):
        return "label"
    if content == "numeric" and isinstance(cells, Text) and _mixes_numbers_and_codes(cells):
        return "label"
    return unlisted


def _is_identifier(table: Table, name: str) -> bool:
    """Whether the values are all different, under a blank header or one such as `policy_id`."""
    words, cells = _WORD_BREAK.sub(" ", name).strip().lower(), table.columns[name]
    if words in _COUNTER_HEADERS and isinstance(cells, Column):
        return bool((np.diff(cells.values) == 1).all())
    return bool(name in table.unnamed or _ID_HEADER.fullmatch(words)) and _all_different(cells)


def _distinct_and_filled(cells: Cells) -> tuple[int, int]:
    if isinstance(cells, Text):
        return int(cells.filled.sum()), int(cells.counts[cells.filled].sum())
    return pd.Series(cells.values).nunique(), int((~blank(cells)).sum())


def _all_different(cells: Cells) -> bool:
    """Among the filled cells. A flag that is set on a few rows does not count."""
    distinct, filled = _distinct_and_filled(cells)
    return distinct == filled and (filled >= 5 or 2 * filled > len(blank(cells)))


def _has_too_many_levels(text: Text) -> bool:
    distinct, filled = _distinct_and_filled(text)
    return _all_different(text) or (distinct >= 20 and 2 * distinct > filled)


def _mixes_numbers_and_codes(text: Text) -> bool:
    """As ticket numbers do. A typo or two among amounts is no such mixture."""
    strays = np.flatnonzero(text.filled & ~text.numeric)
    codes = sum(bool(_CODE.match(text.levels[code])) for code in strays)
    distinct, filled = _distinct_and_filled(text)
    return codes >= max(3, distinct / 20) and 2 * distinct > filled and not text.marks


def records(
    columns: Columns, predictors: Sequence[Column], labels: Column | None, set_aside: dict[str, str]
) -> Records:
    """Every row of the table. Call it once the columns are converted, to gather their notices."""
    table = columns.table
    origin = replace(
        columns.origin,
        rows_set_aside={"total": np.sort(table.totals)} if table.totals else {},
        columns_set_aside=set_aside,
        notices=(*table.notices, *columns.notices),
        columns=tuple(table.columns),
        encoding=table.encoding,
        decimal=min(columns.marks) if len(columns.marks) == 1 else None,
        date_orders=dict(columns.date_orders),
        first_years=dict(columns.first_years),
        missing_words=tuple(sorted({*columns.missing_words, *columns.first.missing_words})),
    )
    lines = table.lines if table.is_text_file else None
    return Records(origin, tuple(predictors), table.rows, lines, labels, index=table.index)


def dataset(
    columns: Columns,
    rows: Records,
    response: Column,
    weight: Column | None,
    exposure: Column | None,
    groups: Column | None = None,
) -> Dataset:
    """Those of the records that can be fitted."""
    known = (rows.origin, rows.predictors, rows.rows, rows.lines, rows.labels)
    whole = Whole(Dataset(*known, response, weight, exposure, groups, index=rows.index), columns)
    return replace(whole.usable(whole.data), whole=whole)


@dataclass(frozen=True, eq=False)
class Whole:
    """A table with nothing set aside but its totals, for choosing rows and editing them."""

    data: Dataset  # every row, so a response may be missing and a weight 0
    columns: Columns

    def column(self, name: str, purpose: str) -> Column:
        """Any column of the table: as it is modelled, or else by its natural type."""
        name = self.columns.find(name, purpose)
        modelled = {column.name: column for column in self.data.modelled()}
        cells = self.columns.table.columns[name]
        if name in modelled:
            return modelled[name]
        if isinstance(cells, Text) and (
            name == self.columns.reading.id or not cells.numeric[cells.filled].all()
        ):
            return (
                self.columns.labels(name)
                if self.columns.content(name) != "date"
                else self.columns.dates(name)
            )
        return self.columns.natural(name)

    def values(self, given: Sequence[object], like: Column) -> Column:
        """Values that a user typed, as cells of that column. New levels join those of `like`."""
        table = Table(
            {like.name: read_objects([spell(v) if v is not None else "" for v in given])},
            np.arange(len(given)) + 1,
        )
        hints = replace(self.data.origin, decimal=None)
        reading = replace(self.columns.reading, decimal=None, keep_na=True)
        try:
            column = Columns(table, hints, reading, first=hints).like(like.name, like)
        except InputError as error:
            wanted = {"numeric": "a number", "date": "a date, such as 2024-01-31"}.get(
                like.kind, f"one of {quote(','.join(like.levels))}"
            )
            shown = " or ".join(quote(clean(spell(value))) for value in given[:3])
            raise InputError(f"{quote(like.name)} takes {wanted}, which {shown} is not.") from error
        return with_levels_of(column, like)

    def usable(self, data: Dataset) -> Dataset:
        """These rows, less those to set aside. A row that must be wrong is an error."""
        reasons = _unusable_rows(data, self.columns.table)
        if not reasons:
            return data
        is_unusable = np.any(list(reasons.values()), axis=0)
        if is_unusable.all():
            raise InputError(
                f"No row can be used for the response {quote(data.response.name)}: each has "
                f"{' or '.join(reasons)}. Check the data, or name another response with --target."
            )
        labelled = np.flatnonzero(is_unusable & ~blank(data.labels)) if data.labels else []
        origin = replace(
            data.origin,
            rows_set_aside={why: data.rows[rows] for why, rows in reasons.items()}
            | dict(data.origin.rows_set_aside),
            labels_set_aside={data.label(at) or "": int(data.rows[at]) for at in labelled},
        )
        data = data.take(np.flatnonzero(~is_unusable))
        predictors = tuple(column.without_unused_levels() for column in data.predictors)
        return replace(
            data,
            origin=origin,
            predictors=predictors,
            response=data.response.without_unused_levels(),
        )


def with_levels_of(column: Column, other: Column) -> Column:
    """A categorical column with the levels of both, sorted. Any other, as it is."""
    is_open = column.kind == "categorical"
    return column.recode(tuple(sorted({*column.levels, *other.levels}))) if is_open else column


def _unusable_rows(data: Dataset, table: Table) -> dict[str, Bools]:
    """The rows to set aside, each under one reason."""

    def refuse(column: Column, bad: Bools, problem: str) -> None:
        table.refuse(column.name, np.isin(table.rows, data.rows[bad]), problem)

    usable = ~blank(data.response)
    reasons = {"no response": ~usable}
    if weight := data.weight:
        refuse(weight, weight.values < 0, "the weight is negative. Correct it.")
        refuse(
            weight, blank(weight) & usable, "the weight is missing. Give it, or 0 to omit the row."
        )
        reasons["weight 0"] = usable & (weight.values == 0)
        usable = usable & ~reasons["weight 0"]
    if exposure := data.exposure:
        refuse(exposure, exposure.values < 0, "the exposure is negative. Correct it.")
        reasons["no exposure"] = usable & ~(exposure.values > 0)
        problem = "the exposure is zero or missing, but the response is not zero. Correct one."
        refuse(exposure, reasons["no exposure"] & (data.response.values != 0), problem)
    return {reason: rows for reason, rows in reasons.items() if rows.any()}
