"""The options that all commands share, sorted into what each layer takes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from treestab.analysis.fitted import Fitted
from treestab.analysis.result import Result, Variable
from treestab.analysis.tables import Steps, Table, as_source
from treestab.api.arrays import join
from treestab.api.estimator import Estimator
from treestab.api.trees import check_steps
from treestab.data.dataset import Dataset, Needs, Records
from treestab.data.load import Joined, Source, load, named_by_position
from treestab.data.second import load_like, load_pair, load_records
from treestab.errors import InputError, suggest
from treestab.files import refuse_to_overwrite
from treestab.gates.judge import check
from treestab.options.declare import Number, Whole, declarations, flag, values_of
from treestab.options.gates import Gates, Rule
from treestab.options.model import DEPTH_LIMIT, Model, ModelOptions
from treestab.options.reading import Reading, ReadingOptions
from treestab.options.running import BESIDE_A_TREE, Running
from treestab.options.spelling import in_python
from treestab.render.formats import check_in_words
from treestab.render.views.check import headline
from treestab.saved.orders import with_orders
from treestab.saved.tree import SavedTree
from treestab.tree.followed import Followed
from treestab.tree.losses import default_loss, needs_of
from treestab.work import threads

Values = ArrayLike  # one for each row
PER_ROW = ("weight", "exposure")  # the options that may be arrays
DECLARED = {
    name: each for kind in (Reading, Model, Gates, Running) for name, each in declarations(kind)
}


class RunOptions(TypedDict, total=False):
    """The library's keywords for `Gates` and `Running`."""

    fail_on: Rule | Iterable[Rule] | None
    levels: Whole | None
    max_shift: Number | str | None
    min_survival: Number | None
    baseline: str | os.PathLike[str] | None
    update_baseline: bool
    jobs: Whole | None


class TableOptions(ReadingOptions, RunOptions, total=False):
    """Every shared keyword but the model's."""


class TreeFileOptions(TableOptions, total=False):
    """Beside a saved tree, `like` can only bring a pipeline's steps."""

    like: object


class Options(ReadingOptions, ModelOptions, RunOptions, total=False):
    """Each is the command-line option of the same name.

    None means the default, except that `max_depth=None` means no limit.
    """


