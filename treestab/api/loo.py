"""The library's `loo`."""

from typing import Unpack

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands.loo import result as command
from treestab.data.load import Source
from treestab.errors import InputError
from treestab.options.declare import check_number


class Loo(Shown, command.LooResult):
    """What `loo` returns."""


def loo(
    data: Source,
    *,
    top: int = 10,
    group: str | None = None,
    verify: int = 0,
    **options: Unpack[Options],
) -> Loo:
    """The tree without each row, or each group. `verify` refits that many rows the slow way."""
    request = Request("loo", options, data)
    check_number("top", top, 1, whole=True)
    check_number("verify", verify, 0, whole=True)
    if group is not None and verify:
        raise InputError("--verify does not go with --group, which makes plain refits already.")
    with request.working():
        return request.finish(Loo, command.loo(request.fit(data, group=group), top, verify))
