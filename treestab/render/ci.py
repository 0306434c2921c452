"""GitHub annotations."""

import os
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from pathlib import Path

from treestab.analysis.result import Finding, Result
from treestab.commands.diff.result import DiffResult
from treestab.commands.perturb import PerturbResult
from treestab.data.dataset import Records
from treestab.plain import visible
from treestab.render.document import Verdict
from treestab.render.views import body
from treestab.render.views.check import by_rule, describe, gone, headline, replay_line
from treestab.render.views.diff import cause_of
from treestab.render.views.intake import intake
from treestab.render.wording import sentence
from treestab.tree.rules import NONE

MOST_ANNOTATIONS = 50  # GitHub keeps no more for a job
MOST_PLACES = 5  # for one finding


def to_annotations(result: Result, advice: Sequence[Finding]) -> str:
    """Breaches are errors. With no gate, `advice` is shown as warnings."""
    verdict = next(body(result))
    assert isinstance(verdict, Verdict)
    summary = [*(f"{name}: {text}" for name, text in intake(result).pairs), verdict.text]
    level, findings = "warning", advice
    if check := result.check:
        summary += [headline(check), *([gone(check.gone, check.gates)] if check.gone else [])]
        level, findings = "error", check.breaches
    # The rules take turns, so that the limit cannot hide one of them altogether.
    in_turns = filter(None, chain.from_iterable(zip_longest(*by_rule(findings).values())))
    annotations = (
        _annotation(
            level,
            place | {"title": f"treestab: {finding.rule}"},
            [sentence(describe(result, finding)), replay_line(result, finding)],
        )
        for finding in in_turns
        for place in _places(result, finding)
    )
    notice = _annotation("notice", {"title": f"treestab {result.command}"}, summary)
    return notice + "".join(islice(annotations, MOST_ANNOTATIONS - 1))


def _places(result: Result, finding: Finding) -> Iterator[dict[str, str]]:
    """The lines that a reviewer should look at, or else the file."""
    records: Records = result.data
    positions = list(finding.positions[:1])
    if isinstance(result, DiffResult):
        records, positions = result.new, []
        if cause := cause_of(result, finding):
            changed = result.changes[1, cause.changes]
            positions = changed[changed != NONE][:MOST_PLACES].tolist()
    elif isinstance(result, PerturbResult):
        positions = [change.position for change in result.changes][:MOST_PLACES]
    if records.origin.name in ("-", "DataFrame"):
        yield {}
        return
    file = {"file": _in_workspace(records.origin.name)}
    if records.lines is None or not positions:
        yield file
    else:
        yield from (file | {"line": str(records.lines[position])} for position in positions)


def _in_workspace(name: str) -> str:
    """GitHub wants paths from the top of the checkout, wherever the step runs."""
    path, workspace = Path(name).resolve(), Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    return (
        path.relative_to(workspace) if path.is_relative_to(workspace) else Path(name)
    ).as_posix()


def _annotation(level: str, properties: dict[str, str], lines: Sequence[str]) -> str:
    def escaped(text: str) -> str:
        return visible(text).replace("%", "%25").replace("##[", "##\\[")

    named = (
        f"{key}={escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {','.join(named)}::{'%0A'.join(map(escaped, lines))}\n"
