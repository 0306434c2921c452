"""`report`: the answers that it opens with, and what to do next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from treestab.analysis.view import Node, TreeView
from treestab.commands.report.advice import greater_depth, other_size
from treestab.commands.report.result import ReportResult
from treestab.commands.tune.result import Candidate
from treestab.render import replay
from treestab.render.document import Block, Command, Heading, Paragraph, Tone, Verdict
from treestab.render.views import tune
from treestab.render.wording import count, joined, number, percent, rule, short

MOST_NAMED = 4
# A mean shift, as a share of how far the predictions lie from their own mean.
STEADY, UNSTEADY = 0.25, 0.75


class Answer(NamedTuple):
    question: str
    headline: str
    detail: str
    tone: Tone
    listed: Sequence[str] = ()  # comes before the detail


def body(result: ReportResult, full: bool = False) -> Iterator[Block]:
    yield verdict(result)
    for answer in answers(result):
        yield Heading(answer.question)
        listed = f": {'; '.join(answer.listed)}" if answer.listed else ""
        yield Paragraph(f"{answer.headline}{listed}. {answer.detail}".rstrip())
    if steps := list(next_steps(result)):
        yield Heading("What to do next")
        yield from steps


def _own(result: ReportResult) -> Candidate | None:
    if result.tune is None:
        return None
    return result.tune.candidates[result.tune.own]


def _leaks(result: ReportResult) -> list[str]:
    """The likely leaks that the tree splits on."""
    tree = result.fit.tree
    used = {split.column for index in tree.structure.splits if (split := tree.split(index))}
    return [leak.column for leak in result.leaks if leak.column in used]


def _columns(columns: Sequence[str]) -> str:
    return joined([short(column) for column in dict.fromkeys(columns)], MOST_NAMED)


def _splits(tree: TreeView, effect: str) -> list[Node]:
    """The splits with that effect, from the top of the tree down."""
    found = [index for index, each in tree.effects().items() if each == effect]
    return [tree.node(index) for index in sorted(found, key=tree.structure.nodes.depth.item)]


def verdict(result: ReportResult) -> Verdict:
    own, effects = _own(result), list(result.fit.tree.effects().values())
    if leaks := _leaks(result):
        names = _columns(leaks)
        return Verdict(
            f"Do not rely on this tree yet: it splits on {names}, which may leak the response.",
            "bad",
        )
    if own is None or not effects:
        return Verdict("The tree is a single leaf: it predicts one value for every row.", "warn")
    if not own.has_skill:
        how = "worse" if own.is_clearly_worse else "no better"
        return Verdict(f"This tree predicts {how} than one value for every row.", "bad")
    predicts = "predicts" if own.has_clear_skill else "probably predicts"
    text = f"This tree {predicts} better than one value for every row"
    if not (unproven := effects.count("unproven")):
        return Verdict(f"{text}, and every split is real.", tune.tone_of(own))
    which = f"{unproven:,} of its {len(effects):,} splits" if len(effects) > 1 else "its split"
    return Verdict(f"{text}, but {which} could be noise.", "warn")


def answers(result: ReportResult) -> list[Answer]:
    """A tree with no split leaves only the last question."""
    tree = result.fit.tree
    if tree.root.split is None:
        return [_movement(result)]
    return [_skill(result), _real(tree), _interchangeable(tree), _movement(result)]


def _skill(result: ReportResult) -> Answer:
    question, own = "Does it beat no tree?", _own(result)
    assert own and result.tune
    direction = "lower" if own.skill > 0 else "higher"
    detail = (
        f"Held out in {tune.folds(result.tune)}, its error is {tune.share(abs(own.skill))} "
        f"{direction} than a single leaf's, with a standard error of {tune.share(own.skill_se)}."
    )
    headline = "Probably" if own.has_skill else "No"
    if own.has_clear_skill:
        headline = f"Yes, by {tune.share(own.skill)}"
    return Answer(question, headline, detail, tune.tone_of(own))


def _real(tree: TreeView) -> Answer:
    question, real, every = "Which splits are real?", _splits(tree, "real"), len(tree.effects())
    if not real:
        detail = "A search of pure noise would often find splits as good as these."
        return Answer(question, f"None of {every:,}" if every > 1 else "None", detail, "bad")
    named = _first_few([rule(node.split) for node in real])
    if len(real) == every:
        headline = f"All {every:,}" if every > 1 else "The only one"
        return Answer(question, headline, "Noise would rarely do so well.", "good", named)
    others = "one" if every - len(real) == 1 else f"{every - len(real):,}"
    detail = f"The other {others} could be noise."
    return Answer(question, f"{len(real):,} of the {every:,}", detail, "warn", named)


def _first_few(texts: list[str]) -> list[str]:
    """Splits on both sides of another can read alike, and then they share a line."""
    items = [
        text if times == 1 else f"{text} (in {times} places)"
        for text, times in Counter(texts).items()
    ]
    if len(items) <= MOST_NAMED:
        return items
    return [*items[: MOST_NAMED - 1], f"and {len(items) - MOST_NAMED + 1:,} more"]


def _interchangeable(tree: TreeView) -> Answer:
    """Only real splits count, since any split that could be noise could be some other."""
    question, real = "Which are interchangeable?", _splits(tree, "real")
    if not real:
        return Answer(
            question, "Any of them", "No split is real, so others would do as well.", "bad"
        )
    swaps, uncertain = [], []
    for node in real:
        assert node.split
        rival = node.rival if node.verdict != "clear" else None
        # Among few rows, a rival can be within the noise and yet save next to nothing.
        close = [rival] if rival and rival.margin <= (node.gain or 0) / 2 else []
        others = [
            each.column for each in (*node.aliases, *close) if each.column != node.split.column
        ]
        if others:
            swaps.append(f"{short(others[0])} would serve in place of {rule(node.split)}")
        elif rival and rival.column == node.split.column:
            uncertain.append(node.split.column)
    if not swaps and not uncertain:
        return Answer(question, "None", "No real split has a close rival.", "good")
    detail = f"The exact cut is uncertain on {_columns(uncertain)}." if uncertain else ""
    headline = count(len(swaps), "real split") if swaps else "Only the cuts"
    return Answer(question, headline, detail, "warn", _first_few(swaps))


def _movement(result: ReportResult) -> Answer:
    data, samples = result.data, result.resample
    shift, predictions = samples.mean_abs_shift, samples.predictions
    base = ""
    if data.response.levels:
        headline, what = f"{number(100 * shift, 2)} points", "a predicted share"
        amount = f"{number(100 * shift, 2)} percentage points"
    else:
        is_amount = predictions.min() >= 0 and predictions.mean() > 0
        amount, what = number(shift, 3), "a prediction"
        headline = percent(shift / predictions.mean()) if is_amount else amount
        base = f", against a mean prediction of {number(predictions.mean(), 3)}" * bool(is_amount)
    whole = f" of {short(data.groups.name)}" if data.groups else ""
    detail = (
        f"In {count(samples.replicates, 'bootstrap sample')}{whole}, {what} moves by {amount} on "
        f"average{base}."
    )
    tone: Tone = "plain"
    if result.fit.tree.root.split:
        detail += f" The first split survives in {percent(samples.kept)} of them."
        if not data.response.levels:
            tone = _steadiness(shift, float(np.abs(predictions - predictions.mean()).mean()))
    return Answer("How far do predictions move?", f"By {headline}", detail, tone)


def _steadiness(shift: float, spread: float) -> Tone:
    if shift <= STEADY * spread:
        return "good"
    return "bad" if shift > UNSTEADY * spread else "warn"


def next_steps(result: ReportResult) -> Iterator[Command]:
    if _leaks(result):
        yield _without_leaks(result)
        return
    own = _own(result)
    resizing = list(_resizing(result))
    yield from resizing
    if cap := result.cap:
        yield replay.command(
            f"See what a cap of {number(cap.amount)} would change. It would lower "
            f"{count(cap.rows, 'row')}, and the total by {percent(cap.share)}.",
            result,
            "perturb",
            cap=cap.amount,
        )
    if own and own.has_skill:
        when = "Save the tree once it is approved"
        if resizing:
            when = "If this tree is approved as it stands, save it"
        yield replay.command(
            f"{when}, so that treestab update can check it.",
            result,
            "fit",
            save="approved.json",
        )


def _without_leaks(result: ReportResult) -> Command:
    """Those that the tree does not use go too, since they would take the others' place."""
    leaks = [leak.column for leak in result.leaks]
    purpose = f"Leave out {_columns(leaks)}, unless known before the response is."
    if "features" in result.options:
        kept = [column.name for column in result.data.predictors if column.name not in leaks]
        return replay.command(purpose, result, "report", features=kept)
    ignored = (*result.options.get("ignore", ()), *leaks)
    return replay.command(purpose, result, "report", ignore=ignored)


def _resizing(result: ReportResult) -> Iterator[Command]:
    if not (own := _own(result)) or not result.tune:
        return
    if (position := other_size(result.tune)) is None:
        if depth := greater_depth(result.tune):
            purpose = "See whether a deeper tree does better. None was tried past --max-depth."
            group = result.tune.tuning.group
            yield replay.command(purpose, result, "tune", group=group, max_depth=depth)
        return
    other = result.tune.candidates[position]
    settings, group = tune.changes(result.tune, position), result.tune.tuning.group
    if other.leaves == 1:
        purpose = (
            "Consider one value for every row. The tree's gain over that is slight."
            if own.has_skill
            else "Use one value for every row. No size of tree does clearly better."
        )
        yield replay.command(purpose, result, "fit", **settings)
    elif other.leaves < own.leaves:
        well = "at least as well" if other.error <= own.error else "nearly as well"
        purpose = f"Review a smaller tree. One with {tune.size(other)} predicts {well}."
        yield replay.command(purpose, result, "report", group=group, **settings)
    else:
        purpose = f"Review a larger tree. One with {tune.size(other)} predicts better."
        yield replay.command(purpose, result, "report", group=group, **settings)
