"""Sharing out scans: which of them are made together, and on which thread."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np

from treestab.arrays import Bools, Ints
from treestab.tree.losses.base import Extremes
from treestab.tree.orderings import EXHAUSTIVE_LEVELS
from treestab.tree.search.batch import CACHE_CELLS, Batch, like_sized
from treestab.tree.search.candidates import COUNTED, COUNTED_LEVELS, SUBSETS, Candidates, kinds_of
from treestab.tree.training import Frontier, Training
from treestab.work import in_parallel

OWN_BATCH_COST = 3  # a scan that needs its own copy of a node costs this many that share one
OWN_BATCH_CELLS = 1 << 15  # a node whose scans have this many is worth a batch of its own
FEW_VALUES = 64
BUNDLE = 4  # orderings with few values that go together even in the largest batch


def least_width(training: Training, orderings: Ints) -> int:
    """The slots that these orderings need in even the smallest node."""
    every = training.orderings
    levels = every.size[orderings] * every.is_categorical[orderings]
    subsets = every.is_subsets[orderings] << np.minimum(levels, EXHAUSTIVE_LEVELS - 1)
    return int(np.maximum(levels, subsets).max(initial=0))


def candidates_of(frontier: Frontier, node: int, ordering: int) -> Candidates:
    """One scan."""
    having = ordering if frontier.training.orderings.skips_gaps[ordering] else None
    return Candidates(Batch(frontier, np.array([node]), having=having), np.array([[ordering]]))


def each_scan[Found](
    frontier: Frontier,
    is_wanted: Bools,
    visit: Callable[[Candidates], Found],
    extremes: Extremes | None = None,
) -> list[Found]:
    """Visit the candidates of the scans that are marked (nodes, orderings), a batch at a time.

    A mark for each ordering alone stands for every node.
    """
    nodes, orderings = np.nonzero(np.broadcast_to(is_wanted, (len(frontier), is_wanted.shape[-1])))
    training, sizes = frontier.training, frontier.sets.counts[nodes]
    kinds = kinds_of(training, orderings, sizes)
    # An ordering that leaves out rows is a kind of its own.
    skips_gaps = training.orderings.skips_gaps[orderings]
    kinds = np.where(skips_gaps, SUBSETS + 1 + orderings, kinds)

    # A large node is prepared once for all its numeric orderings. Other scans each have a copy.
    is_numeric = kinds <= COUNTED
    work = np.bincount(nodes, sizes * is_numeric)[nodes]
    is_alone = is_numeric & (work >= OWN_BATCH_CELLS) & (work > sizes)

    def batches() -> Iterator[Ints]:
        """Positions in `nodes` and `orderings`, for the scans that are made together."""
        for node in np.unique(nodes[is_alone]):
            yield np.flatnonzero((nodes == node) & is_alone)
        for kind in np.unique(kinds[~is_alone]):
            pairs = np.flatnonzero((kinds == kind) & ~is_alone)
            width = least_width(training, orderings[pairs])
            yield from (pairs[batch] for batch in like_sized(sizes[pairs], OWN_BATCH_COST, width))

    def scan(pairs: Ints) -> list[Found]:
        """Visit one of those batches."""
        if is_alone[pairs[0]]:
            return scan_along(Batch(frontier, nodes[pairs[:1]], extremes), orderings[pairs], visit)
        having = int(orderings[pairs[0]]) if skips_gaps[pairs[0]] else None
        batch = Batch(frontier, nodes[pairs], extremes, having)
        return [visit(Candidates(batch, orderings[None, pairs]))]

    found = share_out(scan, list(batches()), int(sizes.sum()) > CACHE_CELLS // 8)
    return list(chain.from_iterable(found))


def scan_along[Found](
    batch: Batch, orderings: Ints, visit: Callable[[Candidates], Found]
) -> list[Found]:
    """Visit the candidates of every node in a batch along each of these orderings."""
    training, parts = batch.training, []
    kinds = kinds_of(training, orderings, batch.width)
    # Orderings with few values go together, to share a pass, and apart from those with many, to
    # which they would be padded.
    has_few = (kinds == COUNTED) | (kinds == COUNTED_LEVELS)
    has_few &= training.orderings.size[orderings] <= FEW_VALUES
    for kind, few in sorted(set(zip(kinds.tolist(), has_few.tolist(), strict=True))):
        alike = orderings[(kinds == kind) & (has_few == few)]
        width = max(batch.width, least_width(training, alike))
        step = max(CACHE_CELLS // (width * len(batch.nodes)), BUNDLE if few else 1)
        parts += [alike[start : start + step, None] for start in range(0, len(alike), step)]
    return share_out(lambda part: visit(Candidates(batch, part)), parts, batch.is_large)


def share_out[Found](
    task: Callable[[Ints], Found], plan: Sequence[Ints], is_large: bool
) -> list[Found]:
    """`map`, on threads if there is enough work to pay for them."""
    return list(in_parallel(task, plan) if is_large else map(task, plan))
