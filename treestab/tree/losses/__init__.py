"""What differs between losses. Everything else works through `Loss`."""

from treestab.data.needs import Needs
from treestab.options.model import Model
from treestab.tree.losses.absolute import Absolute
from treestab.tree.losses.base import Loss
from treestab.tree.losses.poisson import Poisson
from treestab.tree.losses.squared import Gini, Squared


def loss_for(model: Model) -> Loss:
    if model.loss == "poisson":
        return Poisson(shrinks=model.like == "rpart", needs_claims=model.like == "sklearn")
    return {"gini": Gini(), "absolute": Absolute()}.get(model.loss or "", Squared())


def needs_of(model: Model) -> Needs:
    """What the reader must deliver for this model."""
    if model.loss is None:
        return Needs(like=model.like)
    return Needs(
        "classes" if loss_for(model).predicts_classes else "numbers", model.loss, model.like
    )
