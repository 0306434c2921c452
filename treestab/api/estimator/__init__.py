"""`like=` a scikit-learn model: its settings, its preprocessing and the very tree that it fitted.

Nothing here imports scikit-learn. Models are known by their attributes.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from treestab.analysis.fitted import Fitted
from treestab.analysis.tables import Table, as_source
from treestab.api.estimator.crossfit import AsInTraining, cross_fitted_encoder
from treestab.api.estimator.settings import plain_settings, settings_for
from treestab.api.estimator.shipped import Shipped
from treestab.api.estimator.tables import Preprocessing, preprocessing_of, refuse_shared_roles
from treestab.api.estimator.wrappers import unwrap
from treestab.data.dataset import Dataset
from treestab.data.load import Source, as_frame
from treestab.data.table import find_name
from treestab.errors import InputError
from treestab.options.declare import values_of
from treestab.options.model import Model
from treestab.options.reading import Reading
from treestab.tree.training import Training

CLONE = "To analyse the tree that its settings give here, pass sklearn.base.clone() of the tree"
SEED_IT = (
    "Seed its folds, as with cv=KFold(5, shuffle=True, random_state=0), and fit the pipeline again."
)


class Estimator:
    """A tree, a Pipeline that ends in one, or a fitted search for either.

    Its methods are used in the order in which they stand. An unfitted tree gives only settings.
    """

    def __init__(self, model: Any, overridden: Collection[str]) -> None:
        """`overridden` names the options that the caller gave, which win over the model's."""
        self._steps, self._tree = unwrap(model)
        self._is_fitted = hasattr(self._tree, "tree_")
        if self._steps and not self._is_fitted:
            raise InputError("The Pipeline is not fitted, so it cannot transform. Fit it first.")
        self._overridden = set(overridden)
        self._columns: list[str] = []  # the tree's, in its own order, once they are known
        self.settings = plain_settings(self._tree)
        self.classes: tuple[str, ...] = ()  # in the order of its predict_proba, once they are known
        self._preprocessing: Preprocessing | None = None
        self._encoder = cross_fitted_encoder(self._steps)

    def prepare(
        self, source: Source, given: Table, reading: Reading, group: str | None
    ) -> tuple[Source, Reading]:
        """The training table as the tree saw it, and how to read that.

        `source` is the table that the caller has `given`, with any arrays joined to it.
        """
        if self._is_fitted:
            self._preprocessing = preprocessing_of(self._steps, self._tree, source, reading, group)
        if self._preprocessing is None:
            return source, reading
        table, self._columns = self._preprocessing.apply(source, given)
        refuse_shared_roles(table, reading, self._preprocessing.inputs, self._columns)
        if self._encoder:
            table = self._cross_fitted(source, given, reading.target)
        return table, replace(reading, features=tuple(self._columns))

    def _cross_fitted(self, source: Source, given: Table, target: str | None) -> Source:
        """The table with the codes that the tree was trained on, or else with others like them."""
        frame, steps = as_frame(source), self._preprocessing
        assert frame is not None and steps
        names = list(map(str, frame))
        at = names.index(find_name(target, names, "--target")) if target else -1
        response = frame.iloc[:, at].to_numpy()
        one, other = (steps.apply(source, given, AsInTraining(response, n))[0] for n in (0, 1))
        codes, other_codes = as_frame(one), as_frame(other)
        assert codes is not None and other_codes is not None
        if not codes[self._columns].equals(other_codes[self._columns]):
            lost = (
                f"The pipeline's {self._encoder} dealt the training rows into folds without a "
                "seed, so the codes that its tree was fitted to are lost."
            )
            self._preprocessing = replace(steps, lost=f"{lost} {SEED_IT}")
        return one

    def refuse_two_tables(self) -> None:
        if self._encoder:
            raise InputError(
                f"The pipeline's {self._encoder} codes each row by the others, so every row would "
                "differ between two tables. Use `update`, or leave like= out: treestab splits "
                "categories itself."
            )

    def prepare_for_saved(self, source: Source, reading: Reading) -> None:
        """In place of `prepare`, when a tree file stands for the tree and only the steps count."""
        if self._steps:
            untransformed = replace(reading, features=())
            self._preprocessing = preprocessing_of(
                self._steps, self._tree, source, untransformed, None
            )

    def transformed(self, table: Table) -> Source:
        """Another table, prepared as the training table was."""
        return as_source(table, self._preprocessing)

    @property
    def preprocess(self) -> Preprocessing | None:
        """What new rows must go through first. A tree alone takes them as they are."""
        return self._preprocessing if self._steps else None

    def settle(self, data: Dataset) -> tuple[Dataset, dict[str, Any]]:
        """The settings that depend on the data, after the data with notes on what is held fixed."""
        found = settings_for(self._tree, data)
        found = {name: value for name, value in found.items() if name not in self._overridden}
        notices = []
        if self._steps and self._preprocessing:
            set_aside = {
                name: "input to the pipeline" if name in self._preprocessing.inputs else why
                for name, why in data.origin.columns_set_aside.items()
            }
            data = replace(data, origin=replace(data.origin, columns_set_aside=set_aside))
            names = ", ".join(type(step).__name__ for step in self._steps)
            notices.append(
                f"The pipeline's preprocessing ({names}) was held fixed: it was applied once, and "
                "only the tree is refitted. Rules are in its output's names and units."
            )
        if self._encoder:
            notices.append(
                f"The rows have the cross-fitted codes that {self._encoder} gives in training. "
                "Those come from other rows' responses, so held-out errors are optimistic."
            )
        if found.keys() & {"min_split", "min_leaf", "min_weight"}:
            notices.append(
                "The estimator's fractional limits were worked out on these rows, and stay the "
                "same in every refit."
            )
        if "class_weights" in found:
            notices.append(
                "The estimator's class weights multiply each row's weight, so totals and shares "
                "are weighted. They stay the same in every refit."
            )
        return _noted(data, *notices), found | {"float32": self._is_fitted or None}

    def fit(self, data: Dataset, model: Model) -> Fitted:
        """The estimator's own tree, if it has one and no option overrides its settings."""
        if not self._is_fitted:
            return Fitted.of(data, model)
        own = Model.from_options(**self.settings | settings_for(self._tree, data), float32=True)
        if model.loss != own.loss:
            raise InputError(f"The estimator was fitted under --loss {own.loss}. Leave --loss out.")
        if self._preprocessing and self._preprocessing.lost:
            return self._stand_in(data, own, model, self._preprocessing.lost)
        fitted = self._reproduced(data, own)
        if model == own:
            return fitted
        changed = [name for name, value in values_of(own).items() if value != getattr(model, name)]
        notice = (
            f"Options override the estimator's settings ({', '.join(changed)}), so this need not "
            "be the tree that it fitted."
        )
        return Fitted.of(_noted(data, notice), model, fitted.training.followed)

    def _stand_in(self, data: Dataset, own: Model, model: Model, why: str) -> Fitted:
        """The tree of another deal of the folds, which the pipeline might as well have fitted."""
        shipped = Shipped(self._tree, self._columns, data)
        if reason := shipped.other_data(Training.prepare(data, own), totals_only=True):
            raise self._mismatch(f"The estimator's tree does not match this data: {reason}.")
        notice = f"This is the tree of another deal of the folds, not the fitted one. {why}"
        return Fitted.of(_noted(data, notice), model)

    def _reproduced(self, data: Dataset, model: Model) -> Fitted:
        """Raises an InputError, with the reason, unless our fit is the estimator's very tree."""
        shipped = Shipped(self._tree, self._columns, data)
        training = Training.prepare(data, model, shipped.followed)
        if reason := shipped.other_data(training):
            raise self._mismatch(f"The estimator's tree does not match this data: {reason}.")
        fitted = shipped.fit(training)
        if difference := shipped.first_difference(fitted):
            reason = shipped.why_they_part(fitted, *difference)
            raise self._mismatch(
                "treestab's tree parts from the fitted estimator's at node "
                f"{fitted.tree.paths[difference[0]]}: {reason}."
            )
        if levels := data.response.levels:
            self.classes = tuple(levels[code] for code in shipped.classes())
        return fitted

    def _mismatch(self, problem: str) -> InputError:
        if not self._steps:
            return InputError(f"{problem} {CLONE}.")
        if self._encoder:
            problem += (
                f" The pipeline's {self._encoder} needs the training rows in their first order, "
                "and a whole number as its seed."
            )
        return InputError(f"{problem} {CLONE}, with the table that the pipeline's steps give.")


def _noted(data: Dataset, *notices: str) -> Dataset:
    return replace(data, origin=replace(data.origin, notices=(*data.origin.notices, *notices)))
