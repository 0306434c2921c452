"""`tune`."""

import math
from collections.abc import Iterator
from typing import Any

from treestab.analysis.result import Finding
from treestab.commands.tune.result import Candidate, TuneResult
from treestab.options.declare import flag
from treestab.render import replay
from treestab.render.document import Block, Command, Grid, Heading, Paragraph, Tone, Verdict
from treestab.render.views.findings import REPLAY
from treestab.render.wording import count, exact, number, percent, row_name, short

PAIRED = (
    "That rule is cautious here, because most of the standard error is chance that all the trees "
    "share. The tree marked paired is the smallest that the best does not clearly beat when both "
    "are scored on the same rows."
)
SCALES = {-6: "millionths", 6: "millions", 9: "billions"}
LINES_PAST_THE_BEST = 4
HEAVY_SHARE = 0.1  # of a single leaf's error, in one row
HEAVY_TIMES = 20  # the mean share of a row


def body(result: TuneResult, full: bool) -> Iterator[Block]:
    yield verdict(result)
    yield Heading(f"Held-out error in {folds(result)}")
    yield table(result, full)
    yield from remarks(result)
    yield fit_command("Fit the recommended tree:", result, result.recommended)
    if result.recommended_paired is not None:
        yield Paragraph(PAIRED)
        yield fit_command("Fit that tree:", result, result.recommended_paired)


def folds(result: TuneResult) -> str:
    groups = result.data.groups
    return count(result.tuning.folds, "fold") + (f" by {short(groups.name)}" if groups else "")


def size(candidate: Candidate) -> str:
    return "a single leaf" if candidate.leaves == 1 else f"{candidate.leaves:,} leaves"


def share(value: float) -> str:
    """A skill can be a fraction of one per cent, which `percent` would hide."""
    return f"{number(100 * value, 2 if abs(value) < 0.1 else 3)}%"


def against_one_leaf(candidate: Candidate) -> str:
    """What follows the tree's name, as in "beats a single leaf: ..."."""
    if not candidate.skill and not candidate.skill_se:
        return "is no better than a single leaf: its held-out error is the same"
    direction = "lower" if candidate.skill > 0 else "higher"
    figures = f"its held-out error is {share(abs(candidate.skill))} {direction}"
    if candidate.has_skill:
        beats = "beats" if candidate.has_clear_skill else "probably beats"
        return f"{beats} a single leaf: {figures} (standard error {share(candidate.skill_se)})"
    if candidate.is_clearly_worse:
        return f"is worse than a single leaf: {figures}"
    if candidate.skill > 0:
        figures += f", which is within its standard error of {share(candidate.skill_se)}"
    return f"is no better than a single leaf: {figures}"


def tone_of(candidate: Candidate) -> Tone:
    if candidate.has_clear_skill:
        return "good"
    return "warn" if candidate.has_skill else "bad"


def own_standing(result: TuneResult, name: str = "Your tree") -> tuple[str, Tone]:
    own = result.candidates[result.own]
    if own.leaves == 1:
        return f"{name} is a single leaf.", "warn"
    text = f"{name}, with {size(own)}, {against_one_leaf(own)}."
    return text, tone_of(own)


def verdict(result: TuneResult) -> Verdict:
    chosen = result.candidates[result.recommended]
    if result.recommended == result.own:
        advice = "It is the smallest tree within one standard error of the best."
    else:
        which = "is a single leaf" if chosen.leaves == 1 else f"has {size(chosen)}"
        advice = f"The smallest tree within one standard error of the best {which}."
    if result.recommended_paired is not None:
        other = result.candidates[result.recommended_paired]
        caveat = f" Compared row by row, though, it takes {size(other)} to match the best."
    else:
        caveat = ""
    text, tone = own_standing(result)
    return Verdict(f"{text} {advice}{caveat}", tone)


def marks(result: TuneResult, position: int) -> str:
    named = {
        "yours": result.own,
        "recommended": result.recommended,
        "paired": result.recommended_paired,
        "best": result.best,
    }
    return ", ".join(name for name, marked in named.items() if marked == position)


def lines_to_show(result: TuneResult, full: bool, past: int = LINES_PAST_THE_BEST) -> list[int]:
    """A walk goes on far past its best tree, where the lines only show more overfitting."""
    every, last = range(len(result.candidates)), result.best + past
    if full or result.walk_depth is None or len(every) <= last + 3:
        return list(every)
    return [each for each in every if each <= last or each == result.own]


