"""Growing all the leave-one-out trees together, in waves of sites."""

from typing import NamedTuple

import numpy as np

from treestab.arrays import Floats, Ints, even_portions, portions
from treestab.commands.loo.sites import Sites, Steps, Visit, Visitor, pass_by, unvisited
from treestab.comparison.overlap import Cells
from treestab.tree.forest import Nodes
from treestab.tree.rules import NONE, Rules, renumber
from treestab.tree.sets import RowSets
from treestab.work import in_parallel, report_progress

VISIT_ROWS = 1 << 19  # rows in one thread's share of a wave
ASKED_COST = 2  # what a row in question adds to a visit, in rows
VISIT_LINES = 1 << 20  # and nodes times orderings, which a survey keeps in memory
WAVE_ROWS = 1 << 25  # a larger wave is finished in parts, to bound memory


class Wave(NamedTuple):
    ids: Ints
    sites: Sites
    sets: RowSets

    def take(self, part: Ints) -> "Wave":
        rows = self.sets.rows[self.sets.starts[part[0]] : self.sets.ends[part[-1]]]
        return Wave(self.ids[part], self.sites.take(part), RowSets(rows, self.sets.counts[part]))


class Branching:
    """The sites that the trees without `rows` reach, and each of those rows' steps."""

    def __init__(self, visitor: Visitor, rows: Ints) -> None:
        self._visitor, size = visitor, len(visitor.training)
        self._fingerprints = np.random.default_rng(0).integers(1 << 63, size=size, dtype=np.uint64)
        self._visits: list[tuple[Ints, Nodes, Floats, Cells]] = []
        self._rules: list[Rules] = []
        self._site_count, self._rule_count = 1, 0
        self.steps: dict[int, Steps] = {}  # by depth, with one entry for every row

        visitor.site_of_row[:] = NONE
        visitor.site_of_row[rows] = 0
        root = unvisited(np.zeros(1, dtype=np.int8), np.ones(1, dtype=bool))
        everything = RowSets.single(np.arange(size, dtype=np.int32))
        waves = [Wave(np.zeros(1, dtype=np.int32), root, everything)]
        done, depth_limit = 0.0, visitor.training.model.max_depth + 1
        while waves:
            wave = waves.pop()
            cost = np.maximum(
                wave.sets.counts, len(visitor.training.orderings) * VISIT_ROWS // VISIT_LINES
            )
            asked = visitor.site_of_row - wave.ids[0]
            asked = asked[(asked >= 0) & (asked < len(cost))]
            cost = cost + ASKED_COST * np.bincount(asked, minlength=len(cost))
            parts = [wave.take(part) for part in even_portions(cost, VISIT_ROWS)]
            visits = list(in_parallel(lambda part: visitor.visit(*part), parts))
            following = self._record(parts, visits)
            waves += map(following.take, portions(following.sets.counts, WAVE_ROWS))
            for visit in visits:
                steps_left = depth_limit - visit.steps.depth[visit.next_site == NONE].astype(int)
                done += (visit.next_site != NONE).sum() + steps_left.sum()
            report_progress("Leaving out each row", (done / depth_limit / len(rows)) ** 2)

        ids, nodes, prices, cells = zip(*self._visits, strict=True)
        order = np.argsort(np.concatenate(ids))
        self.nodes = Nodes.concat(nodes).take(order)
        self.prices = np.concatenate(prices)[order]
        self.cells, self.rules = Cells.concat(cells), Rules.concat(self._rules)
        self._visits, self._rules = [], []

    def _record(self, parts: list[Wave], visits: list[Visit]) -> Wave:
        """Keep what the visits found, and merge the children that hold the same rows."""
        children = Sites.concat([visit.children for visit in visits])
        sets = RowSets.concat([visit.child_sets for visit in visits])
        first, which = self._distinct(sets, children.depth)
        merged = children.take(first)
        pass_by(merged, which, children.gain_bar, children.price)
        ids = np.arange(self._site_count, self._site_count + len(first), dtype=np.int32)
        self._site_count += len(first)

        start = 0
        for part, visit in zip(parts, visits, strict=True):
            # The spare entry at the end maps NONE to itself.
            site_of = np.append(ids[which[start : start + len(visit.children)]], np.int32(NONE))
            start += len(visit.children)
            steps = visit.steps
            for links in (
                visit.nodes.left,
                visit.nodes.right,
                steps.left,
                steps.right,
                steps.refit,
            ):
                links[:] = site_of.take(links)
            for rule in (visit.nodes.rule, steps.rule):
                renumber(rule, self._rule_count)
            self._rule_count += len(visit.rules)
            self._rules.append(visit.rules)
            self._visits.append((part.ids, visit.nodes, part.sites.price, visit.cells))
            if len(steps):  # rows in question keep in step, so these share a depth
                self._visitor.site_of_row[steps.tree] = site_of.take(visit.next_site)
                if (depth := int(steps.depth[0])) not in self.steps:
                    self.steps[depth] = steps.blank(len(self._fingerprints))
                self.steps[depth].put(steps.tree.astype(np.intp), steps)
        return Wave(ids, merged, sets if len(first) == len(sets) else sets.take(first))

    def _distinct(self, sets: RowSets, depth: Ints) -> tuple[Ints, Ints]:
        """The first of each distinct set at each depth, and which of those each set is."""
        own = np.arange(len(sets))
        if not len(sets):
            return own, own
        parts = portions(sets.counts, VISIT_ROWS)
        sums = in_parallel(lambda part: self._fingerprint(sets.take(part)), parts)
        keys = np.concatenate(list(sums)) + depth.astype(np.uint64)
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        twin = first[which]
        # Fingerprints only propose: the rows themselves decide.
        twin = np.where((sets.counts == sets.counts[twin]) & (depth == depth[twin]), twin, own)
        if len(copies := np.flatnonzero(twin != own)):
            copied = sets.take(copies)
            differs = copies[copied.max(copied.rows != sets.take(twin[copies]).rows)]
            twin[differs] = differs
        return np.flatnonzero(twin == own), (np.cumsum(twin == own) - 1)[twin]

    def _fingerprint(self, sets: RowSets) -> Ints:
        return sets.sum(self._fingerprints.take(sets.rows))
