"""A tree as one SQL CASE expression."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby

from treestab.analysis.result import Result
from treestab.analysis.splits import Value
from treestab.data.dataset import Column
from treestab.errors import InputError
from treestab.plain import visible
from treestab.saved.result import TreeResult
from treestab.saved.rules import Condition, Rule
from treestab.saved.write import EPOCH

# Databases with no Boolean type hold these as digits, and the others accept the digits too.
TRUTHS = {"true": "1", "false": "0"}
PREPROCESSED = "/* These columns are the output of a Pipeline's steps, and not its raw input. */"


def to_sql(result: Result) -> str:
    """A WHEN for each leaf, from left to right, since parsers limit how deeply CASEs may nest.

    The first WHEN that holds is taken. So a leaf tests only the left turns on its path: a row
    that should have gone left where the path goes right has been taken by an earlier leaf.
    """
    assert isinstance(result, TreeResult)
    tree = result.saved
    columns = {column.name: column for column in tree.columns.predictors}
    left_turns: dict[str, list[str]] = {tree.nodes[0].path: []}
    whens: list[tuple[list[str], Value]] = []
    for node in tree.nodes:
        tests = left_turns.pop(node.path)
        if node.rule is None:
            whens.append((tests, node.value))
            continue
        rule = _Tests(node.rule, columns, tree.model.upper_takes_equal)
        (left, right) = node.children
        if node.rule.unseen == "stays":
            whens.append(([*tests, rule.stays()], node.value))
        left_turns |= {left: [*tests, rule.goes_left()], right: tests}

    *others, (_, last) = whens
    lines = [
        "  WHEN " + "\n    AND ".join(tests) + f"\n    THEN {_value(value)}"
        for tests, value in others
    ]
    # A CASE needs a WHEN, even for a tree that is one leaf.
    lines.append(("  ELSE " if others else "  WHEN 1 = 1 THEN ") + _value(last))
    warning = [PREPROCESSED] if tree.pipeline else []
    return "\n".join([*warning, "CASE", *lines, "END", ""])


@dataclass(frozen=True)
class _Tests:
    """Each test is true for the rows that it names, and false or null for the others."""

    rule: Rule
    columns: dict[str, Column]
    upper_takes_equal: bool

    def goes_left(self) -> str:
        condition, unseen = self.rule.condition, self.rule.unseen
        if self.rule.surrogates or unseen == "stays":
            return f"{self._side()} = 'left'"
        test = self._meets(condition)
        if unseen == "left" and self.columns[condition.column].kind == "categorical":
            test = f"NOT ({self._fails(condition)})"
        if (condition.missing or unseen) == "left":
            return f"({test} OR {_name(condition.column)} IS NULL)"
        return test

    def stays(self) -> str:
        return f"{self._side()} = 'stays'"

    def _side(self) -> str:
        """The side that the first of the condition and its surrogates to place a row gives it."""
        tried = [(self.rule.condition, False)]
        tried += [(each.condition, each.is_reversed) for each in self.rule.surrogates]
        lines = []
        for condition, is_reversed in tried:
            if_met, if_not = ("right", "left") if is_reversed else ("left", "right")
            lines.append(f"WHEN {self._meets(condition)} THEN '{if_met}'")
            lines.append(f"WHEN {self._fails(condition)} THEN '{if_not}'")
        return "\n      ".join(["CASE", *lines, f"ELSE '{self.rule.unseen}' END"])

    def _meets(self, condition: Condition) -> str:
        column = self.columns[condition.column]
        if condition.levels is not None:
            return _among(column, condition.levels)
        if condition.threshold is None:
            return f"{_name(column.name)} IS NOT NULL"
        return f"{_name(column.name)} {_below(column, condition.threshold, self.upper_takes_equal)}"

    def _fails(self, condition: Condition) -> str:
        if condition.levels is None:
            return f"NOT ({self._meets(condition)})"
        return _among(self.columns[condition.column], condition.right_levels)


def _below(column: Column, threshold: float, upper_takes_equal: bool) -> str:
    sign = "<" if upper_takes_equal else "<="
    if column.kind != "date":
        return f"{sign} {threshold!r}"
    # Where dates are text, midnight may be written with or without its time. The shorter spelling
    # sorts first, so it suits `<`, and the longer suits `<=`.
    moment = (EPOCH + timedelta(seconds=threshold)).isoformat(" ")
    return f"{sign} {_text(moment.removesuffix(' 00:00:00') if upper_takes_equal else moment)}"


def _among(column: Column, levels: tuple[str, ...]) -> str:
    name = _name(column.name)
    if not levels:
        return f"{name} <> {name}"  # like IN, it is null for a gap
    if all(level.lower() in TRUTHS for level in column.levels):
        levels += tuple(TRUTHS[level.lower()] for level in levels)
    return f"{name} IN ({', '.join(map(_text, levels))})"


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
