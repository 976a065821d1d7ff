"""What a visitor asks a sweep to do, and the values that it starts with."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, get_args, get_origin

import numpy as np
from pydantic import BeforeValidator, Field, SerializeAsAny, StrictBool, model_validator
from pydantic.fields import FieldInfo

from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import BaseSettings, SeededSettings
from sdm_core.model import Model, hints_of
from sdm_core.rules import RULES, Rule, parse_rule

MOST_VALUES, MOST_SEEDS = 16, 20
_POINTS = 9  # of a suggested sweep
SEED = "seed"  # the field of `SeededSettings`


def _rule_if_spelt_out(value: object) -> object:
    return parse_rule(value) if isinstance(value, dict) else value


Value = Annotated[SerializeAsAny[Any], BeforeValidator(_rule_if_spelt_out)]


class Axis(Model):
    """A setting, such as ``radius`` or ``Sarsa.step``, and the values to try."""

    setting: str = Field(max_length=80)
    values: tuple[Value, ...] = Field(min_length=1, max_length=MOST_VALUES)

    def check(self, settings: BaseSettings) -> None:
        """Refuse what no control of this view could have asked for. A number that is out of range is only a gap."""
        field = field_at(settings, self.setting)
        if field is None or not can_sweep(field):
            raise InputError(f"sweep: {self.setting[:40]!r} is not a setting that can be swept here.")
        for value in self.values:
            if field.annotation is Rule:
                fits = isinstance(value, Rule)
            elif is_number(field):
                fits = type(value) in (int, float) and abs(value) <= 1e15
            else:
                fits = value in _choices(field)
            if not fits:
                raise InputError(f"sweep: {value!r:.40} is not a value of “{field.title}”.")
        if len(set(self.values)) < len(self.values):
            raise InputError(f"sweep: a value of “{field.title}” is listed twice.")

    def values_for(self, settings: BaseSettings) -> list[Any]:
        """The values, but with the rule that is in use as it is tuned now."""
        in_use = settings.rules_in_use()
        return [in_use.get(value.name, value) if isinstance(value, Rule) else value for value in self.values]


class SweepPlan(Model):
    """A measure against one setting, and perhaps a second."""

    along: Axis
    across: Axis | None = None
    measure: str = Field(default="", max_length=80)  # by default, or if the result has no such measure, its first
    seeds: int = Field(default=1, ge=1, le=MOST_SEEDS)
    heatmap: StrictBool = False

    @model_validator(mode="after")
    def _two_settings(self) -> Self:
        if self.across and self.across.setting == self.along.setting:
            raise InputError("The second setting has to be another one.")
        return self

    @property
    def swept(self) -> list[Axis]:
        """The second setting if there is one, and then the first."""
        return [self.across, self.along] if self.across else [self.along]

    def repeats_seeds(self, settings: BaseSettings) -> bool:
        """Whether each point can be run with several seeds."""
        return isinstance(settings, SeededSettings) and SEED not in [axis.setting for axis in self.swept]

    def axes(self, settings: BaseSettings) -> dict[str, list[Any]]:
        """The arguments of `experiments.sweep`. Seeds change slowest, so the whole curve shows before its spread."""
        swept = {axis.setting: axis.values_for(settings) for axis in self.swept}
        if isinstance(settings, SeededSettings) and self.repeats_seeds(settings):
            return {SEED: _seeds_from(settings.seed, self.seeds)} | swept
        return swept

    def changed(self, **changes: Any) -> Self:
        """A checked copy with these changes."""
        return type(self)(**dict(self) | changes)


def field_at(settings: BaseSettings, path: str) -> FieldInfo | None:
    """The declaration of a setting, or of a parameter of any rule."""
    rule_name, _, name = path.rpartition(".")
    owner = RULES.get(rule_name) if rule_name else type(settings)
    return owner.model_fields.get(name) if owner else None


def is_number(field: FieldInfo) -> bool:
    """Whether a field takes any number within its bounds."""
    return field.annotation in (int, float)


def can_sweep(field: FieldInfo) -> bool:
    """Whether a field has a control that picks a number, or one of several choices."""
    return bool(field.title) and (is_number(field) or field.annotation is Rule or bool(_choices(field)))


def sweepable(settings: BaseSettings) -> list[str]:
    """All the settings that can be swept, with the parameters of the rules in use."""
    owners: dict[str, Model] = {"": settings, **{f"{name}.": rule for name, rule in settings.rules_in_use().items()}}
    fields = {
        prefix + name: field for prefix, owner in owners.items() for name, field in type(owner).model_fields.items()
    }
    return sorted((path for path in fields if can_sweep(fields[path])), key=lambda path: hints_of(fields[path]).last)


def second_settings(settings: BaseSettings, first: str) -> list[str]:
    """Those that can go with a first. A choice of rule cannot go with a parameter that most rules lack."""

    def clash(chooser: str, parameter: str) -> bool:
        return chooser in settings.rules_by_field() and "." in parameter

    return [path for path in sweepable(settings) if path != first and not clash(path, first) and not clash(first, path)]


def suggested_axis(settings: BaseSettings, path: str, known_rules: Mapping[str, Rule], few: bool = False) -> Axis:
    """Every choice; or about nine numbers around the present one, or a ``few`` of those."""
    field, owner = field_at(settings, path), settings.owner_of(path)
    if field is None or owner is None:
        raise InputError("That setting belongs to a rule that is no longer in use.")
    values: list[Any]
    if field.annotation is Rule:
        values = [known_rules.get(name) or kind() for name, kind in RULES.items()]
    elif is_number(field):
        now = getattr(owner, path.rpartition(".")[2])
        values = _numbers_around(now, settings, path, field)
        if few:
            every_other = values[values.index(now) % 2 :: 2]
            values = sorted(sorted(every_other, key=lambda value: abs(values.index(value) - values.index(now)))[:3])
    else:
        values = [choice for choice in _choices(field) if choice not in settings.unavailable()]
    return Axis(setting=path, values=tuple(values[:MOST_VALUES]))


def _choices(field: FieldInfo) -> tuple[Any, ...]:
    if field.annotation is bool:
        return False, True
    return get_args(field.annotation) if get_origin(field.annotation) is Literal else ()


def _seeds_from(first: int, count: int) -> list[int]:
    return [(first + step) % 2**32 for step in range(count)]


def _numbers_around(now: float, settings: BaseSettings, path: str, field: FieldInfo) -> list[float]:
    """Round numbers over the part of the slider where most happens. They include the present one."""
    hints = hints_of(field)
    if not hints.span:
        return list(_seeds_from(int(now), _POINTS))
    low, high = hints.span
    high = min(high, settings.ceilings().get(path, high))
    if hints.log:
        numbers = np.array([float(f"{number:.2g}") for number in np.geomspace(now / 4, now * 4, _POINTS)])
    elif field.annotation is int:
        first, last = settings.telling_ranges().get(path) or (low, max(4 * now, low + _POINTS - 1))
        numbers = np.linspace(max(first, low), min(last, high), _POINTS)
    else:
        numbers = np.linspace(low, high, 11).round(2)
    numbers = np.clip(numbers, low, high)
    if field.annotation is int:
        numbers = numbers.round().astype(int)
    numbers = np.unique(numbers).tolist()
    nearest = min(numbers, key=lambda number: abs(number - now))
    return sorted({now, *numbers} - ({nearest} if nearest not in (now, numbers[0], numbers[-1]) else set()))
