"""The options that all commands share, sorted into what each layer takes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from typing import Any, TypeVar

import numpy as np

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Result
from treestab.api import estimator
from treestab.data.dataset import Dataset
from treestab.data.load import Source, load, load_pair
from treestab.data.needs import Needs
from treestab.errors import InputError, suggest
from treestab.files import refuse_to_overwrite
from treestab.gates.judge import check
from treestab.options.declare import check_number
from treestab.options.gates import Gates
from treestab.options.model import Model, ModelOptions
from treestab.options.reading import Names, Reading, ReadingOptions
from treestab.tree.losses import needs_of
from treestab.work import threads

Shown = TypeVar("Shown", bound=Result)
LISTS = ("features", "ignore", "categorical", "ordered", "na", "fail_on")


class Options(ReadingOptions, ModelOptions, total=False):
    """Each is the command-line option of the same name. None means the default."""

    fail_on: Names | None
    levels: int | None
    max_shift: float | str | None
    min_survival: float | None
    baseline: str | os.PathLike[str] | None
    update_baseline: bool
    jobs: int | None


class Request:
    def __init__(self, command: str, options: Options, *sources: Source | None) -> None:
        for name in options.keys() - Options.__annotations__.keys():
            raise InputError(
                f"There is no option {name!r}. {suggest(name, Options.__annotations__)}"
            )
        given = {name: _tidy(name, value) for name, value in options.items() if value is not None}
        given = {name: value for name, value in given.items() if not (name in LISTS and not value)}
        self._estimator = None if isinstance(given.get("like", ""), str) else given.pop("like")
        if self._estimator is not None:
            given = estimator.settings_of(self._estimator) | given

        def part(kind: Any) -> dict[str, Any]:
            return {field.name: given[field.name] for field in fields(kind) if field.name in given}

        self.options = part(Reading) | part(Model)
        self.reading, self.gates = Reading(**part(Reading)), Gates(**part(Gates))
        self.model = Model.from_options(
            **({"loss": "poisson"} if "exposure" in given else {}) | part(Model)
        )
        if self.reading.exposure and self.model.loss != "poisson":
            raise InputError(
                f"--exposure goes with --loss poisson. Under --loss {self.model.loss}, use "
                "--weight."
            )
        self.gates.check_usable_by(command)
        self._jobs = given.get("jobs")
        check_number("jobs", self._jobs, 1, 1024, whole=True, optional=True)
        refuse_to_overwrite([self.gates.baseline], sources)
        if sum(isinstance(source, str) and source == "-" for source in sources) > 1:
            raise InputError("Only one table can come from standard input.")

    @property
    def has_id(self) -> bool:
        return self.reading.id is not None

    @property
    def needs(self) -> Needs:
        return needs_of(self.model)

    @contextmanager
    def working(self) -> Iterator[None]:
        with threads(self._jobs):
            yield

    def fit(self, source: Source, group: str | None = None) -> Fitted:
        fitted = Fitted.of(
            load(source, self.reading, self.needs, None if group is None else str(group)),
            self.model,
        )
        if self._estimator is not None:
            estimator.check_reproduced(self._estimator, fitted)
        return fitted

    def load_pair(self, old: Source, new: Source) -> tuple[Dataset, Dataset]:
        before, after = load_pair(old, new, self.reading, self.needs)
        if self._estimator is not None:
            estimator.check_reproduced(self._estimator, Fitted.of(before, self.model))
        return before, after

    def finish(self, kind: type[Shown], result: Result) -> Shown:
        """The result as the library returns it: with its options, and the gates' outcome."""
        shown = replace(kind(**vars(result)), options=self.options)
        return replace(shown, check=check(shown, self.gates))


def _tidy(name: str, value: Any) -> Any:
    if name == "ordered" and isinstance(value, Mapping):
        quoted = {
            column: (str(level).replace('"', '""') for level in levels)
            for column, levels in value.items()
        }
        return tuple(f'{column}="' + '","'.join(levels) + '"' for column, levels in quoted.items())
    if name in LISTS:
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(str, value if is_list else [value]))
    if isinstance(value, np.generic):
        value = value.item()
    is_text = name == "baseline" or name in Reading.__annotations__
    return str(value) if is_text else value
