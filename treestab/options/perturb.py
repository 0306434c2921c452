"""What `perturb` is asked to do to which rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any, TypedDict

from treestab.errors import InputError, suggest
from treestab.options.declare import Number, Whole, option

Row = Whole | str
Rows = Row | Iterable[Row]
Amount = Number | str | date
Amounts = Amount | Iterable[Amount] | Mapping[Any, Amount]

ACTIONS = ("set", "scale", "add", "floor", "cap")  # in the order in which they apply
NEED_ROWS = ("set", "add", "omit")  # without a choice of rows, these are most likely a slip
_once = partial(option, only_flag=True)
_many = partial(_once, repeatable=True)


class EditKeywords(TypedDict, total=False):
    """The library's keywords for one edit, as `then` takes them."""

    row: Rows | None
    where: str | Iterable[str] | None
    column: str | None
    set: Amounts | None
    scale: Amounts | None
    add: Amounts | None
    floor: Amounts | None
    cap: Amounts | None
    omit: bool | Rows


@dataclass(frozen=True)
class Perturbing:
    """The options as they are typed. `edits_from` makes sense of them."""

    row: str | None = _many(None, "ROW", "Choose rows: a number from 1, a label, or a list.")
    where: str | None = _many(None, "CONDITION", 'Choose rows, as in "year >= 2024".')
    column: str | None = _many(None, "COLUMN", "Edit this predictor or weight, not the response.")
    set: str | None = _many(None, "AMOUNT", "Give the chosen rows this value.")
    scale: str | None = _many(None, "AMOUNT", "Multiply their values by this.")
    add: str | None = _many(None, "AMOUNT", "Add this to their values.")
    floor: str | None = _many(None, "AMOUNT", "Raise their values to at least this.")
    cap: str | None = _many(None, "AMOUNT", "Lower their values to at most this.")
    omit: bool = _once(False, None, "Leave the chosen rows out.")
    then: bool = _once(False, None, "Start another edit, with no rows or column chosen.")
    edits: str | None = _once(None, "FILE", "A table of corrections, by id or row number.")
    at: str | None = option(None, "FILE", "Also compare predictions for these rows.")


@dataclass(frozen=True)
class Edit:
    """One choice of rows, and what is done to them. With no choice, that is every row."""

    rows: tuple[Row, ...] = ()
    where: tuple[str, ...] = ()
    column: str | None = None  # None is the response
    actions: tuple[tuple[str, tuple[Amount, ...]], ...] = ()  # one amount, or one for each row

    @property
    def omits(self) -> bool:
        return not self.actions

    @property
    def is_by_name(self) -> bool:
        """Whether it names each of its rows, and so is no rule for a kind of row."""
        return bool(self.rows) and not self.where


def edits_from(steps: Iterable[Mapping[str, Any]]) -> list[Edit]:
    """The edits that some sets of keywords ask for, in the order in which they apply."""
    return [edit for keywords in steps for edit in _edits_of(keywords)]


def _edits_of(keywords: Mapping[str, Any]) -> list[Edit]:
    """First the actions that name their own rows, then those for `row` and `where`."""
    for name in keywords.keys() - EditKeywords.__annotations__.keys():
        raise InputError(f"An edit has no {name!r}. {suggest(name, EditKeywords.__annotations__)}")
    column = None if keywords.get("column") is None else str(keywords["column"])
    edits, actions = [], {}
    for action in ACTIONS:
        given = keywords.get(action)
        if isinstance(given, Mapping) and given:
            edits.append(Edit(tuple(given), (), column, ((action, tuple(given.values())),)))
        elif amounts := _listed(given):
            actions[action] = amounts
    if column is not None and not (edits or actions):
        raise InputError("Say what to do with --column: --set, --scale, --add, --floor or --cap.")
    omit = keywords.get("omit", False)
    if not isinstance(omit, bool) and (omitted := _listed(omit)):
        edits.append(Edit(omitted))

    choice = Edit(_listed(keywords.get("row")), tuple(map(str, _listed(keywords.get("where")))))
    is_empty_choice = not (choice.rows or choice.where) and any(
        keywords.get(name) is not None for name in ("row", "where")
    )
    if is_empty_choice and (actions or omit is True):
        raise InputError("The list for --row or --where is empty, so it chooses no row.")
    _check(choice, actions, omit is True, column)
    revision = replace(choice, column=column, actions=tuple(actions.items()))
    if omit is True:
        # Revising omitted rows would do nothing, so such actions are meant for the rest.
        edits, revision = [*edits, choice], replace(revision, rows=(), where=())
    return [*edits, revision] if actions else edits


def _check(
    choice: Edit, actions: Mapping[str, tuple[Amount, ...]], omits: bool, column: str | None
) -> None:
    has_rows = bool(choice.rows or choice.where)
    if omits and actions.keys() & NEED_ROWS:
        raise InputError("--omit conflicts with --set and --add: give each its own --row.")
    is_bare = column is None and bool(actions) and actions.keys() <= set(NEED_ROWS)
    if not has_rows and (omits or is_bare):
        raise InputError("Name a row to change, as in --row 6 --set 0.1, or use --where.")
    if has_rows and not (omits or actions):
        raise InputError(
            f"Say what to do with --{'row' if choice.rows else 'where'}: --set, --scale, --add, "
            "--floor, --cap or --omit."
        )


def _listed(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
