"""The outcome of the gates, and each finding in words."""

from collections.abc import Iterator, Sequence

from treestab.analysis.result import Check, Finding, Result
from treestab.analysis.treediff import TreeDiff
from treestab.gates.splits import SPLIT_RULES
from treestab.options.gates import MAX_SHIFT, MIN_SURVIVAL, OF_THE_WHOLE_TREE, Gates, breached_by
from treestab.render import replay
from treestab.render.document import Block, Command, Paragraph, Verdict
from treestab.render.views import view_of
from treestab.render.views.findings import REPLAY
from treestab.render.views.tree import describe_split
from treestab.render.wording import count, exact, listing, short, verb

MOST_LISTED = 5


def gate_name(rule: str, gates: Gates) -> str:
    if rule == MAX_SHIFT and gates.shift_is_relative:
        return f"--max-shift {exact(100 * (gates.shift_limit or 0), 12)}%"
    if rule == MAX_SHIFT:
        return f"--max-shift {exact(gates.shift_limit or 0)}"
    if rule == MIN_SURVIVAL:
        return f"--min-survival {exact(gates.min_survival or 0)}"
    return f"--fail-on {rule}"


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
    reach = f" (judging {reach})" if set(rules) - OF_THE_WHOLE_TREE else ""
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
    if finding.rule in SPLIT_RULES:
        return describe_split(result, finding)
    return str(view_of(result).describe(result, finding))


def replay_of(result: Result, finding: Finding) -> Command:
    if finding.rule in SPLIT_RULES and not isinstance(result, TreeDiff):
        return replay.command(REPLAY, result, "fit", node=finding.node)
    command: Command = view_of(result).replay_of(result, finding)
    return command


def replay_line(result: Result, finding: Finding) -> str:
    command = replay_of(result, finding)
    return " ".join([command.purpose, *command.words])
