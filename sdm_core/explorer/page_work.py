"""A visitor's work on one page. What the page's views share is held once, so they cannot disagree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any, Self, TypeAlias

from pydantic_core import to_json, to_jsonable_python

from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import VIEWS, Page, default, shared_by, view_name
from sdm_core.explorer.comparisons import NO_COMPARISONS, Comparisons
from sdm_core.explorer.saved_work import settings_of
from sdm_core.rules import Rule, parse_rule

Fields: TypeAlias = Mapping[str, Any]  # values of settings, by name


@dataclass(frozen=True)
class PageWork:
    """It never changes: each method gives a new one. A view's settings are put together when they are asked for."""

    page: Page
    shared: Fields
    separate: Mapping[str, Fields]  # by view: its other settings
    rules_off: Mapping[str, Fields] = field(default_factory=dict)  # by view: rules as they were switched off, as JSON
    last_preset: Mapping[str, Fields] = field(default_factory=dict)  # by view: the values "before" and "after", as JSON
    comparisons: Mapping[str, Comparisons] = field(default_factory=dict)  # by view, for those that have any
    _built: dict[str, BaseSettings] = field(default_factory=dict, init=False, compare=False, repr=False)

    @classmethod
    def of(cls, page: Page, views: Iterable[BaseSettings]) -> Self:
        """From the settings of all the page's views, which agree."""
        shared: dict[str, Any] = {}
        separate = {}
        for settings in views:
            shared |= _shared_part(settings)
            separate[view_name(settings)] = _separate_part(settings)
        return cls(page, shared, separate)

    def settings(self, view: str) -> BaseSettings:
        """All the settings of one view."""
        if view not in self._built:
            self._built[view] = VIEWS[view].settings(**self._shared_with(view), **self.separate[view])
        return self._built[view]

    def with_settings(self, new: BaseSettings) -> Self:
        """One view gets exactly these settings. The others adapt, as a chosen picture does if it is removed."""
        decided, separate = _shared_part(new), {**self.separate, view_name(new): _separate_part(new)}
        if any(value != self.shared[name] for name, value in decided.items()):
            for other in [view for view in separate if view != view_name(new)]:
                changes = {name: decided[name] for name in shared_by(other) if name in decided}
                adapted = self._as_chosen(other).changed(**changes)
                decided |= _shared_part(adapted)
                separate[other] = _separate_part(adapted)
        work = replace(self, shared={**self.shared, **decided}, separate=separate, rules_off=self._rules_off_in(new))
        work._built[view_name(new)] = new
        return work

    def comparisons_of(self, view: str) -> Comparisons:
        """A view's pins and sweep."""
        return self.comparisons.get(view, NO_COMPARISONS)

    def with_comparisons(self, view: str, new: Comparisons) -> Self:
        """One view gets exactly these pins and this sweep."""
        return replace(self, comparisons={name: each for name, each in {**self.comparisons, view: new}.items() if each})

    def with_preset(self, view: str, changes: Fields) -> Self:
        """A preset changes only what it names. It first takes back the last preset, if that still stands untouched."""
        start, last = self.settings(view), self.last_preset.get(view)
        if last and _as_json(start, last["after"]) == last["after"]:
            start = start.changed(**last["before"])
        new = start.changed(**changes)
        moved = [name for name, value in new if name in changes or value != getattr(start, name)]
        preset = {"before": _as_json(start, moved), "after": _as_json(new, moved)}
        return replace(self.with_settings(new), last_preset={**self.last_preset, view: preset})

    def displaced_by_preset(self, view: str) -> list[str]:
        """The names of the settings that the visitor had chosen, and the last preset changed."""
        before, after = self.last_preset[view]["before"], self.last_preset[view]["after"]
        usual, fields = _as_json(default(view), before), VIEWS[view].settings.model_fields
        chosen = [name for name in before if before[name] not in (usual[name], after[name])]
        return [f"“{fields[name].title}”" if fields[name].title else name.replace("_", " ") for name in chosen]

    def reset(self, view: str) -> Self:
        """With a view's defaults, for what it shares too."""
        work = self.with_settings(default(view))
        rules_off = {name: rules for name, rules in work.rules_off.items() if name not in self._sharing_rules(view)}
        return replace(work, rules_off=rules_off, last_preset={**work.last_preset, view: {}})

    def known_rules(self, view: str) -> dict[str, Rule]:
        """Each kind of rule that the view has had, as it was last tuned."""
        switched_off = {name: parse_rule(fields) for name, fields in self.rules_off.get(view, {}).items()}
        return default(view).rules_in_use() | switched_off | self.settings(view).rules_in_use()

    @cached_property
    def material(self) -> dict[str, Material]:
        """What the visitor has drawn, typed or imported here, by the setting that holds it; and each view's pins."""
        held = {name: made for view in self.separate for name, made in self.settings(view).material().items()}
        return held | {pins_of(view): self.comparisons_of(view).material for view in self.separate}

    def describe(self) -> str:
        """The page's title, with what the visitor has made there."""
        made = [each.amount() for each in self.material.values() if each]
        return f"{self.page.title} ({', '.join(made)})" if made else self.page.title

    def lacks_of(self, material: Mapping[str, Material]) -> dict[str, Material]:
        """The part of some material that is not here."""
        lacking = {name: made.without(self.material[name]) for name, made in material.items()}
        return {name: made for name, made in lacking.items() if made}

    def agrees_with(self, settings: BaseSettings) -> bool:
        """Whether a view's settings have the shared values that the page has."""
        return all(value == self.shared[name] for name, value in _shared_part(settings).items())

    def is_only_a_look_at(self, other: "PageWork") -> bool:
        """Whether the two differ at most in what they look at, which is not worth a step to undo."""
        return (self.shared, self.comparisons) == (other.shared, other.comparisons) and all(
            value == other.separate[view][name] or name in VIEWS[view].settings.viewing
            for view, fields in self.separate.items()
            for name, value in fields.items()
        )

    @cached_property
    def file_bytes(self) -> int:
        """The most room that it takes in a file of saved work, which spells out each view."""
        return len(self.separate) * len(to_json(self.shared)) + len(to_json([self.separate, self._comparisons_json]))

    def as_json(self) -> dict[str, Any]:
        """As plain lists, dictionaries, numbers and texts."""
        names = "shared", "separate", "rules_off", "last_preset"
        return {name: to_jsonable_python(getattr(self, name)) for name in names} | {
            "comparisons": self._comparisons_json
        }

    @cached_property
    def _comparisons_json(self) -> dict[str, Any]:
        return {view: each.as_json(self.settings(view)) for view, each in self.comparisons.items()}

    @classmethod
    def from_json(cls, page: Page, stored: dict[str, Any]) -> Self:
        """From what `as_json` gave, perhaps in a release that had fewer views or settings."""
        views = []
        for view in page.views:
            shared = {name: value for name, value in stored["shared"].items() if name in shared_by(view.name)}
            views.append(settings_of(view.name, shared | stored["separate"].get(view.name, {})))
        work = replace(cls.of(page, views), rules_off=stored["rules_off"], last_preset=stored["last_preset"])
        compared = stored.get("comparisons", {}).items()
        return replace(
            work, comparisons={view: Comparisons.from_json(each, work.settings(view)) for view, each in compared}
        )

    def _shared_with(self, view: str) -> dict[str, Any]:
        return {name: self.shared[name] for name in shared_by(view)}

    def _as_chosen(self, view: str) -> BaseSettings:
        """A view's settings, but with any defaults that were only held down by a ceiling, so that they can return."""
        now, usual = self.settings(view), default(view)
        usual_part = _separate_part(usual)
        if self.separate[view] != usual_part and now == usual.changed(**self._shared_with(view)):
            return now.model_copy(update={name: usual_part[name] for name in now.ceilings() if name in usual_part})
        return now

    def _rules_off_in(self, new: BaseSettings) -> Mapping[str, Fields]:
        """Note the tuning of the rules that the new settings switch off."""
        view, in_use = view_name(new), new.rules_in_use()
        gone = {
            name: rule.model_dump() for name, rule in self.settings(view).rules_in_use().items() if name not in in_use
        }
        if not gone:
            return self.rules_off
        all_off = {**self.rules_off.get(view, {}), **gone}
        return {**self.rules_off, **dict.fromkeys(self._sharing_rules(view), all_off)}

    def _sharing_rules(self, view: str) -> list[str]:
        """This view, and those that have the same rules."""
        holders = set(default(view).rules_by_field()) & set(shared_by(view))
        return [other for other in self.separate if other == view or holders & set(shared_by(other))]


def pins_of(view: str) -> str:
    """The name under which a view's pins count as material."""
    return f"pins of {view}"


@cache
def untouched(page: Page) -> PageWork:
    """A page with all its defaults."""
    return PageWork.of(page, (default(view.name) for view in page.views))


def _shared_part(settings: BaseSettings) -> dict[str, Any]:
    return {name: getattr(settings, name) for name in shared_by(view_name(settings))}


def _separate_part(settings: BaseSettings) -> dict[str, Any]:
    return {name: value for name, value in settings if name not in shared_by(view_name(settings))}


def _as_json(settings: BaseSettings, names: Iterable[str]) -> dict[str, Any]:
    return {name: to_jsonable_python(getattr(settings, name)) for name in names}
