"""Checks on arguments, with errors that name the bound."""

import operator
from typing import Any

import psutil

from sdm_core._wording import format_bytes

_MACHINE_BYTES = psutil.virtual_memory().total


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return ``value`` as an int, if it is a whole number from ``low`` to ``high``."""
    if hasattr(value, "__index__") and not isinstance(value, bool) and not getattr(value, "ndim", 0):
        number = operator.index(value)
        if number >= low and (high is None or number <= high):
            return number
    bounds = f"at least {low:,}" if high is None else f"from {low:,} to {high:,}"
    raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}.")


def check_fits_machine(locations: int, bytes_each: int) -> None:
    """Refuse locations that this machine cannot hold, before they are allocated."""
    if locations * bytes_each > _MACHINE_BYTES:
        raise ValueError(
            f"{locations:,} locations need {format_bytes(locations * bytes_each)}, and this machine has "
            f"{format_bytes(_MACHINE_BYTES)}. At most {_MACHINE_BYTES // bytes_each:,} would fit."
        )


class EmptyReadError(ValueError):
    """A cue reached no written row, so there is nothing to recall."""


class EmptyWriteError(ValueError):
    """An address reached no row, so its word would be lost."""
