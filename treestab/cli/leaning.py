"""What a replay must be told, given the settings file that it will find."""

from dataclasses import dataclass

from treestab.cli.options import Values
from treestab.cli.settings import Settings
from treestab.options.gates import Gates

# These change how a replay is judged or shown, and not what it finds.
HARMLESS = {*Gates.__annotations__, "jobs", "full", "format"}


@dataclass(frozen=True)
class Leaning:
    """A replay leaves to the settings what they say already, unless they would sway it."""

    settings: Settings
    used: Values  # the options of the run that is replayed
    has_tree_file: bool
    choice: Values  # `config` or `no_config`, if a replay must repeat it

    def __call__(self, command: str, wanted: Values) -> Values:
        """The options to type, in order that `command` runs with those `wanted`."""
        stored = self.settings.of(command, self.has_tree_file)
        for name in stored.keys() - wanted.keys() - HARMLESS:
            writes = self.settings.options[command][name].declaration.writes
            if writes or stored[name] != self.used.get(name):
                return wanted | {"no_config": True}
        return {
            name: value for name, value in wanted.items() if stored.get(name) != value
        } | self.choice
