"""GitHub annotations."""

import os
from collections.abc import Iterable, Iterator, Sequence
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
from treestab.render.wording import count, sentence
from treestab.tree.rules import NONE

MOST_ANNOTATIONS = 9  # GitHub shows 10 of a level for each step, and the last is a count
MOST_PLACES = 5  # for one finding


def to_annotations(result: Result, advice: Sequence[Finding]) -> str:
    """Breaches are errors. With no gate, `advice` is shown as warnings."""
    verdict = next(body(result))
    assert isinstance(verdict, Verdict)
    summary = [*(f"{name}: {text}" for name, text in intake(result).pairs), verdict.text]
    level, findings = "warning", advice
    if (check := result.check) is not None:
        summary += [headline(check), *([gone(check.gone, check.gates)] if check.gone else [])]
        level, findings = "error", check.breaches
    notice = _annotation("notice", {"title": f"treestab {result.command}"}, summary)
    return notice + "".join(_of_findings(result, level, findings))


def _of_findings(result: Result, level: str, findings: Sequence[Finding]) -> Iterator[str]:
    """The findings that matter most, and a count of the rest. Each rule lists its worst first."""
    # The rules take turns, so that the limit cannot hide one of them altogether.
    in_turns = list(_in_turns(by_rule(findings).values()))
    shown, rest = in_turns[:MOST_ANNOTATIONS], in_turns[MOST_ANNOTATIONS:]
    placed = [[(finding, place) for place in _places(result, finding)] for finding in shown]
    for finding, place in islice(_in_turns(placed), MOST_ANNOTATIONS):
        lines = [sentence(describe(result, finding)), replay_line(result, finding)]
        yield _annotation(level, place | {"title": f"treestab: {finding.rule}"}, lines)
    if rest:
        counts = ", ".join(f"{len(each):,} {rule}" for rule, each in by_rule(rest).items())
        line = f"And {count(len(rest), 'more finding')} ({counts}), of {len(findings):,} in all."
        yield _annotation(level, {"title": "treestab: more findings"}, [line])


def _in_turns[Item](lists: Iterable[Sequence[Item]]) -> Iterator[Item]:
    """The first of each list, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*lists)))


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
        positions = result.changed_positions[:MOST_PLACES].tolist()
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
