"""One tab's work: the settings of each view, their undo history, and where the visitor is."""

import json
import secrets
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import PAGE_OF, PAGES, VIEWS, Page, view_name
from sdm_core.explorer.jobs import Job
from sdm_core.explorer.saved_work import settings_of
from sdm_core.model import plain_errors

UNDO_STEPS, UNDO_BYTES, STORED_UNDO_BYTES = 100, 2_000_000, 400_000  # for each page
History = dict[str, list[str]]  # by page: a view's name and its settings as JSON, oldest first


@dataclass
class Entry:
    """One of Streamlit's own widgets. When its setting changes some other way, it is replaced by a new generation,
    so that a late message about the old widget cannot take the change back."""

    generation: int
    shown: Any  # what the widget holds
    stands_for: Any  # the setting's value at that time
    apply: Callable[[Any], Any]
    error: str = ""


@cache
def default(view: str) -> BaseSettings:
    return VIEWS[view].settings()


class Session:
    def __init__(self) -> None:
        self.token, self.lock = secrets.token_hex(8), threading.RLock()
        # Kept in the browser:
        self.settings: dict[str, BaseSettings] = {}
        self.undo: History = {}
        self.tabs: dict[str, str] = {}  # the open view of each page
        self.task: int | None = None  # of the lesson
        self.touring = False
        self.version, self.stamps = 0, dict[str, int]()  # the version at which each entry last changed
        # For this session only:
        self.redo: History = {}
        self.veiled = False  # the picture waits until the visitor has made a prediction
        self.handlers: dict[str, Callable[[Any], Any]] = {}
        self.fields: dict[str, Entry] = {}
        self.jobs: dict[str, Job] = {}
        self.stopped: Hashable = None  # the key of a job that the visitor stopped
        self.notice: tuple[Literal["note", "good", "problem"], str] | None = None
        self.panel: str | None = None
        self.page: Page | None = None  # of the last run
        self.going_to: str | None = None  # a view on another page
        self.linked: str | None = None  # the view that this session's link opened
        self.applied = self.runs = self.uploads = 0
        self.gesture = ""

    def get(self, view: str) -> Any:
        return self.settings.get(view) or default(view)

    def change(self, new: BaseSettings, gesture: str = "") -> None:
        """Take new settings, as one step to undo, and carry shared ones over to the page's other views.

        Changes in a row with the same ``gesture``, such as one slider's drag, are undone together.
        """
        old = self.get(view_name(new))
        self.replace(new, gesture)
        self._share(old, new)
        self.veiled = False

    def replace(self, new: BaseSettings, gesture: str = "") -> None:
        view = view_name(new)
        old, page = self.get(view), PAGE_OF[view].path
        if {name for name, value in new if value != getattr(old, name)} - new.viewing:
            if not gesture or gesture != self.gesture:
                self._remember(self.undo, old)
            self.gesture, self.redo[page] = gesture, []
        if (old != default(view) or gesture) and (lost := old.lost_in(new)):
            self.notice = "note", f"{lost} Undo brings them back."
        self._set(new)

    def step_back(self, page: Page) -> None:
        if not self.forget_refusals():
            self._travel(page, self.undo, self.redo)

    def step_forward(self, page: Page) -> None:
        self._travel(page, self.redo, self.undo)

    def _travel(self, page: Page, source: History, destination: History) -> None:
        """A page has one history, since its views share settings. A step opens the view where it was made."""
        if source.get(page.path):
            view, _, text = source[page.path].pop().partition(" ")
            old, new, self.gesture = self.get(view), settings_of(view, json.loads(text)), ""
            self._remember(destination, old)
            self._set(new)
            self._share(old, new)
            self.show(view)

    def forget_refusals(self) -> bool:
        """Put widgets that hold a refused entry back to their settings. Return whether there were any."""
        refused = [field for field in self.fields.values() if field.error]
        for field in refused:
            field.error, field.stands_for = "", ...
        return bool(refused)

    def show(self, view: str) -> None:
        self.tabs[PAGE_OF[view].path] = self.going_to = view
        self.touch("place")

    def view_on(self, page: Page) -> str:
        return self.tabs.get(page.path, page.views[0].name)

    def attempt(self, action: Callable[[Any], Any], value: Any) -> str:
        """Run an action. Return the reason if it is refused."""
        try:
            with plain_errors():
                action(value)
        except InputError as error:
            return str(error)
        return ""

    def _set(self, settings: BaseSettings) -> None:
        self.settings[view_name(settings)] = settings
        self.touch(f"settings/{view_name(settings)}")

    def _remember(self, history: History, settings: BaseSettings) -> None:
        page, step = PAGE_OF[view_name(settings)].path, f"{view_name(settings)} {settings.model_dump_json()}"
        history[page] = _newest([*history.get(page, []), step], UNDO_BYTES)
        self.touch(f"undo/{page}")

    def _share(self, old: BaseSettings, new: BaseSettings) -> None:
        page, own = PAGE_OF[view_name(new)], type(new).model_fields
        moved = [name for name in page.shared if name in own and getattr(old, name) != getattr(new, name)]
        for other in (self.get(view.name) for view in page.views if moved and view.name != view_name(new)):
            theirs = type(other).model_fields
            alike = [name for name in moved if name in theirs and theirs[name].annotation == own[name].annotation]
            with suppress(InputError), plain_errors():  # a value outside that view's bounds leaves it as it is
                self._set(other.changed(**{name: getattr(new, name) for name in alike}))

    def touch(self, entry: str) -> None:
        self.version += 1
        self.stamps[entry] = self.version

    def entries_since(self, version: int) -> dict[str, str]:
        """What the browser has yet to store."""
        return {entry: self._entry(*entry.split("/")) for entry, stamp in self.stamps.items() if stamp > version}

    def _entry(self, kind: str, name: str = "") -> str:
        if kind == "settings":
            return self.get(name).model_dump_json()
        if kind == "undo":
            return "\n".join(_newest(self.undo[name][-30:], STORED_UNDO_BYTES))
        return json.dumps({"tabs": self.tabs, "task": self.task, "touring": self.touring})

    def restore(self, entries: dict[str, str], new_link: bool) -> None:
        """Take back what the browser stored. A link that was just opened goes on top, as one step to undo."""
        link = self.get(self.linked) if self.linked and new_link else None
        place, faults = json.loads(entries.get("place", "{}")), []
        self.settings, self.stamps, self.linked = {}, {}, None
        self.tabs = {path: view for path, view in place.get("tabs", {}).items() if view in VIEWS}
        self.task, self.touring = place.get("task"), place.get("touring", False)
        self.undo = {page.path: [*filter(None, entries.get(f"undo/{page.path}", "").split("\n"))] for page in PAGES}
        for view in VIEWS:
            try:
                if text := entries.get(f"settings/{view}"):
                    self.settings[view] = settings_of(view, json.loads(text))
            except InputError as error:
                faults.append(str(error))
        if link:
            self.replace(link)
            self.show(view_name(link))
        if faults:
            raise InputError(f"Some of this tab's work could not be restored. {faults[0]}")


def _newest(history: list[str], most_bytes: int) -> list[str]:
    kept = history[-UNDO_STEPS:]
    while sum(map(len, kept)) > most_bytes:
        kept = kept[1:]
    return kept
