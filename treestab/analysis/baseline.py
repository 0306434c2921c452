"""The file of accepted findings."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from treestab.analysis.result import Check, Finding, Result
from treestab.data.dataset import Column
from treestab.errors import InputError
from treestab.files import write_atomically
from treestab.options.gates import MAX_SHIFT, Gates
from treestab.tree.tree import ROOT

VERSION = 1
FORMAT = "treestab-baseline"
SHIFT_ALLOWANCE = 1.25  # an accepted shift may grow by this factor before it counts as new

Key = tuple[str, str, str, str]  # command, rule, node, subject


class Baseline:
    """Several commands may share a file. Each judges and rewrites only what its gates look at."""

    def __init__(self, path: str, result: Result, gates: Gates) -> None:
        self._path, self._gates, self._settings = Path(path), gates, _settings(result)
        command, groups = result.command, result.data.groups
        self._command = f"{command} by {groups.name.casefold()}" if groups else command

    def judge(self, findings: Sequence[Finding]) -> Check:
        if not self._path.exists():
            raise InputError(f"There is no baseline {self._path}. Write it with --update-baseline.")
        settings, known = self._read()
        for name, now in self._settings.items():
            if settings.get(name) != now:
                raise InputError(
                    f"The baseline {self._path} was written with {name} {settings.get(name)!r}, "
                    f"and this run has {now!r}. Use the same settings, or --update-baseline."
                )
        breaches = tuple(finding for finding in findings if not self._accepts(known, finding))
        return Check(
            self._gates, breaches, len(findings) - len(breaches), self._gone(known, findings)
        )

    def update(self, findings: Sequence[Finding]) -> Check:
        settings, known = self._read() if self._path.exists() else ({}, {})
        known = known if settings == self._settings else {}
        entries = {key: size for key, size in known.items() if not self._is_judged(key)}
        for finding in sorted(findings, key=lambda finding: finding.size or 0):
            size = finding.size if finding.rule == MAX_SHIFT else None
            entries[self._key(finding)] = size and float(f"{size:.3g}")
        write_atomically(self._path, [self._text(entries).encode()])
        return Check(self._gates, (), len(findings), self._gone(known, findings))

    def _key(self, finding: Finding) -> Key:
        return self._command, finding.rule, finding.node or "", finding.subject

    def _accepts(self, known: dict[Key, float | None], finding: Finding) -> bool:
        if (key := self._key(finding)) not in known:
            return False
        return finding.rule != MAX_SHIFT or (finding.size or 0) <= SHIFT_ALLOWANCE * (
            known[key] or 0
        )

    def _is_judged(self, key: Key) -> bool:
        command, rule, node, _ = key
        depth = 0 if node == ROOT else len(node)
        return command == self._command and rule in self._gates.rules and depth < self._gates.levels

    def _gone(
        self, known: dict[Key, float | None], findings: Sequence[Finding]
    ) -> tuple[Finding, ...]:
        found = set(map(self._key, findings))
        return tuple(
            Finding(key[1], key[2] or None, key[3], size)
            for key, size in known.items()
            if self._is_judged(key) and key not in found
        )

    def _text(self, entries: dict[Key, float | None]) -> str:
        """One finding to a line, sorted, so that a change reads well in a diff."""
        lines = []
        for (command, rule, node, subject), size in sorted(
            entries.items(), key=lambda entry: entry[0]
        ):
            entry = {"command": command, "rule": rule, "node": node or None, "subject": subject}
            lines.append("\n    " + json.dumps(entry | ({"shift": size} if size else {})))
        head = {"format": FORMAT, "version": VERSION, "settings": self._settings}
        return f'{json.dumps(head, indent=2)[:-2]},\n  "findings": [{",".join(lines)}\n  ]\n}}\n'

    def _read(self) -> tuple[dict[str, Any], dict[Key, float | None]]:
        try:
            stored = json.loads(self._path.read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError("it has another format")
            if stored["version"] > VERSION:
                raise ValueError(f"it has version {stored['version']}; upgrade treestab")
            return dict(stored["settings"]), {
                (
                    str(each["command"]),
                    str(each["rule"]),
                    str(each["node"] or ""),
                    str(each["subject"]),
                ): float(each["shift"]) if "shift" in each else None
                for each in stored["findings"]
            }
        except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
            reason = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{self._path} is not a baseline that this treestab can read ({reason}). "
                "Restore it, or name another file."
            ) from error


def _settings(result: Result) -> dict[str, Any]:
    """What decides the tree, and how rows are named. Letter case and column order do not."""
    data = result.data
    roles = {"target": data.response, "weight": data.weight, "exposure": data.exposure}
    roles["id"] = data.labels if "id" in result.options else None
    settings: dict[str, Any] = {
        name.replace("_", "-"): value for name, value in asdict(result.model).items()
    }
    settings |= {role: column and column.name.casefold() for role, column in roles.items()}
    settings["predictors"] = sorted(map(_typed, data.predictors))
    return settings


def _typed(column: Column) -> str:
    kind = " < ".join(column.levels) if column.kind == "ordered" else column.kind
    return f"{column.name.casefold()} ({kind})"
