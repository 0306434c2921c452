"""What `report` is asked, besides what it passes on to the analyses that it gathers."""

from dataclasses import dataclass

from treestab.options.declare import option


@dataclass(frozen=True)
class Reporting:
    output: str = option("report.html", "FILE", "The page to write.", short="-o", writes=True)
    group: str | None = option(
        None, "COLUMN", "Omit, draw and hold out whole policies, sites or years."
    )
