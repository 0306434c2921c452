"""What `fit` is asked."""

import os
from dataclasses import dataclass

from treestab.errors import InputError
from treestab.options.declare import option

File = str | os.PathLike[str]


@dataclass(frozen=True)
class Saving:
    save: File | None = option(
        None,
        "FILE",
        "Write the tree there, for `update` and `predict`.",
        only_flag=True,
        writes=True,
    )

    def __post_init__(self) -> None:
        if not isinstance(self.save, str | os.PathLike | None) or self.save in ("", "-"):
            raise InputError("--save needs the name of a file.")


@dataclass(frozen=True)
class Fitting(Saving):
    node: str | None = option(None, "PATH", "Whose candidates to list: root, L, LR...")
