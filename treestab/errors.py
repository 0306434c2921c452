"""The errors that treestab raises, and help in wording them."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad data or bad options. The message names the cause and the mend."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.as_flags = message  # the library respells the flags in `str(error)` as keywords


class CheckFailed(AssertionError):
    """What `result.check.raise_if_failed()` raises. The message lists the findings."""


class Fault(RuntimeError):
    """treestab has caught itself in a mistake."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the first few when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if nearest := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = [repr(choice) for choice in by_folded.values()]
    return f"Choose from {', '.join(names[:8])}{', ...' if len(names) > 8 else '.'}"
