"""Values for the response that a user gives, as its column holds them."""

from treestab.analysis.fitted import Fitted
from treestab.data.dataset import Column
from treestab.errors import InputError, suggest
from treestab.options.declare import check_number


def response_value(fitted: Fitted, given: float | str, option: str) -> float:
    """A value for the response that a user gave, as the response's column holds it."""
    response = fitted.data.response
    if response.levels:
        return _class_code(response, given, option)
    number = as_number(given, option)
    check_number(option, number, fitted.training.loss.lowest_response)
    return number


def as_number(given: float | str, option: str) -> float:
    """The number that was given for an option, or an error that names the option."""
    try:
        number = float(given)
    except TypeError, ValueError:
        raise InputError(f"--{option} must be a number, such as 1234.5, not {given!r}.") from None
    check_number(option, number)
    return number


def _class_code(response: Column, given: float | str, option: str) -> int:
    """The position of a class that was given for an option."""
    name = given if isinstance(given, str) else str(given).removesuffix(".0")
    if name not in response.levels:
        raise InputError(
            f"--{option} must be a class of {response.name!r}, not {name!r}. "
            f"{suggest(name, response.levels)}"
        )
    return response.levels.index(name)
