"""Telling whoever is watching how far the work has got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@contextmanager
def watching(listener: Listener | None) -> Iterator[None]:
    """Tell `listener` what is being done, and what share of it is finished."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def report_progress(activity: str, share: float) -> None:
    if listener := _listener.get():
        listener(activity, share)
