"""Results that can show themselves."""

from treestab.analysis.result import Result


class Shown(Result):
    """Going: every `Result` can now show itself."""
