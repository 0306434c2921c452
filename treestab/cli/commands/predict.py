"""`treestab predict`."""

import treestab
from treestab.cli.options import declared
from treestab.cli.runner import Command, Values
from treestab.files import is_tree_file
from treestab.options.predict import Feeding


class Predict(Command):
    def reads_tree_file(self, flags: Values) -> bool:
        return is_tree_file(flags.get("tree"))


COMMAND = Predict(
    "predict",
    "TREE NEW",
    "Give each new row its leaf and prediction.\n\nTREE is a file that --save wrote. In its place "
    "you may give a table, with the options to fit a tree to it.",
    ["approved.json new.csv --format csv", "data.csv new.csv --max-depth 2"],
    declared(Feeding),
    function=lambda: treestab.predict,
)
