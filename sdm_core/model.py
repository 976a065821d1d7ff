"""The base of every rule and every experiment's settings.

One declaration of a field gives its control, its link parameter, its place in a saved file and its error message.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError


class Model(BaseModel):
    """Frozen, checked parameters."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def knob(default: Any, low: float, high: float, title: str, meaning: str, **slider: Any) -> Any:
    """A number from ``low`` to ``high``. Its slider moves by ratios if ``log``, and covers only ``span`` if given."""
    extra: Any = {"span": [low, high], "log": False} | slider
    return Field(default, ge=low, le=high, title=title, description=meaning, json_schema_extra=extra)


def option(default: Any, title: str, meaning: str, **bounds: Any) -> Any:
    """Any other field that has a control."""
    return Field(default, title=title, description=meaning, **bounds)


def explain(error: ValueError) -> str:
    """An error as plain sentences that name each field at fault."""
    if not isinstance(error, ValidationError):
        return str(error)
    faults = error.errors()
    first_by_field: dict[str, str] = {}
    for fault in faults:
        path = [str(part)[:40] for part in fault["loc"] if isinstance(part, str)]
        message = fault["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".")
        if fault["type"] == "extra_forbidden":
            message = "is not a setting here"
        elif fault["type"] != "value_error" and isinstance(fault["input"], str | int | float):
            message += f", not {repr(fault['input'])[:40]}"
        first_by_field.setdefault(path[0] if path else "", f"{'.'.join(path)}: {message}." if path else f"{message}.")
    return " ".join(list(first_by_field.values())[:5])
