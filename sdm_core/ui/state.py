"""One tab's work: the settings of each view, their undo history, and where the visitor is."""

import json
import secrets
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

from sdm_core.catalogue import PAGE_OF, VIEWS, Page, name_of
from sdm_core.experiments.base import Settings
from sdm_core.files.work import settings_of
from sdm_core.jobs import Job
from sdm_core.model import explain

UNDO_STEPS, UNDO_BYTES, STORED_UNDO_BYTES = 100, 2_000_000, 400_000  # for each view


@dataclass
class Field:
    """One of Streamlit's own widgets. When its setting changes some other way, it is replaced by a new generation,
    so that a late message about the old widget cannot take the change back."""

    generation: int
    shown: Any  # what the widget holds
    stands_for: Any  # the setting's value at that time
    apply: Callable[[Any], Any]
    error: str = ""


@cache
def default(view: str) -> Settings:
    return VIEWS[view].experiment.Settings()


class Work:
    def __init__(self) -> None:
        self.token, self.lock = secrets.token_hex(8), threading.RLock()
        # Kept in the browser:
        self.settings: dict[str, Settings] = {}
        self.undo: dict[str, list[str]] = {}
        self.tabs: dict[str, str] = {}  # the open view of each page
        self.task: int | None = None  # of the lesson
        self.version, self.stamps = 0, dict[str, int]()  # the version at which each entry last changed
        # For this session only:
        self.handlers: dict[str, Callable[[Any], Any]] = {}
        self.fields: dict[str, Field] = {}
        self.jobs: dict[str, Job] = {}
        self.stopped: Hashable = None  # the key of a job that the visitor stopped
        self.notice: tuple[str, str] | None = None
        self.panel: str | None = None
        self.going_to: str | None = None  # a view on another page
        self.linked: str | None = None  # the view that this session's link opened
        self.applied = self.runs = self.uploads = 0
        self._gesture = ""

    def get(self, view: str) -> Any:
        return self.settings.get(view) or default(view)

    def change(self, new: Settings, gesture: str = "") -> None:
        """Take new settings, as one step to undo, and carry shared ones over to the page's other views.

        Changes in a row with the same ``gesture``, such as one slider's drag, are undone together.
        """
        old = self.get(name_of(new))
        self.replace(new, gesture)
        self._share(old, new, gesture)

    def replace(self, new: Settings, gesture: str = "") -> None:
        view = name_of(new)
        old = self.get(view)
        if {name for name, value in new if value != getattr(old, name)} - new.viewing:
            if not gesture or gesture != self._gesture or not self.undo.get(view):
                self._remember(view, old)
            self._gesture = gesture
        self._set(view, new)

    def step_back(self, view: str) -> None:
        if self.undo.get(view):
            old, self._gesture = self.get(view), ""
            self._set(view, settings_of(view, json.loads(self.undo[view].pop())))
            self.touch(f"undo/{view}")
            self._share(old, self.get(view), "")

    def show(self, view: str) -> None:
        self.tabs[PAGE_OF[view].path] = self.going_to = view
        self.touch("place")

    def view_on(self, page: Page) -> str:
        return self.tabs.get(page.path, page.views[0].name)

    def attempt(self, action: Callable[[Any], Any], value: Any) -> str:
        """Run an action. Return the reason if it is refused."""
        try:
            action(value)
        except ValueError as error:
            return explain(error)
        return ""

    def _set(self, view: str, settings: Settings) -> None:
        self.settings[view] = settings
        self.touch(f"settings/{view}")

    def _remember(self, view: str, settings: Settings) -> None:
        self.undo[view] = _newest([*self.undo.get(view, []), settings.model_dump_json()], UNDO_BYTES)
        self.touch(f"undo/{view}")

    def _share(self, old: Settings, new: Settings, gesture: str) -> None:
        page, own = PAGE_OF[name_of(new)], type(new).model_fields
        moved = [name for name in page.shared if name in own and getattr(old, name) != getattr(new, name)]
        for other in (self.get(view.name) for view in page.views if moved and view.name != name_of(new)):
            theirs = type(other).model_fields
            fitting = {
                name: getattr(new, name)
                for name in moved
                if name in theirs and theirs[name].annotation == own[name].annotation
            }
            with suppress(ValueError):  # a value outside that view's bounds leaves it as it is
                self.replace(other.changed(**fitting), gesture)

    def touch(self, entry: str) -> None:
        self.version += 1
        self.stamps[entry] = self.version

    def entries_since(self, version: int) -> dict[str, str]:
        """What the browser has yet to store."""
        return {entry: self._entry(*entry.split("/")) for entry, stamp in self.stamps.items() if stamp > version}

    def _entry(self, kind: str, view: str = "") -> str:
        if kind == "settings":
            return self.get(view).model_dump_json()
        if kind == "undo":
            return "\n".join(_newest(self.undo[view][-20:], STORED_UNDO_BYTES))
        return json.dumps({"tabs": self.tabs, "task": self.task})

    def restore(self, entries: dict[str, str], new_link: bool) -> None:
        """Take back what the browser stored. A link that was just opened goes on top, as one step to undo."""
        link = self.get(self.linked) if self.linked and new_link else None
        if self.linked:
            self.settings.pop(self.linked, None)
            self.undo.pop(self.linked, None)
        place = json.loads(entries.get("place", "{}"))
        self.tabs = {path: view for path, view in place.get("tabs", {}).items() if view in VIEWS}
        self.task = place.get("task")
        self.stamps, self.linked, faults = {}, None, []
        for view in VIEWS:
            self.undo[view] = list(filter(None, entries.get(f"undo/{view}", "").split("\n")))
            try:
                if text := entries.get(f"settings/{view}"):
                    self.settings[view] = settings_of(view, json.loads(text))
            except ValueError as error:
                faults.append(str(error))
        if link:
            self.replace(link)
            self.show(name_of(link))
        if faults:
            raise ValueError(f"Some of this tab's work could not be restored. {faults[0]}")


def _newest(history: list[str], most_bytes: int) -> list[str]:
    kept = history[-UNDO_STEPS:]
    while sum(map(len, kept)) > most_bytes:
        kept = kept[1:]
    return kept
