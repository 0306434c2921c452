"""How large a table may be. Anything larger is refused before it is parsed."""

from treestab.errors import InputError

MAX_BYTES = 2 * 2**30
MAX_LINE_BYTES = 4 * 2**20
MAX_ROWS = 20_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 250_000_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The data is larger than the limit of {MAX_BYTES / 2**30:g} GiB, unpacked. "
            "Use a sample of the rows, or fewer columns."
        )


def check_line(size: int) -> None:
    if size > MAX_LINE_BYTES:
        raise InputError(
            f"A line is longer than the limit of {MAX_LINE_BYTES / 2**20:g} MiB. "
            "Check that this is a table, with one row to a line."
        )


def check_shape(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"The table has {count:,} {what}, past the limit of {limit:,}. Use a part of it."
            )
