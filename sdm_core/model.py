"""How rules and experiments declare their parameters.

One declaration of a field gives its control, its link parameter, its place in a saved file and its error message.
What a field does follows from its type and from what it declares, and never from its name.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from sdm_core.errors import InputError

T = TypeVar("T")


class Model(BaseModel):
    """Frozen, checked parameters: the base of every rule and of every experiment's settings.

    Examples
    --------
    >>> class Dice(Model):
    ...     sides: int = knob(6, 2, 20, "Sides", "How many faces each die has.")
    >>> Dice(sides=8)
    Dice(sides=8)
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


@dataclass(frozen=True)
class Hints:
    """What a field tells the app beyond its type, title and bounds. `knob` and `option` explain each hint."""

    span: tuple[float, float] | None = None  # only a slider has one
    log: bool = False
    step: float = 0.01
    is_size: bool = False
    multiline: bool = False
    last: bool = False


def knob(
    default: T,
    low: float,
    high: float,
    title: str,
    meaning: str,
    *,
    log: bool = False,
    span: Sequence[float] | None = None,
    step: float = 0.01,
    is_size: bool = False,
) -> T:
    """Declare a number, which the app shows as a slider.

    Parameters
    ----------
    default : int or float
    low, high : float
        The smallest and the largest value that is accepted.
    title, meaning : str
        The slider's label, and one or two sentences of help.
    log : bool
        Whether the slider moves by ratios.
    span : pair of float, optional
        The range that the slider covers. Values outside it can still be typed.
    step : float
        One notch of an even slider for a float.
    is_size : bool
        Whether lowering it saves memory. A run that is too large is refused with a value of it that would fit.

    Returns
    -------
    field
        To assign to an annotated attribute of a `Model`.

    Examples
    --------
    >>> class Coin(Model):
    ...     bias: float = knob(0.5, 0, 1, "Bias", "The chance of heads.")
    >>> Coin().bias
    0.5
    """
    start, stop = span or (low, high)
    field: Any = Field(default, ge=low, le=high, title=title, description=meaning)
    field.metadata.append(Hints((start, stop), log, step, is_size))
    return field


def option(default: T, title: str, meaning: str, *, multiline: bool = False, last: bool = False, **bounds: Any) -> T:
    """Declare any other field that has a control: a choice, a switch, a text, a list of numbers or a rule.

    Parameters
    ----------
    default : object
    title, meaning : str
        The control's label, and one or two sentences of help.
    multiline : bool
        Whether a text gets a box of several lines.
    last : bool
        Whether the control comes after the others, being seldom needed.
    **bounds
        Constraints of `pydantic.Field`, such as ``max_length``.

    Returns
    -------
    field
        To assign to an annotated attribute of a `Model`.

    Examples
    --------
    >>> class Coin(Model):
    ...     fair: bool = option(True, "Fair", "Whether both sides are equally likely.")
    >>> Coin(fair=False).fair
    False
    """
    field: Any = Field(default, title=title, description=meaning, **bounds)
    field.metadata.append(Hints(multiline=multiline, last=last))
    return field


def hints_of(field: FieldInfo) -> Hints:
    """What `knob` or `option` declared for a field.

    Examples
    --------
    >>> from sdm_core.rules import Wrapping
    >>> hints_of(Wrapping.model_fields["bits"]).span
    (2, 64)
    """
    return next((item for item in field.metadata if isinstance(item, Hints)), Hints())


@contextmanager
def plain_errors(prefix: str = "") -> Iterator[None]:
    """Turn pydantic's errors into an `InputError` in plain sentences, and put ``prefix`` before any refusal.

    Pydantic takes every ``ValueError`` in a validator for bad input. One that is no `InputError` is a bug, so it is
    raised again as it was.

    Examples
    --------
    >>> from sdm_core.rules import Wrapping
    >>> with plain_errors("Not changed. "):
    ...     Wrapping(bits=65)
    Traceback (most recent call last):
    sdm_core.errors.InputError: Not changed. bits: should be at most 64, not 65.
    """
    try:
        yield
    except InputError as error:
        if not prefix:
            raise
        raise InputError(f"{prefix}{error}") from None
    except ValidationError as error:
        for fault in error.errors():
            cause = fault.get("ctx", {}).get("error")
            if isinstance(cause, Exception) and not isinstance(cause, InputError):
                raise cause from None
        raise InputError(prefix + _sentences(error)) from None


_FAULTS = {  # by pydantic's type of error, with its context in braces
    "greater_than_equal": "should be at least {ge}",
    "greater_than": "should be above {gt}",
    "less_than_equal": "should be at most {le}",
    "less_than": "should be below {lt}",
    "int_type": "should be a whole number",
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "int_parsing_size": "is far too large",
    "float_type": "should be a number",
    "float_parsing": "should be a number",
    "finite_number": "should be a finite number",
    "bool_type": "should be true or false",
    "bool_parsing": "should be true or false",
    "literal_error": "should be {expected}",
    "string_type": "should be text",
    "string_too_long": "is too long: the limit is {max_length} characters",
    "tuple_type": "should be a list",
    "too_short": "has too few values: give at least {min_length}",
    "too_long": "has too many values: give at most {max_length}",
    "missing": "is missing",
    "extra_forbidden": "is not a setting here",
}


def _sentences(error: ValidationError) -> str:
    """One sentence for each of the first few fields at fault."""
    by_field: dict[str, str] = {}
    for fault in error.errors():
        path = [part[:40] for part in fault["loc"] if isinstance(part, str)]
        context = {name: _shown(value) for name, value in fault.get("ctx", {}).items()}
        if fault["type"] == "value_error":
            message = context["error"].rstrip(".")
        else:
            message = _FAULTS.get(fault["type"], "does not have the right form").format(**context)
        if message.startswith("should") and isinstance(given := fault["input"], str | int | float):
            message += f", not {(repr(given) if isinstance(given, str) else _shown(given))[:40]}"
        by_field.setdefault(path[0] if path else "", f"{'.'.join(path)}: {message}." if path else f"{message}.")
    return " ".join(list(by_field.values())[:5])


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.12g}"
    return f"{value:,}" if type(value) is int else str(value)
