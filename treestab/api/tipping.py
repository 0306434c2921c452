"""The library's `tipping`."""

from typing import Unpack

from treestab.analysis.rows import find_row
from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands.tipping import result as command
from treestab.data.load import Source
from treestab.options.perturb import Row
from treestab.options.tipping import Tipping as Asked


class Tipping(Shown, command.TippingResult):
    """What `tipping` returns."""


def tipping(
    data: Source,
    *,
    node: str = Asked.node,
    row: Row | None = None,
    to: str = Asked.to,
    top: int = Asked.top,
    min: float | None = None,
    max: float | None = None,
    **options: Unpack[Options],
) -> Tipping:
    """The smallest revisions, and the fewest omissions, that change a split."""
    request, asked = Request("tipping", options, data), Asked(node, to, top, min, max)
    with request.working():
        fitted = request.fit(data)
        position = None if row is None else find_row(fitted.data, row, request.has_id)
        return request.finish(Tipping, command.tipping(fitted, asked, position))
