"""What to know before reading a tree: likely leaks, and growth that a limit cut short."""

from collections.abc import Iterator

from treestab.analysis.leaks import Leak
from treestab.analysis.result import Result
from treestab.analysis.view import TreeView
from treestab.options.model import DEPTH_LIMIT
from treestab.render.wording import joined, short, verb

CHOOSING_A_MODEL = ("fit", "tune", "report")  # the commands that point out leaks


def notes(result: Result) -> Iterator[str]:
    if result.command in CHOOSING_A_MODEL and (leaks := result.leaks):
        yield _leaks(leaks, short(result.data.response.name))
    if any(tree.stopped_at_depth_limit for tree in _trees(result)):
        yield (
            f"Growth stopped at the limit of {DEPTH_LIMIT} levels of splits. Without that limit, "
            "the deepest leaves could have been split again."
        )


def _trees(result: Result) -> Iterator[TreeView]:
    """Its own, and those of the results that it is made of."""
    for part in vars(result).values():
        if isinstance(part, TreeView):
            yield part
        elif isinstance(part, Result):
            yield from _trees(part)


def _leaks(leaks: tuple[Leak, ...], response: str) -> str:
    names = joined([short(leak.column) for leak in leaks])
    what = f"whether {response} is 0" if all(leak.only_zeros for leak in leaks) else response
    return (
        f"A likely leak: {names} {'' if len(leaks) == 1 else 'each '}all but "
        f"{verb(len(leaks), 'determine')} {what}. Ignore any column that is not known until the "
        "response is."
    )
