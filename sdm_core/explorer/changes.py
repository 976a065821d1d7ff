"""Settings that differ, from their defaults or from each other, in words."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Self, get_origin

from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import default, view_name
from sdm_core.explorer.comparisons import Pin
from sdm_core.explorer.sweep_plan import field_at
from sdm_core.figures.drawing import shorten
from sdm_core.model import Model, hints_of
from sdm_core.rules import RULES, Rule


class Comparison(NamedTuple):
    """How the live result differs from a pinned one."""

    pin: Pin
    settings: list[str]
    measures: list[str]
    remark: str  # in place of the measures, if none has moved or they cannot be compared

    @classmethod
    def of(cls, pin: Pin, pinned: Headline, settings: BaseSettings, live: Headline, problem: str = "") -> Self:
        """``problem`` says why the pin has no result. ``live`` is empty if there is no whole result."""
        remark = problem or ("No measure has changed." if pinned.keys() & live.keys() else "")
        if pin.settings == settings and (first := next(iter(pinned.values()), None)):
            remark = f"The same settings as now. {first.label}: {_amount(first)}."
        return cls(pin, differences(pin.settings, settings), moved_measures(pinned, live), remark)

    def sentence(self, most: int = 1000) -> str:
        """The settings and then the measures, with at most so many of each."""
        parts = [
            "; ".join(phrases[:most])
            + (f"; {len(phrases) - most} more in the fold below." if len(phrases) > most else ".")
            for phrases in (self.settings, self.measures)
            if phrases
        ]
        return " ".join(parts if self.measures else [*parts, self.remark]).strip()


def title_of(settings: BaseSettings, path: str) -> str:
    """What a setting's control is called, with its rule if that is not plain."""
    rule_name, _, name = path.rpartition(".")
    field, whose = field_at(settings, path), RULES[rule_name].title if rule_name else ""
    title = field.title if field and field.title else name.replace("_", " ").capitalize()
    return title if whose in title else f"{whose}: {title}"


def differences(old: BaseSettings, new: BaseSettings) -> list[str]:
    """A phrase for each setting that differs, such as ``Stored words T: 100 → 140``."""
    phrases, old_rules, new_rules = [], old.rules_by_field(), new.rules_by_field()
    for name, field in type(new).model_fields.items():
        before, after, title = getattr(old, name), getattr(new, name), title_of(new, name)
        if before == after:
            continue
        if name in new_rules:
            phrases += _rule_differences(title, old_rules[name], new_rules[name], new)
        elif field.title and in_words(before) != in_words(after):
            phrases.append(f"{title}: {in_words(before) or 'blank'} → {in_words(after) or 'blank'}")
        else:
            phrases.append(f"{title}: changed")
    return phrases


def _rule_differences(title: str, old: Sequence[Rule], new: Sequence[Rule], settings: BaseSettings) -> list[str]:
    before, after = ({rule.name: rule for rule in rules} for rules in (old, new))
    gone = ", ".join(str(rule) for rule in old if rule.name not in after)
    come = ", ".join(str(rule) for rule in new if rule.name not in before)
    phrases = []
    if gone or come:
        swap = f"{gone} → {come}" if gone and come else f"without {gone}" if gone else f"with {come}"
        phrases.append(f"{title}: {swap}")
    for kind in [kind for kind in after if kind in before]:
        phrases += [
            f"{title_of(settings, f'{kind}.{name}')}: {in_words(was)} → {in_words(getattr(after[kind], name))}"
            for name, was in before[kind]
            if was != getattr(after[kind], name)
        ]
    return phrases


def moved_measures(old: Headline, new: Headline) -> list[str]:
    """A phrase for each measure that both have, and that reads differently: ``Recall distance: 28 → 12 bits``."""
    return [
        f"{now.label}: {_amount(old[name], with_unit=math.isnan(now.value))} → {_amount(now)}"
        for name, now in new.items()
        if name in old and old[name].number != now.number
    ]


def _amount(measure: Measure, with_unit: bool = True) -> str:
    if math.isnan(measure.value):
        return "no value"
    return str(measure) if with_unit else measure.number


def off_default(settings: BaseSettings, paths: Iterable[str]) -> list[str]:
    """A phrase for each of these settings, such as ``radius`` or ``Sarsa.step``, that does not have its usual value."""
    usual_settings, phrases = default(view_name(settings)), []
    for path in paths:
        rule_name, _, name = path.rpartition(".")
        owner: Model = settings
        usual_owner: Model = usual_settings
        if rule_name:
            owner = rule = settings.rules_in_use()[rule_name]
            usual_owner = usual_settings.rules_in_use().get(rule_name) or type(rule)()
        value, usual = getattr(owner, name), getattr(usual_owner, name)
        if value != usual:
            phrases.append(f"{title_of(settings, path)}: {in_words(value)}, not {in_words(usual)}")
    return phrases


def resized(old: BaseSettings, new: BaseSettings) -> list[str]:
    """A phrase for each number or choice that differs in the new settings, unless it only chooses what is shown."""
    return [
        f"{field.title} becomes {in_words(getattr(new, name))}"
        for name, field in type(new).model_fields.items()
        if field.title
        and (hints_of(field).span or get_origin(field.annotation) is Literal)
        and name not in new.viewing
        and getattr(old, name) != getattr(new, name)
    ]


def in_words(value: object) -> str:
    """A setting's value, briefly."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, tuple):
        numbers = [f"{number:g}" for number in value]
        return " ".join(numbers if len(numbers) <= 6 else [*numbers[:3], "…", numbers[-1]])
    return shorten(str(value), 40)
