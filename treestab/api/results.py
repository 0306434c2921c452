"""Results that can show themselves."""

from typing import TYPE_CHECKING, Any

from treestab.analysis.result import Result
from treestab.render import formats

if TYPE_CHECKING:
    import pandas as pd


class Shown(Result):
    def to_dict(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return formats.to_dict(self)

    def to_frame(self) -> "pd.DataFrame":
        """What `--format csv` prints, with text as it was read."""
        return formats.to_frame(self)

    def to_markdown(self) -> str:
        return b"".join(formats.render(self, "markdown")).decode()

    def to_html(self) -> str:
        """A whole page."""
        return b"".join(formats.render(self, "html")).decode()

    def _repr_html_(self) -> str:
        return formats.to_html_fragment(self)

    def __repr__(self) -> str:
        return b"".join(formats.render(self, "text")).decode().rstrip()
