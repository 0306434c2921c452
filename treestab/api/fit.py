"""The library's `fit`."""

from typing import Unpack

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands import fit as command
from treestab.data.load import Source


class Fit(Shown, command.FitResult):
    """What `fit` returns."""


def fit(data: Source, *, node: str | None = None, **options: Unpack[Options]) -> Fit:
    """The tree, and how firm each split is. `node` chooses whose candidates are listed."""
    request = Request("fit", options, data)
    with request.working():
        return request.finish(Fit, command.fit(request.fit(data), node))
