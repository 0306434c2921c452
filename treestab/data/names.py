"""Match the names that a user types with those in a file."""

import re
from collections.abc import Collection

from treestab.data.text import clean, quote, single_spaced
from treestab.errors import InputError, suggest

_PUNCTUATION = re.compile(r"[\s_.-]+")


def loose(name: str) -> str:
    """The name without its letter case, and with `claim_amount` the same as `Claim Amount`."""
    return _PUNCTUATION.sub(" ", clean(name).casefold())


def matching_names(wanted: str, names: Collection[str]) -> list[str]:
    """The names that match, at the strictest level at which any does."""
    if wanted in names:
        return [wanted]
    wanted = single_spaced(clean(wanted))
    for key in (str, str.casefold, loose):
        if matches := [name for name in names if key(name) == key(wanted)]:
            return matches
    return []


def find_name(wanted: str, names: Collection[str], purpose: str, what: str = "column") -> str:
    matches = matching_names(wanted, names)
    if not matches:
        hint = suggest(wanted, (name[:60] for name in names))
        raise InputError(f"There is no {what} {quote(wanted)} for {purpose}. {hint}")
    if len(matches) > 1:
        raise InputError(
            f"{quote(wanted)}, for {purpose}, could be {' or '.join(map(quote, matches))}. "
            "Spell it exactly."
        )
    return matches[0]
