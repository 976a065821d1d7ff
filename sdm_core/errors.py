"""The errors that bad input raises, and the checks that several modules share."""

import operator

from sdm_core._machine import memory_bytes
from sdm_core._wording import format_bytes

_MACHINE_BYTES = memory_bytes()


class InputError(ValueError):
    """An argument, a setting or a file cannot be used. The message names the cause, and nothing has changed.

    The app shows these errors to the visitor as advice. Any other error is a bug, and is logged.

    Examples
    --------
    >>> from sdm_core import InputError, Memory
    >>> try:
    ...     Memory(10, 12, radius=11)
    ... except InputError as error:
    ...     print(error)
    radius must be a whole number from 0 to 10, not 11.
    """


class EmptyReadError(InputError):
    """A cue reached no written row, so there is nothing to recall.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> Memory(4, 10).read("0110")
    Traceback (most recent call last):
    sdm_core.errors.EmptyReadError: The cue 0110 reaches no written row, so there is nothing to recall.
    """


class EmptyWriteError(InputError):
    """An address reached no row, so its word would be lost.

    Examples
    --------
    >>> from sdm_core import Memory
    >>> Memory.from_addresses(["0000"], radius=1).write("1111")
    Traceback (most recent call last):
    sdm_core.errors.EmptyWriteError: The address 1111 has no location within radius 1. Nothing was written. ...
    """


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Return ``value`` as an int, if it is a whole number from ``low`` to ``high``. Otherwise refuse it by name.

    Examples
    --------
    >>> whole_number("steps", 2.5, 1)
    Traceback (most recent call last):
    sdm_core.errors.InputError: steps must be a whole number at least 1, not 2.5.
    """
    is_array = getattr(value, "ndim", 0) > 0
    if hasattr(value, "__index__") and not isinstance(value, bool) and not is_array:
        number = operator.index(value)
        if number >= low and (high is None or number <= high):
            return number
    bounds = f"at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    raise InputError(f"{name} must be a whole number {bounds}, not {value!r}.")


def check_fits_machine(locations: int, bytes_each: int) -> None:
    """Refuse locations that this machine, or its container, cannot hold, before they are allocated.

    Examples
    --------
    >>> check_fits_machine(10**9, bytes_each=10**6)
    Traceback (most recent call last):
    sdm_core.errors.InputError: 1,000,000,000 locations need 1,000.0 TB, and this machine has ...
    """
    if locations * bytes_each > _MACHINE_BYTES:
        raise InputError(
            f"{locations:,} locations need {format_bytes(locations * bytes_each)}, and this machine has "
            f"{format_bytes(_MACHINE_BYTES)}. At most {_MACHINE_BYTES // bytes_each:,} would fit."
        )
