"""Settings that are off their defaults, in words."""

from collections.abc import Iterable
from typing import Literal, get_origin

from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import default, view_name
from sdm_core.figures.drawing import shorten
from sdm_core.model import Model, hints_of


def off_default(settings: BaseSettings, paths: Iterable[str]) -> list[str]:
    """A phrase for each of these settings, such as ``radius`` or ``Sarsa.step``, that does not have its usual value."""
    usual_settings, phrases = default(view_name(settings)), []
    for path in paths:
        rule_name, _, name = path.rpartition(".")
        owner: Model = settings
        usual_owner: Model = usual_settings
        whose = ""
        if rule_name:
            owner = rule = settings.rules_in_use()[rule_name]
            usual_owner = usual_settings.rules_in_use().get(rule_name) or type(rule)()
            whose = rule.title
        value, usual = getattr(owner, name), getattr(usual_owner, name)
        if value != usual:
            title = type(owner).model_fields[name].title or name
            title = title if whose in title else f"{whose}: {title}"
            phrases.append(f"{title} is {_in_words(value)}, not {_in_words(usual)}")
    return phrases


def resized(old: BaseSettings, new: BaseSettings) -> list[str]:
    """A phrase for each number or choice that differs in the new settings, unless it only chooses what is shown."""
    return [
        f"{field.title} becomes {_in_words(getattr(new, name))}"
        for name, field in type(new).model_fields.items()
        if field.title
        and (hints_of(field).span or get_origin(field.annotation) is Literal)
        and name not in new.viewing
        and getattr(old, name) != getattr(new, name)
    ]


def _in_words(value: object) -> str:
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
