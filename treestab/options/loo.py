"""What `loo` is asked."""

from dataclasses import dataclass

from treestab.options.declare import check_number, option


@dataclass(frozen=True)
class Omitting:
    top: int = option(10, int, "How many lines of influential rows to list.")
    group: str | None = option(None, "COLUMN", "Omit a whole policy, site or year at a time.")
    at: str | None = option(None, "FILE", "Also say how far the predictions for these rows move.")
    verify: int = option(0, int, "Also refit this many rows the slow way.")

    def __post_init__(self) -> None:
        check_number("top", self.top, 1, whole=True)
        check_number("verify", self.verify, 0, whole=True)
