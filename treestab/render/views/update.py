"""`update`."""

import math
from collections.abc import Iterator

from treestab.analysis.result import Finding
from treestab.analysis.splits import Value
from treestab.commands.update.experience import LeafExperience
from treestab.commands.update.result import NOTABLE_SHIFT, ApprovedSplit, UpdateResult
from treestab.options.update import Updating
from treestab.render import replay
from treestab.render.document import (
    Block,
    Command,
    Grid,
    Heading,
    Line,
    Outline,
    Paragraph,
    Span,
    Tone,
    Verdict,
)
from treestab.render.views import inputs, shifts, treediff
from treestab.render.views.findings import REPLAY
from treestab.render.views.tree import place
from treestab.render.wording import (
    Values,
    exact,
    interval,
    listing,
    percent,
    rule,
    sentence,
    short,
    strength,
    verb,
)
from treestab.tree.tree import ROOT

EXAMINED = "row"
MOST_LISTED = 16
TONES: dict[str, Tone] = {"kept": "good", "nudged": "warn", "replaced": "bad", "dropped": "bad"}


def body(result: UpdateResult, full: bool) -> Iterator[Block]:
    yield verdict(result)
    yield _movement(result)
    yield from _splits(result, full)
    yield Heading("Approved leaves: actual against expected")
    yield leaves_table(result, full)
    yield from treediff.outline(result, full)
    if result.worst or full:  # otherwise the tree's diff has shown every shift
        yield from shifts.predictions(result, full)
    yield from inputs.section(result.inputs, EXAMINED, full)


def verdict(result: UpdateResult) -> Verdict:
    lost = list(_about_lost_effects(result))
    text = " ".join([*_about_the_tree(result), *_about_a_plain_refit(result), *lost])
    if result.steps[0].change == "flip":
        return Verdict(text, "bad")
    is_steady = not (result.updated.changed_splits or result.grown or lost)
    return Verdict(text, "good" if is_steady else "warn")


def _about_lost_effects(result: UpdateResult) -> Iterator[str]:
    """A split can stand only because nothing else explains today's response either."""
    kept = [each for each in result.splits if each.outcome == "kept"]
    if lost := [each for each in kept if each.today.effect_has_gone]:
        have = f"and {len(lost) - 1:,} more have lost their" if len(lost) > 1 else "has lost its"
        yield f"However, {place(min(lost, key=_depth).path)} {have} effect."


def _about_the_tree(result: UpdateResult) -> Iterator[str]:
    total, grown = len(result.splits), list(result.grown)
    changed = [each for each in result.splits if each.outcome != "kept"]
    if not total:
        yield f"The approved tree is a single leaf, and {'gains a split' if grown else 'stays so'}."
        return
    if changed:
        first, kept = min(changed, key=_depth), total - len(changed)
        yield f"{sentence(place(first.path))}, {rule(first.split)}, is {first.outcome}."
        if kept:
            yield f"{kept:,} of the {total:,} approved splits {verb(kept, 'stand')}."
        elif total > 1:
            yield f"None of the {total:,} approved splits stands."
    else:
        yield (
            "The approved split stands." if total == 1 else f"All {total:,} approved splits stand."
        )
    if grown:
        leaves = "Leaf" if len(grown) == 1 else "Leaves"
        yield f"{leaves} {listing(grown)} {verb(len(grown), 'gain')} a split."


def _about_a_plain_refit(result: UpdateResult) -> Iterator[str]:
    plain = result.plain_refit
    if result.keep == 0:
        yield "With --keep 0, this is a plain refit."
    elif plain.changed_splits:
        remark = "" if result.updated.changed_splits else f", {_by_how_much(result)}"
        yield f"A plain refit would have changed {plain.changed_splits:,}{remark}."
    elif plain.new_splits > len(result.grown):
        yield f"A plain refit would have split {plain.new_splits:,} of the leaves."
    elif result.worst is None:
        yield "A plain refit agrees."


def _depth(split: ApprovedSplit) -> int:
    return len(split.path.removeprefix(ROOT))


def _by_how_much(result: UpdateResult) -> str:
    """A large --keep can keep a split that the default would not."""
    lead = max(each.lead or 0 for each in result.splits)
    if lead <= Updating.keep:
        is_one = result.plain_refit.changed_splits == 1
        return f"{'but not' if is_one else 'none'} by more than chance"
    return f"and a challenger leads by {strength(lead)} standard errors"


def _movement(result: UpdateResult) -> Paragraph:
    data = result.data
    whole = "exposure" if data.exposure else "weight" if data.weight else "rows"
    over = percent(NOTABLE_SHIFT) if not data.response.levels else f"{NOTABLE_SHIFT * 100:g} points"
    text = (
        f"Predictions move by over {over} for {percent(result.updated.moved_share)} of the "
        f"{whole}, against {percent(result.plain_refit.moved_share)} under a plain refit."
    )
    if result.keep and result.plain_refit != result.updated:
        text += " The updated tree is not the greedy tree of this data."
    return Paragraph(text)


def _splits(result: UpdateResult, full: bool) -> Iterator[Block]:
    if not result.splits and not result.grown:
        return
    yield Heading("Approved splits")
    if math.isinf(result.keep):
        yield Paragraph("With --keep inf, only the leaf values are refitted.", "quiet")
    elif result.keep:
        needed = f"{exact(result.keep)} standard error{'' if result.keep == 1 else 's'}"
        yield Paragraph(f"A challenger takes over if it leads by more than {needed}.", "quiet")

    def urgency(each: ApprovedSplit) -> tuple[bool, int]:
        is_flagged = each.outcome in ("nudged", "replaced") or each.today.effect_has_gone
        return not is_flagged, _depth(each)

    most = len(result.splits) + len(result.grown) if full else MOST_LISTED
    chosen = {each.path for each in sorted(result.splits, key=urgency)[:most]}
    lines = [line for each in result.splits if each.path in chosen for line in _split(each, full)]
    for path, (challenger, lead) in list(result.grown.items())[:most]:
        lines.append(_line(path, [("no split", "plain"), ("  replaced", "bad")]))
        if challenger:
            lines.append(_detail(f"{rule(challenger, full=full)} leads by {strength(lead)}"))
    if more := len(result.splits) - len(chosen) + max(len(result.grown) - most, 0):
        lines.append(Line("", "", [(f"... {more:,} more; --full shows them", "quiet")]))
    yield Outline(lines)


