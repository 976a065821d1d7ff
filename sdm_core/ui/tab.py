"""What the server knows of one browser tab: the visitor's session, and the state of the screen around it."""

import secrets
import threading
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

import pandas as pd

from sdm_core.errors import InputError
from sdm_core.experiments._shared.measures import Headline
from sdm_core.explorer.catalogue import Page, view_name
from sdm_core.explorer.comparisons import Pin
from sdm_core.explorer.jobs import Job
from sdm_core.explorer.lessons import playing
from sdm_core.explorer.lessons.lesson import Lesson
from sdm_core.explorer.links import Linked
from sdm_core.explorer.mirror import Mirror
from sdm_core.explorer.session import Session
from sdm_core.explorer.sweep_run import SweepJob
from sdm_core.figures.pins import PinnedFigure
from sdm_core.model import plain_errors
from sdm_core.ui.components import button
from sdm_core.ui.outline import Outline, Part


@dataclass
class Widget:
    """One of Streamlit's own widgets. When its setting changes some other way, it is replaced by a new generation,
    so that a late message about the old widget cannot take the change back."""

    key: str  # new for each generation
    shown: object  # what the widget holds
    stands_for: object  # the setting's value at that time
    apply: Callable[[Any], None]
    error: str = ""


@dataclass(frozen=True)
class PinnedRun:
    """What is shown and exported of a pin's result."""

    pin: Pin
    headline: Headline = field(default_factory=dict)
    figures: Sequence[PinnedFigure] = ()
    table: pd.DataFrame | None = None
    problem: str = ""  # why it has no result


class Halt(NamedTuple):
    """A job that was stopped. It stays so until the visitor runs it again, or asks for another."""

    job: Job
    reason: str = ""  # if it was not the visitor who stopped it


class Drawn(NamedTuple):
    """The page that the browser shows, and the function that draws it."""

    outline: Outline
    draw: Callable[[Any], None]  # on a `Channel`


class EarlierWork(TypedDict):
    """What another tab of this browser has stored."""

    id: str
    summary: str
    when: str


class Tab:
    """All but the session is cheap to lose, and starts afresh after a reload."""

    def __init__(self) -> None:
        self.token = secrets.token_hex(16)
        self.lock = threading.RLock()
        self.session = Session()
        self.link: Linked | Lesson | None = None  # what the address held on arrival
        self.page: Page | None = None  # of the last run
        # The screen:
        self.handlers: dict[str, Callable[[Any], object]] = {}  # by event
        self.sliders: set[str] = set()  # their events, which may come live
        self.drawn: Drawn | None = None  # None if only Streamlit can draw it again
        self.parts: dict[str, Part] = {}  # of the last drawing that was finished
        self.is_embedded = False
        self.gesture: Hashable = None  # the drag that the present event belongs to
        self.widgets: dict[str, Widget] = {}  # by setting
        self.panel: str | None = None
        self.jobs: dict[str, Job] = {}  # by slot
        self.halted: dict[str, Halt] = {}  # by slot
        self.pinned: dict[Pin, PinnedRun] = {}  # of the view on the screen
        self.sweep: SweepJob | None = None
        self.uploads = 0
        self.replays = 0  # how often the visitor has asked to see a figure play
        # Lessons on the screen:
        self.answer_shown: tuple[str, int] | None = None  # the lesson's key, and the task's index
        self.edited_task: int | None = None
        self.links_answers = False  # whether the link to the visitor's own lesson has its answers
        self.reviewed_task = ""  # the number of the one task that the class's table shows
        # The browser:
        self.mirror = Mirror()
        self.applied = 0  # events
        self.runs = 0  # drawings
        self.earlier: list[EarlierWork] = []
        self.offered = 1  # how many of those a new visit is offered
        self.storage_problem = ""  # "full" or "blocked"
        self.unreadable = False  # its stored work could not be restored
        self.forgetting = False

    def open_link(self) -> None:
        """Lay what the address held over the work."""
        if isinstance(self.link, Lesson):
            playing.open_lesson(self.session, self.link)
        elif self.link:
            view = view_name(self.link.settings)
            self.session.open(
                [self.link.settings], view, "Opening this link", comparisons={view: self.link.comparisons}
            )

    def panel_button(self, panel: str, label: str, is_switch: bool = True) -> str:
        """The markup of a button that opens and closes a panel above the view."""
        self.handlers[f"panel {panel}"] = lambda _: setattr(self, "panel", None if self.panel == panel else panel)
        return (
            button(f"panel {panel}", label, pressed=self.panel == panel)
            if is_switch
            else button(f"panel {panel}", label)
        )

    def refused(self, view: str) -> bool:
        """Whether one of the view's widgets holds a refused entry."""
        return any(widget.error for name, widget in self.widgets.items() if name.startswith(f"{view}."))

    def forget_refusals(self) -> bool:
        """Put widgets that hold a refused entry back to their settings. Return whether there were any."""
        refused = [name for name, widget in self.widgets.items() if widget.error]
        for name in refused:
            del self.widgets[name]
        return bool(refused)


def refusal_of(action: Callable[[Any], object], value: object) -> str:
    """Run an action. Return the reason if it is refused."""
    try:
        with plain_errors():
            action(value)
    except InputError as error:
        return str(error)
    return ""
