"""Tell totals from data. A name alone is no proof, since a level may be called Total."""

import re
from dataclasses import replace

import numpy as np

from treestab.arrays import Bools, Floats
from treestab.data.table import Cells, Table, blank
from treestab.data.text import Text

_WORDS = (
    r"(?:sub-?|grand)?total(?:s|e|es|t)?|totaal|totaux|sum|(?:zwischen|gesamt)?summe|summa|suma"
    r"|somme|(?:ins)?gesamt|(?:gesamt)?ergebnis|razem|celkem|итого|合計|合计|总计"
    r"|all|overall|mean|average|avg|mittelwert|durchschnitt|moyenne"
)
_LABEL = re.compile(rf"\b(?:{_WORDS})\b", re.IGNORECASE)
_BARE_LABEL = re.compile(rf"\W*(?:grand )?(?:{_WORDS})\W*", re.IGNORECASE)
_STEMS = ("tota", "sum", "gesamt", "ergebnis")
_MOST_SUMMARIES = 3  # rows at the end, such as a total and a mean
_LEAST_ADDENDS = 4  # 1, 2, 3, 6 is data


def without_totals(table: Table, mark: str) -> Table:
    """The table without its totals and subtotals, with a notice for them or for a doubt."""
    table = _without_subtotals(table, mark)
    for _ in range(_MOST_SUMMARIES):
        if len(table) < 3:
            break
        is_total, is_doubtful = _judge_last_row(table, mark)
        if is_doubtful and not is_total:
            return table.noting(
                f"The last row, {table.place(-1)}, was read as data. Delete it if it is a total."
            )
        if not is_total:
            break
        table = _without(table, np.arange(len(table)) == len(table) - 1)
    return table


def _without(table: Table, totals: Bools) -> Table:
    place, others = table.place(int(totals.argmax())), int(totals.sum()) - 1
    notice = f"Set aside {place}{f' and {others} more' if others else ''} as a total, not data."
    kept = table.take(np.flatnonzero(~totals)).noting(notice)
    return replace(kept, totals=(*table.totals, *table.rows[totals].tolist()))


def _amounts(cells: Cells, mark: str) -> Floats | None:
    """The column's numbers, if that is what it mostly holds."""
    if isinstance(cells, Text):
        return cells.spread(cells.numbers(mark)) if cells.is_mostly(cells.numeric) else None
    return cells.values if cells.kind == "numeric" else None


def _sum(values: Floats) -> float:
    with np.errstate(over="ignore", invalid="ignore"):
        return float(np.nansum(values))


def _adds_up(total: float, values: Floats) -> bool:
    """Whether it is their sum, give or take rounding, and not merely one of them."""
    close = abs(float(total) - _sum(values)) <= 1e-4 * abs(total)
    return bool(close and np.isfinite(total) and (np.abs(values) > 0).sum() >= 2)


def _without_subtotals(table: Table, mark: str) -> Table:
    """Rows anywhere that are named as totals, if every one of them adds up."""
    for cells in table.columns.values():
        if not isinstance(cells, Text):
            continue
        all_levels = " ".join(cells.levels).lower()
        if not any(stem in all_levels for stem in _STEMS):
            continue
        named = cells.spread([bool(_LABEL.search(level)) for level in cells.levels]) == 1
        if not named[:-1].any() or named.all():
            continue
        columns = (_amounts(other, mark) for other in table.columns.values())
        if any(values is not None and _all_add_up(values, named) for values in columns):
            return _without(table, named)
    return table


def _all_add_up(values: Floats, named: Bools) -> bool:
    """Whether each named row sums the rows since the last one, or all the others."""
    positions = np.flatnonzero(named)
    starts = [0, *(positions[:-1] + 1)]
    others = values[~named]
    proofs = 0
    for start, position in zip(starts, positions, strict=True):
        group, total = values[start:position], values[position]
        if _adds_up(total, group) or _adds_up(total, others):
            proofs += 1
        elif not len(group) or total != _sum(group):  # a group of one row proves nothing
            return False
    return proofs > 0


def _judge_last_row(table: Table, mark: str) -> tuple[bool, bool]:
    """Whether the last row is a total, and whether it so much as looks like one."""
    columns = list(table.columns.values())
    labels = [cells for cells in columns if isinstance(cells, Text) and _ends_in_label(cells)]
    amounts = [values for cells in columns if (values := _amounts(cells, mark)) is not None]
    amounts = [values for values in amounts if np.isfinite(values[-1])]
    largest = [values for values in amounts if _ends_in_largest(values)]
    if not labels and not largest:
        return False, False
    sums = [values for values in largest if _adds_up(values[-1], values[:-1])]
    has_gaps = any((gaps := blank(cells))[-1] and gaps[:-1].mean() < 0.1 for cells in columns)
    if labels:
        is_bare = any(_BARE_LABEL.fullmatch(cells.cell(-1)) for cells in labels)
        if not is_bare:  # "Total loss" may be a level, and "Total 2024" a total
            return bool(sums) and (has_gaps or len(table) > _LEAST_ADDENDS), False
        among_numbers = any(cells.is_mostly(cells.numeric) for cells in labels)
        follows_total = any(_BARE_LABEL.fullmatch(cells.cell(-2)) for cells in labels)
        summarises = any(map(_ends_in_summary, amounts)) or any(map(_ends_near_sum, largest))
        return has_gaps or among_numbers or follows_total or summarises, True

    proven = [values for values in sums if _addends(values) >= _LEAST_ADDENDS]
    has_words = any(_ends_in_word(cells, mark) for cells in columns)
    if has_gaps and not has_words:
        # A pasted total may be out of date, so two columns near their sums are enough.
        near = [values for values in largest if _ends_near_sum(values)]
        return bool(proven) or len(near) >= 2 or len(sums) >= 2, bool(sums or near)
    # In 1, 1, 2, 4, 8 each value is the sum of those before it.
    beyond_doubling = [values for values in proven if _ends_in_largest(values, factor=2)]
    return len(beyond_doubling) >= 2, bool(beyond_doubling)


def _ends_in_label(text: Text) -> bool:
    return bool(_LABEL.search(text.cell(-1))) and text.counts[text.codes[-1]] == 1


def _ends_in_word(cells: Cells, mark: str) -> bool:
    return not blank(cells)[-1] and _amounts(cells, mark) is None


def _ends_in_largest(values: Floats, factor: int = 1) -> bool:
    # The first few rows usually settle it.
    first_then_all = (values[:-1][:100], values[:-1])
    return not any((np.abs(above) >= abs(values[-1]) / factor).any() for above in first_then_all)


def _ends_in_summary(values: Floats) -> bool:
    """Whether the last value is the sum or the mean of the others."""
    count = int(np.isfinite(values[:-1]).sum())
    return any(_adds_up(float(values[-1]) * times, values[:-1]) for times in (1, count))


def _ends_near_sum(values: Floats) -> bool:
    total = abs(_sum(values[:-1]))
    is_near = total / 2 <= abs(values[-1]) <= total * 2
    return is_near and _addends(values) >= _LEAST_ADDENDS and _ends_in_largest(values, factor=2)


def _addends(values: Floats) -> int:
    return int((np.abs(values[:-1]) > 0).sum())
