"""The library's `predict`."""

from typing import Unpack

from treestab.api.request import Options, Request
from treestab.api.results import Shown
from treestab.commands import predict as command
from treestab.data.load import Source, load_records


class Predict(Shown, command.PredictResult):
    """What `predict` returns."""


def predict(data: Source, new: Source, **options: Unpack[Options]) -> Predict:
    """The leaf and the prediction of each row of `new`."""
    request = Request("predict", options, data, new)
    with request.working():
        fitted = request.fit(data)
        records = load_records(new, fitted.data, request.reading)
        return request.finish(Predict, command.predict(fitted, records))
