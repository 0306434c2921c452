"""What `predict` and `update` are told of the rows that they send down a saved tree."""

from dataclasses import dataclass

from treestab.options.declare import option


@dataclass(frozen=True)
class Feeding:
    preprocessed: bool = option(
        False,
        None,
        "The rows have been through the steps of the tree's scikit-learn Pipeline.",
    )
