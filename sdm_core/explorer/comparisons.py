"""What a visitor sets beside a view's live result: pinned settings, and a sweep."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from sdm_core.errors import InputError
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.sweep_plan import SweepPlan
from sdm_core.model import plain_errors

LETTERS = ("A", "B", "C")  # one for each pin that a view can have


class Pin(NamedTuple):
    """Settings whose result stays in view. It keeps its letter when other pins come and go."""

    letter: str
    settings: BaseSettings


@dataclass(frozen=True)
class Comparisons:
    """It never changes: each method gives a new one."""

    pins: tuple[Pin, ...] = ()
    sweep: SweepPlan | None = None

    def __bool__(self) -> bool:
        return bool(self.pins or self.sweep)

    def has_pinned(self, settings: BaseSettings) -> bool:
        """Whether one of the pins has exactly these settings."""
        return any(pin.settings == settings for pin in self.pins)

    def with_pin(self, settings: BaseSettings) -> Self:
        """With these settings pinned, under the first free letter."""
        if self.has_pinned(settings):
            return self
        free = [letter for letter in LETTERS if letter not in [pin.letter for pin in self.pins]]
        if not free:
            raise InputError(f"A view takes {len(LETTERS)} pins. Remove one, and then pin this.")
        return replace(self, pins=tuple(sorted([*self.pins, Pin(free[0], settings)], key=lambda pin: pin.letter)))

    def without_pin(self, letter: str) -> Self:
        """With one pin fewer."""
        return replace(self, pins=tuple(pin for pin in self.pins if pin.letter != letter))

    def with_sweep(self, plan: SweepPlan | None) -> Self:
        """With another sweep, or with none."""
        return replace(self, sweep=plan)

    @cached_property
    def material(self) -> Material:
        """Pins are the visitor's own making, so nothing replaces them unasked."""
        return Material.several("pin", (pin.settings for pin in self.pins))

    def as_json(self, live: BaseSettings) -> dict[str, Any]:
        """A pin is stored as what sets it apart from the ``live`` settings, so imported patterns are stored once."""
        stored: dict[str, Any] = {}
        if self.pins:
            stored["pins"] = {letter: _apart_from(live, settings) for letter, settings in self.pins}
        if self.sweep:
            stored["sweep"] = self.sweep.model_dump(mode="json")
        return stored

    @classmethod
    def from_json(cls, stored: object, live: BaseSettings) -> Self:
        """From what `as_json` gave. Anything else is refused."""
        pins = stored.get("pins", {}) if isinstance(stored, dict) else None
        if not isinstance(stored, dict) or not isinstance(pins, dict) or not set(pins) <= set(LETTERS):
            raise InputError(f"pins: should give the settings of up to three pins, by letter ({', '.join(LETTERS)}).")
        plan = None
        if "sweep" in stored:
            with plain_errors("In the sweep: "):
                plan = SweepPlan.model_validate(stored["sweep"])
            for axis in plan.swept:
                axis.check(live)
        return cls(tuple(_pin_from(letter, pins[letter], live) for letter in sorted(pins)), plan)


NO_COMPARISONS = Comparisons()


def _apart_from(live: BaseSettings, pinned: BaseSettings) -> dict[str, Any]:
    return pinned.model_dump(mode="json", include={name for name, value in pinned if value != getattr(live, name)})


def _pin_from(letter: str, differences: object, live: BaseSettings) -> Pin:
    with plain_errors(f"In pin {letter}: "):
        if not isinstance(differences, dict):
            raise InputError("It should list the settings that differ.")
        return Pin(letter, type(live).model_validate(dict(live) | live.migrated(differences)))
