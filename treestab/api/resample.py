"""The library's `resample`."""

from typing import Unpack

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands.resample import result as command
from treestab.data.load import Source
from treestab.options.resample import Resampling


class Resample(Shown, command.ResampleResult):
    """What `resample` returns."""


def resample(
    data: Source,
    *,
    method: str = Resampling.method,
    replicates: int = Resampling.replicates,
    seed: int = Resampling.seed,
    fraction: float | None = None,
    noise: float | None = None,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Resample:
    """How often each split comes back from other samples, and how far predictions shift."""
    request, how = (
        Request("resample", options, data),
        Resampling(method, replicates, seed, fraction, noise, scheduler),
    )
    with request.working():
        return request.finish(Resample, command.resample(request.fit(data), how))
