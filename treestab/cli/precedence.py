"""Which source of options wins: flags, the last fit, a command's settings, then shared settings.

There is one rule. An option gives way to a stronger source that repeats it or contradicts it.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path

from treestab.cli.options import Option, Values
from treestab.errors import InputError
from treestab.options.running import ENDINGS

_ONE_COLUMN = ("target", "id", "weight", "exposure")
# For each option that names columns, those that cannot name the same column.
RIVALS = {
    **dict.fromkeys(_ONE_COLUMN, (*_ONE_COLUMN, "features")),
    "features": (*_ONE_COLUMN, "ignore"),
    "ignore": (*_ONE_COLUMN, "features"),
    "categorical": ("ordered",),
    "ordered": ("categorical",),
}


def overlay(weaker: Values, stronger: Values, options: Mapping[str, Option]) -> Values:
    """Both together, less whatever of `weaker` is contradicted."""
    return uncontradicted(weaker, stronger, options) | stronger


def uncontradicted(weaker: Values, stronger: Values, options: Mapping[str, Option]) -> Values:
    contradicted = {*_refused_together(weaker, stronger, options), *_other_format(weaker, stronger)}
    if "loss" in weaker and stronger.get("loss", weaker["loss"]) != weaker["loss"]:
        contradicted.add("power")  # it is a part of the loss that is replaced
    kept = {name: value for name, value in weaker.items() if name not in contradicted}
    return _without_recast_columns(kept, stronger)


def _refused_together(
    weaker: Values, stronger: Values, options: Mapping[str, Option]
) -> Iterator[str]:
    """An option's dataclass knows what it cannot go with, as `cp` with `ccp_alpha`."""

    def accepts(kind: type, values: Values) -> bool:
        try:
            kind(**{name: values[name] for name in values if options[name].kind is kind})
        except InputError:
            return False
        return True

    for name in weaker.keys() - stronger.keys():
        kind = options[name].kind
        others = {each: value for each, value in weaker.items() if each != name}
        is_refused = accepts(kind, weaker) and not accepts(kind, weaker | stronger)
        if is_refused and accepts(kind, others | stronger):
            yield name


def _other_format(weaker: Values, stronger: Values) -> Iterator[str]:
    """A file's ending stands for a format, so `format` and `output` can contradict each other."""

    def by_ending(values: Values) -> str | None:
        return ENDINGS.get(Path(values.get("output", "")).suffix.lower())

    if by_ending(stronger):
        yield "format"
    stored = weaker.get("format") or by_ending(weaker) or "text"
    if stronger.get("format", stored) != stored:
        yield "output"


def _without_recast_columns(weaker: Values, stronger: Values) -> Values:
    """A column that is given a new part loses its old one."""
    kept = dict(weaker)
    for role in RIVALS.keys() & weaker.keys():
        recast = {
            _column(rival, entry) for rival in RIVALS[role] for entry in _entries(rival, stronger)
        }
        entries = _entries(role, weaker)
        staying = tuple(entry for entry in entries if _column(role, entry) not in recast)
        if not staying:
            del kept[role]
        elif len(staying) < len(entries):
            kept[role] = staying
    return kept


def _entries(role: str, values: Values) -> list[str]:
    """One for each column that the option names."""
    if role in _ONE_COLUMN:
        return [values[role]] if role in values else []
    texts = values.get(role, ())
    return [*texts] if role == "ordered" else [name for text in texts for name in text.split(",")]


def _column(role: str, entry: str) -> str:
    return (entry.partition("=")[0] if role == "ordered" else entry).strip().casefold()
