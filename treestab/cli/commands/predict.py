"""`treestab predict`."""

from treestab.cli.runner import Command

COMMAND = Command(
    "predict",
    "DATA NEW",
    "Give each new row its leaf and prediction.",
    ["data.csv new.csv --format csv"],
    [],
)
