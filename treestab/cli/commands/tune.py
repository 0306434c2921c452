"""`treestab tune`."""

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command, Values
from treestab.options.model import Model
from treestab.options.reading import Reading
from treestab.options.tune import SIZE_OPTIONS, Tuning


class Tune(Command):
    def prepare(self, settings: Values, flags: Values, notices: list[str]) -> Values:
        """Where a list takes the place of a setting, the setting is still the user's own."""
        own = {
            name: settings[name]
            for name in SIZE_OPTIONS
            if len(flags.get(name, ())) > 1 and isinstance(settings.get(name), int | float)
        }
        return settings | flags | {"own": own}


COMMAND = Tune(
    "tune",
    "DATA",
    "Choose the tree's size by cross-validation.\n\nIt walks the pruning sequence from a single "
    "leaf upward, past the default depth. Lists of values, with commas between them, make a grid "
    "instead.",
    [
        "data.csv",
        "claims.csv --min-leaf 100,400 --max-depth 1,2,3",
        "claims.csv --min-leaf 100 --group policy --fail-on no-skill",
    ],
    declared(Tuning),
    function=lambda: treestab.tune,
    shared=[*declared(Reading), *declared(Model, lists=SIZE_OPTIONS)],
)
