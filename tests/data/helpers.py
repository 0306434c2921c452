from datetime import datetime, timedelta
from math import isnan
from pathlib import Path

FILES = Path(__file__).parent / "files"


def cells(column):
    """A column as plain values: numbers, ISO dates or level names, and None for missing."""

    def plain(value):
        if column.kind == "numeric":
            return value
        if column.kind == "date":
            moment = datetime(1970, 1, 1) + timedelta(seconds=value)
            return moment.isoformat().removesuffix("T00:00:00")
        return column.levels[int(value)] if value >= 0 else "<unseen>"

    return [None if isnan(value) else plain(value) for value in column.values.tolist()]


def contents(data):
    """The predictors and the response, by name."""
    return {column.name.lower(): cells(column) for column in (*data.predictors, data.response)}


def names(data):
    return [column.name for column in data.predictors]
