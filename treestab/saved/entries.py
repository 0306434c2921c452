"""JSON that a person may have edited, read with a clear message for each mistake."""

import json
import sys
from collections.abc import Collection, Iterable
from typing import Any

from treestab.errors import InputError, suggest

MOST_ROWS = 2**31 - 1


class Entry:
    """A JSON object. `where` names it in messages, as in "node LR"."""

    def __init__(self, content: object, where: str, keys: Collection[str] | None = None) -> None:
        """`keys` are all that it may have, so that a misspelt one is not passed over."""
        self.where = where
        if not isinstance(content, dict):
            raise InputError(f"{where} must be an object, not {_shown(content)}.")
        self.content: dict[str, Any] = content
        for key in content:
            if keys is not None and key not in keys:
                raise self.error(f"{key!r} does not belong here. {suggest(key, keys)}")

    def has(self, key: str) -> bool:
        return self.content.get(key) is not None

    def error(self, problem: str) -> InputError:
        return InputError(f"in {self.where}, {problem}")

    def wrong(self, key: str, wanted: str) -> InputError:
        if key not in self.content:
            return self.error(f"{key!r} is missing. It must be {wanted}.")
        return self.error(f"{key!r} must be {wanted}, not {_shown(self.content[key])}.")

    def entry(self, key: str, keys: Collection[str] | None = None) -> Entry:
        """An object within this one. One that is left out is empty."""
        return Entry(self.content.get(key, {}), repr(key), keys)

    def items(self, key: str) -> list[Any]:
        if not isinstance(value := self.content.get(key), list):
            raise self.wrong(key, "a list")
        return value

    def text(self, key: str) -> str:
        if not isinstance(value := self.content.get(key), str):
            raise self.wrong(key, "text in quotes")
        return value

    def optional_text(self, key: str) -> str | None:
        return self.text(key) if self.has(key) else None

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.content.get(key)
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise self.wrong(key, "a list of texts in quotes")
        return tuple(value)

    def names(self, key: str) -> tuple[str, ...]:
        """Texts that all differ."""
        names = self.texts(key)
        if (name := repeated(names)) is not None:
            raise self.error(f"{key!r} lists {name!r} twice.")
        return names

    def choice(self, key: str, choices: tuple[str, ...]) -> Any:
        if (value := self.content.get(key)) not in choices:
            raise self.wrong(key, " or ".join(map(json.dumps, choices)))
        return value

    def switch(self, key: str) -> bool:
        if not isinstance(value := self.content.get(key), bool):
            raise self.wrong(key, "true or false")
        return value

    def number(self, key: str, lowest: float | None = None) -> float:
        value: Any = self.content.get(key)
        if not is_number(value) or (lowest is not None and value < lowest):
            raise self.wrong(
                key, "a number" + ("" if lowest is None else f" of at least {lowest:g}")
            )
        return float(value)

    def count(self, key: str, lowest: int = 0, highest: int = MOST_ROWS) -> int:
        value: Any = self.content.get(key)
        if not (is_number(value) and value == int(value) and lowest <= value <= highest):
            raise self.wrong(key, f"a whole number from {lowest} to {highest:,}")
        return int(value)


def is_number(value: Any) -> bool:
    """Python's JSON also lets through NaN, infinities and whole numbers of any size."""
    return type(value) in (int, float) and abs(value) <= sys.float_info.max


def repeated(names: Iterable[str]) -> str | None:
    seen: set[str] = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """For `json.loads`, which would keep the last of two equal keys without a word."""
    if (key := repeated(key for key, _ in pairs)) is not None:
        raise InputError(f"one object has the key {key!r} twice.")
    return dict(pairs)


def _shown(value: object) -> str:
    text = json.dumps(value)
    return text if len(text) <= 40 else text[:37] + "..."