def _line(path: str, spans: list[Span]) -> Line:
    return Line("", "      ", [(f"{path:<4}  ", "strong"), *spans])


def _detail(text: str, tone: Tone = "quiet") -> Line:
    return Line("      ", "        ", [(text, tone)])


def _split(each: ApprovedSplit, full: bool) -> Iterator[Line]:
    outcome = (f"  {each.outcome}", TONES[each.outcome])
    yield _line(each.path, [(rule(each.split, full=full), "plain"), outcome])
    if each.outcome == "dropped":
        yield _detail("a split above it was replaced")
    elif each.challenger:
        challenger = f"challenger {rule(each.challenger, full=full)}"
        is_ahead = each.lead is None or each.lead >= 0
        standing = f"leads by {strength(each.lead)}" if is_ahead else "does worse"
        yield _detail(f"{challenger} {standing}")
    elif each.lead is not None:
        yield _detail("it is still the best split")
    elif min(each.today.sides):
        yield _detail("there is no challenger")
    if warnings := list(_warnings(each)):
        yield _detail("; ".join(warnings), "warn")


def _warnings(each: ApprovedSplit) -> Iterator[str]:
    left, right = each.today.sides
    side = "left" if left < right else "right"
    if not left or not right:
        yield f"its {side} side is empty" if left or right else "no row reaches it"
        return
    if each.today.is_thin:
        yield f"a side has become thin ({left:,} left, {right:,} right)"
    if each.today.effect_has_gone:
        yield "its effect has gone"


def shown_leaves(result: UpdateResult, full: bool) -> list[LeafExperience]:
    """From left to right. If there are too many, those that are off and then the largest."""
    by_urgency = sorted(result.leaves, key=lambda leaf: (not leaf.is_off, -leaf.rows))
    return sorted(by_urgency if full else by_urgency[:MOST_LISTED], key=lambda leaf: leaf.path)


def leaves_table(result: UpdateResult, full: bool) -> Grid:
    leaves, shown, values = result.leaves, shown_leaves(result, full), Values(result.data)
    off = sum(leaf.is_off for leaf in leaves)
    note = "No expected value lies outside its interval."
    if off:
        note = f"* The expected value lies outside the interval ({off:,} of {len(leaves):,})."
    if len(shown) < len(leaves):
        note += f" {len(shown)} leaves are shown; --full shows them all."
    if result.data.response.levels:
        headers, align = ["Leaf", "Rows", "Class", "Expected", "Actual", "95% interval"], "wrwrrr"
        rows = [_shares(leaf) for leaf in shown]
    else:
        headers, align = ["Leaf", "Rows", "Expected", "Actual", "95% interval", "A/E"], "wrrrrr"
        rows = [_numbers(leaf, values) for leaf in shown]
    tones: list[Tone] = ["warn" if leaf.is_off else "plain" for leaf in shown]
    return Grid(headers, align, rows, tones, note)


def _leaf(leaf: LeafExperience) -> list[str]:
    return [leaf.path + " *" * leaf.is_off, f"{leaf.rows:,}"]


def _numbers(leaf: LeafExperience, values: Values) -> list[str]:
    if leaf.actual is None:
        return [*_leaf(leaf), values(leaf.expected), "-", "no rows", "-"]
    span = "too few rows"
    if isinstance(leaf.low, float) and isinstance(leaf.high, float):
        span = interval(leaf.low, leaf.high)
    ratio = "-" if leaf.ratio is None else f"{leaf.ratio:z,.2f}"
    return [*_leaf(leaf), values(leaf.expected), values(leaf.actual), span, ratio]


def _shares(leaf: LeafExperience) -> list[str]:
    """Of the second of two classes, or else of the one that is furthest from its expectation."""
    expected, actual = leaf.expected, leaf.actual or leaf.expected
    assert isinstance(expected, dict) and isinstance(actual, dict)
    name = list(expected)[-1]
    if len(expected) > 2:
        name = max(expected, key=lambda name: (abs(actual[name] - expected[name]), expected[name]))

    def share(value: Value | None) -> str:
        return percent(value[name], places=1) if isinstance(value, dict) else "-"

    span = f"{share(leaf.low)} to {share(leaf.high)}" if leaf.rows else "no rows"
    return [*_leaf(leaf), short(name, 20), share(expected), share(leaf.actual), span]


def describe(result: UpdateResult, finding: Finding) -> str:
    if finding.rule == "inputs":
        return inputs.describe(result.inputs, finding, EXAMINED)
    text = f"the update {treediff.effect_on_rows(result, finding)}"
    if finding.node is None:
        return text + "."
    step = next(step for step in result.steps if step.path == finding.node)
    old, new = result.before.split(step.before), result.after.split(step.after)
    return f"{text}: {rule(old)} gives way to {rule(new)}."


def replay_of(result: UpdateResult, finding: Finding) -> Command:
    keep = None if result.keep == Updating.keep else result.keep
    preprocessed = bool(result.approved.pipeline) and result.preprocess is None
    return replay.command(REPLAY, result, "update", keep=keep, preprocessed=preprocessed)