class Request:
    """One call of the library: its options, checked, and the way in for its tables."""

    def __init__(
        self,
        command: str,
        options: Mapping[str, Any],
        *sources: object,
        writes: Iterable[object] = (),
    ) -> None:
        """No file that the call `writes` may be one of its `sources`, or the baseline."""
        self._arrays = {name: options[name] for name in PER_ROW if _is_array(options.get(name))}
        given = _tidied({name: options[name] for name in options if name not in self._arrays})
        # For a replay in Python: what the caller wrote, and not what follows from it.
        self._given = _part(Reading, given) | _part(Model, given)
        if "max_depth" in options and options["max_depth"] is None:
            given["max_depth"], self._given["max_depth"] = DEPTH_LIMIT, None
        self._estimator = None
        self.followed: Followed | None = None  # the estimator's tree, once `load_pair` has run
        if not isinstance(given.get("like", ""), str):
            self._estimator = Estimator(given.pop("like"), overridden=given)
            given = self._estimator.settings | given
            self._given["like"] = Variable("model")

        self.options = _part(Reading, given) | _part(Model, given)
        self.reading, self.gates = Reading(**_part(Reading, given)), Gates(**_part(Gates, given))
        implied = {} if options.get("exposure") is None else {"loss": default_loss(False, True)}
        self.model = Model.from_options(**implied | _part(Model, given))
        self.gates.check_usable_by(command)
        self._running = Running(**_part(Running, given))
        refuse_to_overwrite([self.gates.baseline, *writes], sources)
        if sum(isinstance(source, str) and source == "-" for source in sources) > 1:
            raise InputError("Only one table can come from standard input.")

    @property
    def has_id(self) -> bool:
        return self.reading.id is not None

    @property
    def needs(self) -> Needs:
        return needs_of(self.model)

    def follow(self, tree: SavedTree) -> SavedTree:
        """Take what a tree file holds, and give the tree with any levels that `ordered` adds.

        Options may repeat the file, or be those of `BESIDE_A_TREE`.
        """
        reading, model = tree.reading, tree.model
        held = values_of(reading) | values_of(model)
        changed = {name: value for name, value in self.options.items() if value != held[name]}
        if settled := [flag(name) for name in changed if name not in BESIDE_A_TREE]:
            raise InputError(
                f"The tree file settles {' and '.join(settled)}. Leave that out, or fit a new tree."
            )
        self.reading, self.model = replace(reading, **changed), model
        self.options = changed
        return with_orders(tree, self.reading.orders) if "ordered" in changed else tree

    @contextmanager
    def working(self) -> Iterator[None]:
        with threads(self._running.jobs):
            yield

    def load(
        self, data: Table, y: Values | None = None, *, group: str | Values | None = None
    ) -> Dataset:
        """The rows that a tree can be fitted to."""
        source = self._joined(as_source(data), y, group)
        named = dict(source.roles) if isinstance(source, Joined) else {}
        group = named.pop("group", None if group is None else str(group))
        self._name_columns(named)
        if self._estimator:
            source, self.reading = self._estimator.prepare(source, data, self.reading, group)
        rows = load(source, self.reading, self.needs, group)
        if self._estimator:
            rows, settings = self._estimator.settle(rows)
            self.model = replace(self.model, **settings)
            self.options = self.options | _part(Model, settings)
        if group is not None and self.reading.target is None:
            # The default passes over the groups, which a replay may not be told of.
            self._name_columns({"target": rows.response.name})
            self._given["target"] = rows.response.name
        return rows

    def load_like(self, data: Source, y: Values | None, like: Dataset) -> Dataset:
        """Today's rows, with the columns of `like`. Arrays take the names that they have there."""
        source = self._joined(named_by_position(data, like.predictors), y, None)
        if isinstance(source, Joined):
            known = {"target": like.response, "weight": like.weight, "exposure": like.exposure}
            frame, roles = source.frame, {}
            for role, name in source.roles.items():
                if (column := known[role]) is None:
                    raise InputError(f"The tree was fitted without {flag(role)}. Leave that out.")
                frame = frame.drop(columns=name).assign(**{column.name: frame[name]})
                roles[role] = column.name
            source = Joined(frame, roles)
        if self.reading.id is None or "id" in self._given:
            return load_like(source, like, self.reading, self.needs)
        # Rows are not matched, so the tree's id is only a label, to be kept as it is written.
        reading = replace(self.reading, id=None, categorical=(self.reading.id,))
        rows = load_like(source, like, reading, self.needs)
        set_aside = dict(rows.origin.columns_set_aside)
        set_aside.pop(rows.labels.name if rows.labels else "", None)
        return replace(rows, origin=replace(rows.origin, columns_set_aside=set_aside))

    def _joined(self, data: Source, y: Values | None, group: str | Values | None) -> Source:
        """One table, from the data and any arrays that were given beside it."""
        if y is not None and not _is_array(y):
            raise InputError("y takes a value for each row. Name a column with --target.")
        if y is not None and "target" in self._given:
            raise InputError("y and --target both give the response. Leave one out.")
        beside = {"y": y, "group": group} | self._arrays
        arrays = {name: values for name, values in beside.items() if _is_array(values)}
        self._given = {name: Variable(name) for name in arrays} | self._given
        source: Source = join(data, **arrays)
        return source

    def _name_columns(self, roles: Mapping[str, Any]) -> None:
        self.reading, self.options = replace(self.reading, **roles), {**self.options, **roles}

    @property
    def steps(self) -> Steps | None:
        """Those of `like=`'s Pipeline, once a table has been given."""
        return self._estimator.preprocess if self._estimator else None

    def steps_to(
        self, tree: object, saved: SavedTree, table: Table, preprocessed: bool
    ) -> Steps | None:
        """What rows go through to reach an earlier tree: `like=`'s steps, or its result's."""
        if self._estimator:
            self._estimator.prepare_for_saved(as_source(table), self.reading)
        own = tree.preprocess if isinstance(tree, Result) and not preprocessed else None
        steps = self.steps or own
        check_steps(saved, steps, preprocessed)
        return steps

    def fit(
        self, data: Table, y: Values | None = None, *, group: str | Values | None = None
    ) -> Fitted:
        rows = self.load(data, y, group=group)
        return (self._estimator.fit if self._estimator else Fitted.of)(rows, self.model)

    def read_rows(self, table: Table, like: Dataset, aligned: bool = False) -> Records:
        """A second table's rows, ready to be sent down a tree that was fitted to `like`."""
        return load_records(as_source(table, self.steps), like, self.reading, self.needs, aligned)

    def load_pair(self, old: Table, new: Table) -> tuple[Dataset, Dataset]:
        for name in self._arrays:
            raise InputError(f"With two tables, {flag(name)} must be the name of a column in both.")
        if not self._estimator:
            return load_pair(as_source(old), as_source(new), self.reading, self.needs)
        self._estimator.refuse_two_tables()
        fitted, table = self.fit(old), self._estimator.transformed
        self.followed = fitted.training.followed
        before, after = load_pair(table(old), table(new), self.reading, self.needs)
        return replace(before, origin=fitted.data.origin), after

    def complete[Outcome: Result](self, result: Outcome) -> Outcome:
        """The result as the library returns it: with its options, and the gates' outcome."""
        result = replace(result, options=self.options, given=self._given, reading=self.reading)
        if self._estimator:
            result = replace(result, preprocess=self.steps, class_order=self._estimator.classes)
        if (outcome := check(result, self.gates)) is None:
            return result
        explain = partial(check_in_words, replace(result, check=outcome))
        line = in_python(headline(outcome), [self.gates.baseline or ""])
        return replace(result, check=replace(outcome, headline=line, explain=explain))


def _is_array(value: object) -> bool:
    return np.iterable(value) and not isinstance(value, str)


def _part(kind: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name, _ in declarations(kind) if name in given}


def _tidied(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that say something: not None, and no empty list."""
    for name in options.keys() - DECLARED.keys():
        raise InputError(f"There is no option {name!r}. {suggest(name, DECLARED)}")
    given = {name: _tidy(name, value) for name, value in options.items() if value is not None}
    return {name: value for name, value in given.items() if not DECLARED[name].repeatable or value}


def _tidy(name: str, value: Any) -> Any:
    """The one form in which the option's dataclass takes it."""
    if name == "ordered" and isinstance(value, Mapping):
        return {str(column): tuple(map(str, levels)) for column, levels in value.items()}
    if DECLARED[name].repeatable:
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        return tuple(map(str, value if is_list else [value]))
    is_text = isinstance(DECLARED[name].value, str) and name != "max_shift"
    return str(value) if is_text else value
