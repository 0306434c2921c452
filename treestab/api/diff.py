"""The library's `diff`."""

from typing import Unpack

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands.diff import result as command
from treestab.data.load import Source
from treestab.options.declare import check_number


class Diff(Shown, command.DiffResult):
    """What `diff` returns."""


def diff(old: Source, new: Source, *, seed: int = 0, **options: Unpack[Options]) -> Diff:
    """What a data refresh did to the tree, why, and whether that is unusual."""
    request = Request("diff", options, old, new)
    check_number("seed", seed, 0, whole=True)
    with request.working():
        before, after = request.load_pair(old, new)
        return request.finish(
            Diff, command.diff(before, after, request.model, request.has_id, seed)
        )
