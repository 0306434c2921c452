"""The library's `leaf`."""

from typing import Unpack

from treestab.analysis.tables import Table
from treestab.api.public import asked_for, public
from treestab.api.request import Options, Request, Values
from treestab.commands import leaf as command
from treestab.options.declare import Number
from treestab.options.leaf import Leaf as Asked


@public(Asked)
def leaf(
    data: Table,
    y: Values | None = None,
    *,
    node: str = Asked.node,
    against: Number | str | None = Asked.against,
    **options: Unpack[Options],
) -> command.LeafResult:
    """Why a node predicts what it does, and what predicting `against` would cost.

    Returns
    -------
    LeafResult
        The node's `rows`, `weight`, `value` and `loss`. `against` has the other prediction's
        `loss` and its `extra` loss, and `to_frame()` has each row's residual.

    Examples
    --------
    >>> result = treestab.leaf("data.csv", node="L", against=4)
    >>> result.value, result.loss, result.against.extra
    (5.0, 100.0, 4.0)
    """
    request, asked = Request("leaf", options, data), asked_for(Asked, node=node, against=against)
    with request.working():
        return request.complete(command.leaf(request.fit(data, y), asked.node, asked.against))
