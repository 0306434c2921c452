from itertools import count

import pytest

from treestab.data.load import load
from treestab.options.model import Model
from treestab.options.reading import Reading
from treestab.tree.losses import needs_of


@pytest.fixture
def write(tmp_path):
    """Save text or bytes to a new file."""
    numbers = count()

    def write(content):
        path = tmp_path / f"{next(numbers)}.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(write):
    """Load a file that has this content."""

    def read(content, loss=None, **options):
        return load(write(content), Reading(**options), needs_of(Model(loss=loss)))

    return read


@pytest.fixture
def read_cells(read):
    """Load these cells as the only predictor."""

    def read_cells(cells, separator=",", **options):
        rows = "".join(f'"{cell}"{separator}{row % 2}\n' for row, cell in enumerate(cells))
        return read(f"x{separator}y\n{rows}", **options)

    return read_cells