def table(result: TuneResult, full: bool) -> Grid:
    shown = lines_to_show(result, full)
    lines = [result.candidates[position] for position in shown]
    # A column's figures have one scale and one number of decimals, to be read down the page.
    errors = [each.error for each in lines if each.error] or [1]
    least, most = (math.floor(math.log10(each)) for each in (min(errors), max(errors)))
    power = 0 if -3 <= most < 7 else most - most % 3
    decimals = min(max(power + 3 - most, power + 2 - least, 0), 6)
    skill_decimals = 2 if max(abs(each.skill) for each in lines) < 0.05 else 1

    def scaled(error: float) -> str:
        return f"{error / 10.0**power:,.{decimals}f}"

    cells = [
        [
            *(
                exact(value) if (value := each.value_of(name)) is not None else ""
                for name in result.varied
            ),
            f"{each.leaves:,}",
            "*" * bool(each.ruled_out) + scaled(each.error),
            scaled(each.se),
            f"{each.skill:z.{skill_decimals}%}" if each.skill > -10 else "<-999%",
            number(each.shift, 2),
            marks(result, position),
        ]
        for position, each in zip(shown, lines, strict=True)
    ]
    names = [flag(name).removeprefix("--") for name in result.varied]
    headers = [*names, "Leaves", "Error", "SE", "Skill", "Shift", ""]
    notes = [f"Error and SE are in {SCALES.get(power, f'units of 1e{power}')}."] if power else []
    if hidden := len(result.candidates) - len(shown):
        notes.append(f"{count(hidden, 'larger tree')} did no better; --full shows them.")
    tones = [_line_tone(result, position) for position in shown]
    return Grid(headers, "r" * (len(headers) - 1) + "l", cells, tones, " ".join(notes))


def _line_tone(result: TuneResult, position: int) -> Tone:
    if position == result.recommended:
        return "good"
    return "strong" if position == result.own else "plain"


def error_name(result: TuneResult) -> str:
    unit = result.words.error_unit.format(response=short(result.data.response.name))
    return f"{result.words.error[0].lower()}{result.words.error[1:]} ({unit})"


def remarks(result: TuneResult) -> Iterator[Paragraph]:
    yield Paragraph(
        f"Error is the {error_name(result)}, and SE its standard error. Skill is the share of a "
        f"single leaf's error, {number(result.single_leaf.value, 4)}, that the tree saves. Shift "
        "is how far predictions typically move between folds.",
        "quiet",
    )
    if any(result.candidates[each].ruled_out for each in lines_to_show(result, False)):
        yield Paragraph(
            "* A held-out row had a response to which its leaf gave no chance, so the error is "
            "strictly infinite. That row is scored as if its leaf held one more average row. A "
            "larger --min-leaf avoids such leaves.",
            "quiet",
        )
    if result.heaviest_share > max(HEAVY_SHARE, HEAVY_TIMES / len(result.data)):
        yield Paragraph(
            f"Row {row_name(result.data, result.heaviest_row)} alone makes "
            f"{percent(result.heaviest_share)} of a single leaf's error, so these figures say "
            "little about the other rows. Consider a cap, or a loss that suits a heavy tail.",
            "warn",
        )
    chosen = result.candidates[result.recommended]
    if chosen.leaves > 1 and not any(each.has_skill for each in result.candidates):
        yield Paragraph(
            "None of these trees beats a single leaf, which --max-depth 0 gives.", "warn"
        )
    if result.is_cut_off:
        yield Paragraph(
            f"The walk stops at --max-depth {result.walk_depth}, which its best tree reaches. A "
            "deeper one may do better.",
            "warn",
        )
    groups = result.data.groups
    if groups and any(groups.name == column.name for column in result.data.predictors):
        yield Paragraph(
            f"{short(groups.name)} is a predictor too, and no tree has seen the held-out groups. "
            "Give it to --ignore if it only names them.",
            "warn",
        )


def changes(result: TuneResult, position: int) -> dict[str, Any]:
    """What must be added to the user's own options to give a candidate's tree."""
    settings = result.candidates[position].settings
    return {name: settings[name] for name in result.varied if name in settings}


def fit_command(purpose: str, result: TuneResult, position: int) -> Command:
    return replay.command(purpose, result, "fit", **changes(result, position))


def describe(result: TuneResult, finding: Finding) -> str:
    return own_standing(result, "your tree")[0]


def replay_of(result: TuneResult, finding: Finding) -> Command:
    return replay.command(REPLAY, result, "tune", **replay.changed(result.tuning))
