"""Judging findings against those that a team has accepted."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from treestab.analysis.result import Check, Finding, Result
from treestab.commands.resample.result import ResampleResult
from treestab.data.dataset import Column
from treestab.errors import InputError
from treestab.gates.baseline_file import Key, Section, read_sections, write_sections
from treestab.options.declare import values_of
from treestab.options.gates import MAX_SHIFT, MIN_SURVIVAL, Gates
from treestab.tree.tree import ROOT

SHIFT_ALLOWANCE = 1.25  # an accepted shift may grow by this factor before it counts as new
SURVIVAL_ALLOWANCE = 0.1  # and an accepted survival may fall by this much


class Baseline:
    """Commands may share a file. Each judges and rewrites only what its own gates look at."""

    def __init__(self, path: str, result: Result, gates: Gates) -> None:
        self._path, self._gates, self._settings = Path(path), gates, _settings(result)
        command, groups = result.command, result.data.groups
        self._command = f"{command} by {groups.name.casefold()}" if groups else command

    def judge(self, findings: Sequence[Finding]) -> Check:
        if self._size() is None:
            raise InputError(f"There is no baseline {self._path}. Write it with --update-baseline.")
        known = read_sections(self._path).get(self._command, Section(self._settings))
        if known.settings != self._settings:
            raise InputError(
                f"The baseline {self._path} was written with other settings: "
                f"{_differences(known.settings, self._settings)}. "
                "Use the same settings, or --update-baseline."
            )
        breaches = tuple(finding for finding in findings if not _accepts(known, finding))
        return Check(
            self._gates, breaches, len(findings) - len(breaches), self._gone(known, findings)
        )

    def update(self, findings: Sequence[Finding]) -> Check:
        sections = read_sections(self._path) if self._size() else {}
        known = sections.get(self._command)
        if known is None or known.settings != self._settings:
            known = Section(self._settings)
        entries = {key: size for key, size in known.findings.items() if not self._is_judged(key)}
        # Where findings share a key, the largest shift comes last and stays.
        for finding in sorted(findings, key=lambda finding: finding.size or 0):
            has_size = finding.rule in (MAX_SHIFT, MIN_SURVIVAL)
            entries[_key(finding)] = float(f"{finding.size:.3g}") if has_size else None
        write_sections(self._path, sections | {self._command: Section(self._settings, entries)})
        return Check(self._gates, (), len(findings), self._gone(known, findings))

    def _size(self) -> int | None:
        """Of the file, in bytes; None if there is none."""
        try:
            return self._path.stat().st_size
        except FileNotFoundError:
            return None
        except OSError as error:
            raise InputError(f"Cannot read the baseline {self._path}: {error.strerror}.") from error

    def _is_judged(self, key: Key) -> bool:
        depth = 0 if key.node == ROOT else len(key.node)
        if key.rule == MAX_SHIFT and key.is_relative != self._gates.shift_is_relative:
            return False
        return key.rule in self._gates.watched and depth < self._gates.levels

    def _gone(self, known: Section, findings: Sequence[Finding]) -> tuple[Finding, ...]:
        found = set(map(_key, findings))
        return tuple(
            Finding(key.rule, key.node or None, key.subject, size, is_relative=key.is_relative)
            for key, size in known.findings.items()
            if self._is_judged(key) and key not in found
        )


def _key(finding: Finding) -> Key:
    return Key(finding.rule, finding.node or "", finding.subject, finding.is_relative)


def _accepts(known: Section, finding: Finding) -> bool:
    key = _key(finding)
    if finding.rule == MAX_SHIFT:
        return (finding.size or 0) <= SHIFT_ALLOWANCE * (known.findings.get(key) or 0)
    if finding.rule == MIN_SURVIVAL and key in known.findings:
        return (finding.size or 0) >= (known.findings[key] or 0) - SURVIVAL_ALLOWANCE
    was_worse = finding.rule == "nudge" and key._replace(rule="flip") in known.findings
    return key in known.findings or was_worse


def _settings(result: Result) -> dict[str, Any]:
    """What decides the findings, and how rows are named. Letter case and column order do not."""
    data = result.data
    roles = {"target": data.response, "weight": data.weight, "exposure": data.exposure}
    roles["id"] = data.labels if result.has_id else None
    settings = {name.replace("_", "-"): value for name, value in values_of(result.model).items()}
    settings |= {role: column and column.name.casefold() for role, column in roles.items()}
    settings["class-weights"] = dict(result.model.class_weights or ()) or None
    settings["predictors"] = sorted(map(_typed, data.predictors))
    if isinstance(result, ResampleResult):
        settings["method"] = result.resampling.method
    # What is unset is left out, so that a new option does not outdate stored baselines.
    return {name: value for name, value in settings.items() if value is not None}


def _typed(column: Column) -> str:
    kind = " < ".join(column.levels) if column.kind == "ordered" else column.kind
    return f"{column.name} ({kind})".casefold()


def _differences(stored: dict[str, Any], now: dict[str, Any]) -> str:
    def difference(name: str) -> str:
        was, has = stored.get(name, "unset"), now.get(name, "unset")
        if not (isinstance(was, list) and isinstance(has, list)):
            return f"{name} was {was} and is now {has}"
        lost, gained = [x for x in was if x not in has], [x for x in has if x not in was]
        changes = [*(f"lost {each}" for each in lost), *(f"gained {each}" for each in gained)]
        return f"the {name} have {', '.join(changes[:6]) or 'changed'}"

    names = sorted(name for name in stored | now if stored.get(name) != now.get(name))
    return "; ".join(map(difference, names))
