"""What differs between losses. Everything else works through `Loss`.

The registry is `options.model.LossName`. Each name there is a module here, with a class `LOSS`.
"""

from importlib import import_module

from treestab.data.dataset import Needs
from treestab.options.model import Model
from treestab.tree.losses.base import Loss


def loss_for(model: Model) -> Loss:
    """The loss of a model that names one."""
    kind: type[Loss] = import_module(f"{__name__}.{model.loss}").LOSS
    return kind(model)


def needs_of(model: Model) -> Needs:
    """What the reader must deliver for this model."""
    if model.loss is None:
        return Needs(like=model.like)
    has_classes = loss_for(model).predicts_classes
    return Needs("classes" if has_classes else "numbers", model.loss, model.like)


def default_loss(has_classes: bool, has_exposure: bool) -> str:
    """The loss for a model that names none."""
    if has_exposure:
        return "poisson"
    return "gini" if has_classes else "squared"
