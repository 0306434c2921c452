"""What `perturb` is asked to do to which rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from treestab.errors import InputError

Row = int | str
Amount = float | str
Amounts = Amount | Iterable[Amount] | Mapping[Any, Amount]


@dataclass(frozen=True)
class Edit:
    row: Row
    action: Literal["set", "add", "omit"]
    amount: Amount | None = None


def edits_from(
    row: Row | Iterable[Row] | None,
    set_to: Amounts | None,
    add: Amounts | None,
    omit: bool | Row | Iterable[Row],
) -> list[Edit]:
    """Either `row` with one action, or actions that name their own rows."""
    rows = [] if row is None else _listed(row)
    edits = [] if isinstance(omit, bool) else [Edit(name, "omit") for name in _listed(omit)]
    for_rows = [[Edit(name, "omit") for name in rows]] if omit is True else []
    actions: dict[Literal["set", "add"], Amounts | None] = {"set": set_to, "add": add}
    for action, given in actions.items():
        if isinstance(given, Mapping):
            edits += [Edit(name, action, amount) for name, amount in given.items()]
        elif given is not None:
            amounts = _listed(given)
            if rows and len(amounts) not in (1, len(rows)):
                raise InputError(
                    f"There are {len(amounts)} values for --{action} and {len(rows)} for --row. "
                    "Give one value, or one for each row."
                )
            pairs = zip(rows, amounts * len(rows), strict=False)
            for_rows.append([Edit(name, action, amount) for name, amount in pairs])
    if len(for_rows) > 1:
        raise InputError("--set, --add and --omit conflict: give one of them after each --row.")
    if not rows and (for_rows or not edits):
        raise InputError("Name a row to change, as in --row 6 --set 0.1 or --row 6 --omit.")
    if rows and not for_rows:
        raise InputError("Say what to do with --row: --set VALUE, --add AMOUNT or --omit.")
    return edits + (for_rows[0] if for_rows else [])


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
