"""How to read a table, and which column plays which part."""

from dataclasses import dataclass

from treestab.errors import InputError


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

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes . or , and not {self.decimal!r}.")
        if self.date_format is not None and "%" not in self.date_format:
            raise InputError(
                f"--date-format takes codes such as '%d/%m/%Y', and not {self.date_format!r}."
            )
