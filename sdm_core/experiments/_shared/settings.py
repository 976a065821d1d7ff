"""What every experiment shares: settings, results, progress and sweeps."""

from contextlib import suppress
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from sdm_core.model import Model


class BaseSettings(Model):
    """Everything that decides an experiment's result."""

    viewing: ClassVar[frozenset[str]] = frozenset()  # fields that only choose what to look at; undo skips them

    def ceilings(self) -> dict[str, int]:
        """Upper bounds that depend on other fields."""
        return {}

    def unavailable(self) -> set[str]:
        """Choices that make no sense just now, and that the controls leave out."""
        return set()

    def bytes_needed(self) -> int:
        """About how much memory a run takes, beyond a few megabytes."""
        return 0

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Other fields that have to follow when these change."""
        return {}

    def lost_in(self, new: Self) -> str:
        """A sentence on what of the visitor's own making the new settings no longer have, if anything."""
        own, kept = getattr(self, "own", None), getattr(new, "own", None)
        return "Your own patterns have gone." if own and not (kept and own.shares_a_pattern_with(kept)) else ""

    def changed(self, **changes: Any) -> Self:
        """A checked copy with these changes. Fields left above their new ceilings come down to them."""
        fields = dict(self) | changes
        with suppress(TypeError, OverflowError):  # from a senseless value, which the check below then names
            fields |= self.consequences(changes) | changes
            for name, ceiling in self.model_construct(**fields).ceilings().items():
                if name not in changes and fields[name] is not None:
                    fields[name] = min(fields[name], ceiling) if ceiling >= 0 else None
        return type(self)(**fields)

    @model_validator(mode="after")
    def _under_ceilings(self) -> Self:
        for name, ceiling in self.ceilings().items():
            if (value := getattr(self, name)) is not None and value > ceiling:
                if name in self.model_fields_set:
                    raise ValueError(f"{name}: should be at most {ceiling:,} with these settings, not {value:,}.")
                vars(self)[name] = ceiling  # a default gives way
        return self


class SeededSettings(BaseSettings):
    seed: int = Field(
        default=0, ge=0, lt=2**32, title="Seed", description="Another seed draws other locations and noise."
    )
