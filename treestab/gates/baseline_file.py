"""The baseline as it is stored: a section for each command, and a line for each finding."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from treestab.errors import InputError
from treestab.files import write_atomically
from treestab.options.gates import MIN_SURVIVAL

FORMAT, VERSION = "treestab-baseline", 1
INFINITE = "infinite"  # a relative shift away from 0, for which JSON has no number


class Key(NamedTuple):
    rule: str
    node: str  # empty for a rule that concerns no node
    subject: str
    is_relative: bool = False  # a share and an amount never accept each other


@dataclass(frozen=True)
class Section:
    settings: dict[str, Any]
    findings: dict[Key, float | None] = field(default_factory=dict)  # with a shift or a survival


def read_sections(path: Path) -> dict[str, Section]:
    try:
        stored = json.loads(path.read_bytes())
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f"{path} is not a treestab baseline. Name another file.")
        if stored["version"] != VERSION:
            raise InputError(
                f"The baseline {path} has version {stored['version']!r}, and this treestab reads "
                f"version {VERSION}. Upgrade treestab."
            )
        return {
            command: Section(dict(section["settings"]), dict(map(_finding, section["findings"])))
            for command, section in stored["commands"].items()
        }
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"Cannot read the baseline {path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is not a baseline that treestab can read ({reason}). Mend it, name another "
            "file, or delete it and use --update-baseline."
        ) from error


def _finding(entry: dict[str, Any]) -> tuple[Key, float | None]:
    rule, node, subject = entry["rule"], entry.get("node", ""), entry["subject"]
    size = entry.get(_name_of_size(rule))
    size = math.inf if size == INFINITE else size
    are_text = all(isinstance(part, str) for part in (rule, node, subject))
    if not are_text or not isinstance(size, int | float | None):
        raise ValueError(f"{json.dumps(entry)} is no finding")
    return Key(rule, node, subject, entry.get("relative") is True), size


def _name_of_size(rule: str) -> str:
    return "survival" if rule == MIN_SURVIVAL else "shift"


def write_sections(path: Path, sections: dict[str, Section]) -> None:
    """Sorted throughout, so that a change reads well in a diff."""

    def section_text(section: Section) -> str:
        settings = json.dumps(section.settings, indent=2, sort_keys=True)
        lines = [_line(key, section.findings[key]) for key in sorted(section.findings)]
        return _nested("{}", [f'"settings": {settings}', f'"findings": {_nested("[]", lines)}'])

    commands = [f"{json.dumps(name)}: {section_text(sections[name])}" for name in sorted(sections)]
    head = [f'"format": "{FORMAT}"', f'"version": {VERSION}']
    text = _nested("{}", [*head, f'"commands": {_nested("{}", commands)}'])
    write_atomically(path, [text.encode(), b"\n"])


def _line(key: Key, size: float | None) -> str:
    entry = {
        "rule": key.rule,
        "node": key.node,
        "subject": key.subject,
        _name_of_size(key.rule): INFINITE if size == math.inf else size,
        "relative": key.is_relative,
    }
    return json.dumps({name: value for name, value in entry.items() if value or name == "subject"})


def _nested(brackets: str, items: list[str]) -> str:
    inside = ("\n" + ",\n".join(items)).replace("\n", "\n  ") + "\n" if items else ""
    return brackets[0] + inside + brackets[1]
