"""Growing many leave-one-out trees together, in waves of shared nodes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from treestab.arrays import Floats, Ints, even_portions, portions
from treestab.commands.loo.shared import Demands, OwnNodes, Trees, Wave
from treestab.commands.loo.visit import Visit, Waiting, visit
from treestab.comparison.overlap import Cells
from treestab.tree.forest import Nodes
from treestab.tree.rules import NONE, Rules, renumber
from treestab.tree.sets import RowSets
from treestab.work import in_parallel

VISIT_ROWS = 1 << 20  # rows in one thread's share of a wave
OMISSION_COST = 2  # what each waiting tree adds to a visit, in rows
WAVE_ROWS = 1 << 24  # a larger wave is finished in parts, to bound memory


class Waves:
    """Grows the trees. `progress` is told what share of their levels is done."""

    nodes: Nodes  # by shared node, as are their children
    leaf_prices: Floats  # by shared node: the lowest among the trees that use it whole
    cells: Cells
    rules: Rules
    own: dict[int, OwnNodes]  # by depth, with an entry for every tree

    def __init__(self, trees: Trees, progress: Callable[[float], None]) -> None:
        self._trees, rows, count = trees, len(trees.training), len(trees.omitted)
        self._waiting = Waiting(*np.full((2, rows), NONE, dtype=np.int32))
        self._waiting.tree[trees.omitted], self._waiting.shared[trees.omitted] = range(count), 0
        self._fingerprints = np.random.default_rng(0).integers(1 << 63, size=rows, dtype=np.uint64)
        self._found: list[tuple[Ints, Nodes, Floats, Cells, Rules]] = []
        self._node_count, self._rule_count, self.own = 1, 0, {}

        first = np.zeros(1, dtype=np.int32)
        root = Demands.of_unused(first.astype(np.int8), first)
        waves = [Wave(first, root, RowSets.single(np.arange(rows, dtype=np.int32)))]
        levels_done, levels = 0, trees.training.model.max_depth + 1
        while waves:
            parts = self._shared_out(waves.pop())
            visits = list(in_parallel(partial(visit, trees, self._waiting), parts))
            following = self._record(parts, visits)
            waves += map(following.take, portions(following.sets.counts, WAVE_ROWS))
            for each in visits:
                skipped = levels - 1 - each.own.depth[each.next_shared == NONE].astype(int)
                levels_done += len(each.own) + int(skipped.sum())
            progress((levels_done / levels / count) ** 2)  # deeper waves are wider

        ids, nodes, prices, cells, rules = zip(*self._found, strict=True)
        by_id, self._found = np.argsort(np.concatenate(ids)), []
        self.nodes = Nodes.concat(nodes).take(by_id)
        self.leaf_prices = np.concatenate(prices)[by_id]
        self.cells, self.rules = Cells.concat(cells), Rules.concat(rules)

    def _shared_out(self, wave: Wave) -> list[Wave]:
        """Parts that take about as long as each other to visit."""
        waiting = self._waiting.shared - wave.ids[0]
        waiting = waiting[(waiting >= 0) & (waiting < len(wave.ids))]
        # A survey keeps figures for each ordering of even the smallest node.
        cost = np.maximum(wave.sets.counts, len(self._trees.training.orderings) // 2)
        cost = cost + OMISSION_COST * np.bincount(waiting, minlength=len(cost))
        return [wave.take(run) for run in even_portions(cost, VISIT_ROWS)]

    def _record(self, parts: list[Wave], visits: list[Visit]) -> Wave:
        """Keep what the visits found, and return their children, with equal ones merged."""
        children = Demands.concat([each.child_demands for each in visits])
        sets = RowSets.concat([each.child_sets for each in visits])
        kind = children.depth.astype(np.int64) << 32 | children.counterpart + 1
        first, which = self._distinct(sets, kind)
        merged = children.take(first)
        merged.use(which, children.min_gain, children.leaf_price)
        ids = np.arange(self._node_count, self._node_count + len(first), dtype=np.int32)
        self._node_count += len(first)

        ends = np.cumsum([len(each.child_demands) for each in visits])
        for part, each, child_ids in zip(parts, visits, np.split(ids[which], ends), strict=False):
            self._keep(part, each, child_ids)
        return Wave(ids, merged, sets.some(first))

    def _keep(self, part: Wave, found: Visit, child_ids: Ints) -> None:
        """Renumber a visit's children and rules among all, and move its trees on."""
        id_of_child = np.append(child_ids, np.int32(NONE))  # the spare entry maps NONE to itself
        nodes, own = found.nodes, found.own
        for links in (nodes.left, nodes.right, own.left, own.right, own.refit):
            links[:] = id_of_child.take(links)
        for rule in (nodes.rule, own.rule):
            renumber(rule, self._rule_count)
        self._rule_count += len(found.rules)
        self._found.append((part.ids, nodes, part.demands.leaf_price, found.cells, found.rules))
        if len(own):
            self._waiting.shared[self._trees.omitted[own.tree]] = id_of_child[found.next_shared]
            depth = int(own.depth[0])  # waiting trees keep in step
            if depth not in self.own:
                self.own[depth] = own.blank(len(self._trees.omitted))
            self.own[depth].put(own.tree.astype(np.intp), own)

    def _distinct(self, sets: RowSets, kind: Ints) -> tuple[Ints, Ints]:
        """The first of each distinct set of each kind, and which of those each set is."""
        itself = np.arange(len(sets))
        if not len(sets):
            return itself, itself
        sums = in_parallel(
            lambda run: self._fingerprint(sets.consecutive(run)), portions(sets.counts, VISIT_ROWS)
        )
        keys = np.concatenate(list(sums)) + kind.astype(np.uint64)
        _, first, which = np.unique(keys, return_index=True, return_inverse=True)
        twin = first[which]
        # Fingerprints only propose: the rows themselves decide.
        twin = np.where((sets.counts == sets.counts[twin]) & (kind == kind[twin]), twin, itself)
        if len(copies := np.flatnonzero(twin != itself)):
            copied = sets.take(copies)
            differs = copies[copied.max(copied.rows != sets.take(twin[copies]).rows)]
            twin[differs] = differs
        return np.flatnonzero(twin == itself), (np.cumsum(twin == itself) - 1)[twin]

    def _fingerprint(self, sets: RowSets) -> Ints:
        """A hash of each set's rows."""
        return sets.sum(self._fingerprints.take(sets.rows))
