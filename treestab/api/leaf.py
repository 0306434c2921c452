"""The library's `leaf`."""

from typing import Unpack

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands import leaf as command
from treestab.data.load import Source


class Leaf(Shown, command.LeafResult):
    """What `leaf` returns."""


def leaf(
    data: Source,
    *,
    node: str = "root",
    against: float | str | None = None,
    **options: Unpack[Options],
) -> Leaf:
    """Why a node predicts what it does, and what predicting `against` would cost."""
    request = Request("leaf", options, data)
    with request.working():
        return request.finish(Leaf, command.leaf(request.fit(data), node, against))
