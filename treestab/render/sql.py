"""A tree as one SQL CASE expression."""

from collections.abc import Iterable
from datetime import timedelta
from itertools import groupby

from treestab.analysis.result import Result
from treestab.analysis.splits import Value
from treestab.data.dataset import Column
from treestab.errors import InputError
from treestab.plain import visible
from treestab.saved.result import TreeResult
from treestab.saved.rules import Rule
from treestab.saved.write import EPOCH

# Databases with no Boolean type hold these as digits, and the others accept the digits too.
TRUTHS = {"true": "1", "false": "0"}


def to_sql(result: Result) -> str:
    """A WHEN for each leaf, from left to right, since parsers limit how deeply CASEs may nest.

    The first WHEN that holds is taken. So a leaf tests only the left turns on its path: a row
    that should have gone left where the path goes right has been taken by an earlier leaf.
    """
    assert isinstance(result, TreeResult)
    tree = result.saved
    columns = {column.name: column for column in tree.columns.predictors}
    left_turns: dict[str, list[str]] = {tree.nodes[0].path: []}
    lines = []
    for node in tree.nodes:
        tests = left_turns.pop(node.path)
        if node.rule:
            left, right = node.children
            test = _goes_left(node.rule, columns, tree.model.upper_takes_equal)
            left_turns |= {left: [*tests, test], right: tests}
        elif tests:
            lines.append("WHEN " + "\n    AND ".join(tests) + f"\n    THEN {_value(node.value)}")
        else:
            # A CASE needs a WHEN, even for a tree that is one leaf.
            lines.append(("ELSE " if lines else "WHEN 1 = 1 THEN ") + _value(node.value))
    return "CASE\n" + "".join(f"  {line}\n" for line in lines) + "END\n"


def _goes_left(rule: Rule, columns: dict[str, Column], upper_takes_equal: bool) -> str:
    """A test that is true for a row that goes left, and false or null for any other."""
    column = columns[rule.column]
    name, gaps_go_left = _name(rule.column), (rule.missing or rule.unseen) == "left"
    if rule.threshold is not None:
        test = f"{name} {_below(column, rule.threshold, upper_takes_equal)}"
    elif rule.levels is None:
        test = f"{name} IS NOT NULL"
    elif column.kind == "ordered" or rule.unseen == "right":
        test = f"{name} IN {_listed(rule.levels, column)}" if rule.levels else "1 = 0"
    elif rule.right_levels:
        test = f"{name} NOT IN {_listed(rule.right_levels, column)}"
    else:
        test = f"{name} IS NOT NULL"
    return f"({test} OR {name} IS NULL)" if gaps_go_left else test


def _below(column: Column, threshold: float, upper_takes_equal: bool) -> str:
    sign = "<" if upper_takes_equal else "<="
    if column.kind != "date":
        return f"{sign} {threshold!r}"
    # Where dates are text, midnight may be written with or without its time. The shorter spelling
    # sorts first, so it suits `<`, and the longer suits `<=`.
    moment = (EPOCH + timedelta(seconds=threshold)).isoformat(" ")
    return f"{sign} {_text(moment.removesuffix(' 00:00:00') if upper_takes_equal else moment)}"


def _listed(levels: Iterable[str], column: Column) -> str:
    spellings = list(levels)
    if all(level.lower() in TRUTHS for level in column.levels):
        spellings += [TRUTHS[level.lower()] for level in levels]
    return f"({', '.join(map(_text, spellings))})"


def _value(value: Value) -> str:
    """For classes, the likeliest; the first of them at a tie."""
    return _text(max(value, key=value.__getitem__)) if isinstance(value, dict) else repr(value)


def _is_inert(character: str) -> bool:
    return character in "\t\n" or visible(character) == character


def _name(name: str) -> str:
    if not all(map(_is_inert, name)):
        raise InputError(f"SQL cannot name the column {name!r}. Rename it.")
    return '"' + name.replace('"', '""') + '"'


def _text(text: str) -> str:
    """A literal, with any character that could act on a terminal given by its code."""
    parts: list[str] = []
    for is_inert, run in groupby(text, _is_inert):
        if is_inert:
            parts.append("'" + "".join(run).replace("'", "''") + "'")
        else:
            parts += (f"CHAR({ord(character)})" for character in run)
    return " || ".join(parts) or "''"
