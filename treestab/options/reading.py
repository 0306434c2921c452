"""How to read a table, and which column plays which part."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """Each field is the command-line option of the same name."""

    target: str | None = None
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    ordered: tuple[str, ...] = ()  # each as "column=lowest,...,highest"
    id: str | None = None
    weight: str | None = None
    exposure: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    na: tuple[str, ...] = ()
    date_format: str | None = None
