"""The one split search. The rest of treestab comes in by these names alone.

- `Survey` finds the best split of each node in a frontier.
- `candidates_of` gives all the `Candidates` of one node along one ordering.
- `each_scan` does that for many pairs of a node and an ordering, in batches and on threads.
"""

from treestab.tree.search.candidates import Candidates
from treestab.tree.search.levels import LevelOrder
from treestab.tree.search.plan import candidates_of, each_scan
from treestab.tree.search.survey import Survey

__all__ = ["Candidates", "LevelOrder", "Survey", "candidates_of", "each_scan"]
