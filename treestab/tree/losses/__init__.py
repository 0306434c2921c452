"""What differs between losses. Everything else works through `Loss`."""

from treestab.options.model import Model
from treestab.tree.losses.absolute import Absolute
from treestab.tree.losses.base import Loss
from treestab.tree.losses.poisson import Poisson
from treestab.tree.losses.squared import Gini, Squared


def loss_for(model: Model) -> Loss:
    if model.loss == "poisson":
        return Poisson(shrinks=model.like == "rpart", needs_claims=model.like == "sklearn")
    return {"gini": Gini(), "absolute": Absolute()}.get(model.loss or "", Squared())
