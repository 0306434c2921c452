"""From each omitted row's chosen cut to its rule and to the division of rows that it shares."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from treestab.arrays import Bools, Ints, distinct
from treestab.commands.loo.contest import Choices
from treestab.commands.loo.scoring import Omissions
from treestab.tree.cuts import Cuts
from treestab.tree.rules import NONE, Rules
from treestab.tree.training import Frontier


class Forks(NamedTuple):
    """`rules` begins with one rule for each cut. The rest have one entry for each omission."""

    rules: Rules
    rule: Ints
    division: Ints  # a cut that divides the other rows as the rule does
    goes_left: Bools  # the side of that cut on which the omitted row lies


def fork(frontier: Frontier, choices: Choices, splitting: Ints, omissions: Omissions) -> Forks:
    """For the omissions that are `splitting`, which have each chosen a cut."""
    training, cuts, winner_of = frontier.training, choices.cuts, choices.winner_of
    cut, omissions = choices.cut[splitting], omissions.take(splitting)
    place, goes_left = cuts.locate_at(training, omissions.row, cut)
    is_numeric = (cuts.order == NONE).take(cut)
    is_lone_high = place == np.where(cuts.after != cuts.high, cuts.high, NONE).take(cut)
    missing_place = np.where(
        cuts.missing_rows == 1, training.orderings.size[cuts.ordering] + 1, NONE
    )
    is_last_missing = is_numeric & (place == missing_place.take(cut))
    lost = _lost_levels(frontier, cuts, cut, omissions, np.flatnonzero(~is_numeric))

    # A row that alone holds a value beside the cut, or a level, takes it along and alters the rule.
    special = np.flatnonzero(is_numeric & is_lone_high | is_last_missing | (lost != NONE))
    altered = cuts.take(cut[special])
    altered = replace(
        altered,
        high=np.where((is_numeric & is_lone_high)[special], altered.after, altered.high),
        missing_rows=altered.missing_rows - is_last_missing[special],
    )
    rules = [cuts.rules(training), replace(altered.rules(training), lost=lost[special])]
    rule = cut.copy()
    rule[special] = len(cuts) + np.arange(len(special))

    # The cut just before the winner, less the one row between them, is the winner.
    lone = np.flatnonzero(is_lone_high)
    own, winner = cut[lone], winner_of[omissions.node[lone]]
    beside = (winner != NONE) & (cuts.ordering[own] == cuts.ordering[winner])
    beside &= cuts.high[own] == cuts.low[winner]
    division = cut.copy()
    division[lone[beside]], goes_left[lone[beside]] = winner[beside], True
    return Forks(Rules.concat(rules), rule, division, goes_left)


def _lost_levels(
    frontier: Frontier, cuts: Cuts, cut: Ints, omissions: Omissions, categorical: Ints
) -> Ints:
    """The code of each omitted row's level if no other row of its node has it, or NONE."""
    orderings, lost = frontier.training.orderings, np.full(len(cut), NONE, dtype=np.int32)
    if not len(categorical):
        return lost
    node, ordering = omissions.node[categorical], cuts.ordering[cut[categorical]]
    first, line = distinct(node * len(orderings) + ordering)
    sets, slots = frontier.sets.take(node[first]), int(orderings.size[ordering].max()) + 2
    codes = orderings.codes.take(sets.spread(orderings.offset(ordering[first])) + sets.rows)
    levels = np.sort(sets.owners() * slots + codes)
    is_new = np.concatenate([[True], levels[1:] != levels[:-1], [True]])
    code = orderings.codes.take(orderings.offset(ordering) + omissions.row[categorical])
    is_alone = np.isin(line * slots + code, levels[is_new[:-1] & is_new[1:]])
    lost[categorical[is_alone]] = code[is_alone]
    return lost
