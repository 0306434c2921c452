"""The outcome of the gates, and each finding in words."""

from collections.abc import Iterator, Sequence

from treestab.analysis.loo.result import LooResult
from treestab.analysis.perturb import PerturbResult
from treestab.analysis.refresh.result import DiffResult
from treestab.analysis.resample import ResampleResult
from treestab.analysis.result import Check, Finding, Result
from treestab.options.gates import MAX_SHIFT, Gates
from treestab.render import replay, wording
from treestab.render.document import Block, Command, Paragraph, Verdict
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


def headline(outcome: Check) -> str:
    gates = outcome.gates
    if gates.update_baseline:
        return f"Baseline written: {gates.baseline} accepts {count(outcome.accepted, 'finding')}."
    accepted = f"; {gates.baseline} accepts {outcome.accepted:,}" if outcome.accepted else ""
    new = "new " if gates.baseline else ""
    if outcome.passed:
        names = ", ".join(gate_name(rule, gates) for rule in gates.rules)
        return f"Check passed: no {new}finding under {names}{accepted}."
    names = ", ".join(
        gate_name(rule, gates) for rule in dict.fromkeys(each.rule for each in outcome.breaches)
    )
    return f"Check failed: {count(len(outcome.breaches), new + 'finding')} under {names}{accepted}."


def check(result: Result) -> Iterator[Block]:
    if (outcome := result.check) is None:
        return
    yield Verdict(headline(outcome), "good" if outcome.passed else "bad")
    for rule in outcome.gates.rules:
        breaches = [finding for finding in outcome.breaches if finding.rule == rule]
        yield from (
            Paragraph(f"{rule}: {describe(result, each)}") for each in breaches[:MOST_LISTED]
        )
        if len(breaches) > MOST_LISTED:
            yield Paragraph(
                f"{rule}: and {len(breaches) - MOST_LISTED:,} more; --format json lists them."
            )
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
        strength = wording.strength(finding.size)
        return (
            f"{place(finding.node or '')}, on {short(finding.subject)}, is not clear (strength "
            f"{strength})."
        )
    if finding.rule == "unusual":
        return f"the refresh moves the leaves more than chance would (p = {size})."
    if isinstance(result, ResampleResult):
        return f"the prediction for {rows} shifts by {size} on average."
    if finding.rule == MAX_SHIFT:
        effect = f"shifts a prediction by {size}"
    else:
        effect = EFFECTS[finding.rule].format(place(finding.node or ""))
    if isinstance(result, LooResult):
        return f"omitting {f'group {short(finding.subject)}' if result.groups else rows} {effect}."
    where = f" ({'over the limit' if finding.rule == MAX_SHIFT else 'changing sides'}: {rows})"
    cause = "the refresh" if isinstance(result, DiffResult) else "the change"
    return f"{cause} {effect}{where if finding.positions else ''}."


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
