"""Settings that are off their defaults, in words."""

from collections.abc import Iterable

from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import default, view_name
from sdm_core.figures.drawing import shorten
from sdm_core.model import Model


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


def _in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, tuple):
        return shorten(" ".join(f"{number:g}" for number in value), 40)
    return shorten(str(value), 40)
