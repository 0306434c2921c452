"""What `predict` and `update` are told of a saved tree, and how its file is known."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from treestab.options.declare import option

_JSON_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"]*"\s*:')


@dataclass(frozen=True)
class Feeding:
    preprocessed: bool = option(
        False,
        None,
        "The rows have been through the steps of the tree's scikit-learn Pipeline.",
    )


def is_tree_file(source: object) -> bool:
    """By its ending, so that a damaged one is not read as a table, or else by how it starts."""
    if not isinstance(source, str | os.PathLike):
        return False
    path = Path(source)
    if path.suffix.lower() == ".json":
        return True
    try:
        if not path.is_file():  # a pipe can be read only once
            return False
        with path.open("rb") as file:
            return bool(_JSON_OBJECT.match(file.read(256)))
    except OSError:
        return False
