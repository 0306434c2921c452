"""What `leaf` is asked."""

from dataclasses import dataclass

from treestab.options.declare import option


@dataclass(frozen=True)
class Leaf:
    node: str = option("root", "PATH", "The node to explain: root, L, R, LR and so on.")
    against: float | str | None = option(None, "VALUE", "Another prediction to price.")
