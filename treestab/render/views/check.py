"""The outcome of the gates, and each finding in words."""

from collections.abc import Iterator, Sequence

from treestab.analysis.gate import judged_tree
from treestab.analysis.loo.result import LooResult
from treestab.analysis.perturb import PerturbResult
from treestab.analysis.refresh.cause import Cause
from treestab.analysis.refresh.result import DiffResult
from treestab.analysis.resample import ResampleResult
from treestab.analysis.result import Check, Finding, Result
from treestab.analysis.treediff import TreeDiff
from treestab.options.gates import MAX_SHIFT, Gates, breached_by
from treestab.render import replay, wording
from treestab.render.document import Block, Command, Paragraph, Verdict
from treestab.render.views import diff
from treestab.render.views.tree import place
from treestab.render.wording import count, listing, number, rows_named, short, verb

MOST_LISTED = 5
EFFECTS = {
    "flip": "flips {}",
    "nudge": "moves rows across {}",
    "column": "takes {} to another column",
}


def gate_name(rule: str, gates: Gates) -> str:
    return (
        f"--max-shift {number(gates.max_shift or 0)}" if rule == MAX_SHIFT else f"--fail-on {rule}"
    )


def breaches_of(rule: str, outcome: Check) -> list[Finding]:
    return [finding for finding in outcome.breaches if finding.rule in breached_by(rule)]


def by_rule(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    grouped: dict[str, list[Finding]] = {}
    for finding in findings:
        grouped.setdefault(finding.rule, []).append(finding)
    return grouped


def headline(outcome: Check) -> str:
    gates = outcome.gates
    if gates.update_baseline:
        return f"Baseline written: {gates.baseline} accepts {count(outcome.accepted, 'finding')}."
    accepted = f"; {gates.baseline} accepts {outcome.accepted:,}" if outcome.accepted else ""
    noun = "new finding" if gates.baseline else "finding"
    rules = [rule for rule in gates.rules if outcome.passed or breaches_of(rule, outcome)]
    names = ", ".join(gate_name(rule, gates) for rule in rules)
    if not outcome.passed:
        return f"Check failed: {count(len(outcome.breaches), noun)} under {names}{accepted}."
    # The output above may well show a flip lower down.
    reach = "the first split" if gates.levels == 1 else f"{gates.levels} levels"
    reach = f" (judging {reach})" if set(rules) - {MAX_SHIFT, "unusual"} else ""
    return f"Check passed: no {noun} under {names}{reach}{accepted}."


def check(result: Result) -> Iterator[Block]:
    if (outcome := result.check) is None:
        return
    yield Verdict(headline(outcome), "good" if outcome.passed else "bad")
    for rule, breaches in by_rule(outcome.breaches).items():
        listed = breaches if len(breaches) <= MOST_LISTED + 1 else breaches[:MOST_LISTED]
        yield from (Paragraph(f"{rule}: {describe(result, each)}") for each in listed)
        if more := len(breaches) - len(listed):
            yield Paragraph(f"{rule}: and {more:,} more; --format json lists them.")
    if outcome.breaches:
        yield replay_of(result, outcome.breaches[0])
    if outcome.gone:
        yield Paragraph(gone(outcome.gone, outcome.gates), "quiet")


def gone(findings: Sequence[Finding], gates: Gates) -> str:
    names = [
        f"{each.rule}{f' at {each.node}' if each.node else ''} ({short(each.subject)})"
        for each in findings
    ]
    advice = "" if gates.update_baseline else " --update-baseline drops them."
    return (
        f"{count(len(findings), 'accepted finding')} {verb(len(findings), 'have')} gone: "
        f"{listing(names, 3)}.{advice}"
    )


def describe(result: Result, finding: Finding) -> str:
    rows, size = rows_named(result.data, finding.positions), number(finding.size or 0, 4)
    if finding.rule == "fragile":
        node = judged_tree(result)[finding.node or ""]
        whose = " of the new tree" if isinstance(result, TreeDiff) else ""
        return (
            f"{place(node.path)}{whose}, {wording.rule(node.split)}, is {node.verdict} "
            f"(strength {wording.strength(node.strength)})."
        )
    if finding.rule == "unusual":
        return f"the refresh moves the tree's values more than chance would (p = {size})."
    if isinstance(result, ResampleResult):
        return f"the prediction for {rows} shifts by {size} on average."
    if finding.rule == MAX_SHIFT:
        effect = f"shifts a prediction by {size}"
    else:
        effect = EFFECTS[finding.rule].format(place(finding.node or ""))
    if isinstance(result, LooResult):
        return f"omitting {f'group {short(finding.subject)}' if result.groups else rows} {effect}."
    assert isinstance(result, TreeDiff)
    if finding.positions:
        rows = f"old {rows}" if isinstance(result, DiffResult) else rows
        effect += (
            f" ({'over the limit' if finding.rule == MAX_SHIFT else 'changing sides'}: {rows})"
        )
    elif finding.rule == MAX_SHIFT and result.at:
        effect += f" in {result.at.records.origin.name}"
    if not isinstance(result, DiffResult):
        return f"the change {effect}."
    cause = cause_of(result, finding)
    return f"the refresh {effect}." + (f" {diff.cause(result, cause)}" if cause else "")


def cause_of(result: DiffResult, finding: Finding) -> Cause | None:
    """A cause is sought only where the trees first part."""
    is_there = result.parting is not None and finding.node == result.parting.path
    return result.cause if is_there and finding.rule in EFFECTS else None


def replay_of(result: Result, finding: Finding) -> Command:
    purpose = "Replay it:"
    if isinstance(result, DiffResult):
        seed = [replay.option("seed", result.seed)] if result.seed else []
        return replay.command(purpose, result, "diff", *seed, files=[result.new.origin.name])
    if isinstance(result, PerturbResult):
        return replay.command(purpose, result, "perturb", *_perturbation(result))
    if finding.rule == "fragile":
        return replay.command(purpose, result, "fit", f"--node {finding.node}")
    if isinstance(result, ResampleResult):
        return replay.command(purpose, result, "resample", *replay.resampling(result.resampling))
    if commands := replay.omitting(purpose, result, list(finding.positions)):
        return commands[0]
    assert result.data.groups
    return replay.command(purpose, result, "loo", replay.option("group", result.data.groups.name))


def replay_line(result: Result, finding: Finding) -> str:
    command = replay_of(result, finding)
    return " ".join([command.purpose, *command.words])


def _perturbation(result: PerturbResult) -> Iterator[str]:
    levels = result.data.response.levels
    for change in result.changes:
        yield from replay.row_options(result, [change.position])
        if change.new is None:
            yield "--omit"
        else:
            yield replay.option("set", levels[int(change.new)] if levels else change.new)
    if result.at:
        yield replay.option("at", result.at.records.origin.name)
