"""One tab's work, and all the ways in which it can change.

Every change keeps three promises: it can be undone, it replaces
nothing of the visitor's own making unasked, and the work still fits a file that can be opened again.
"""

import json
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from sdm_core._wording import format_bytes, listing
from sdm_core.errors import InputError
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.explorer import pieces, saved_work
from sdm_core.explorer.catalogue import PAGE_OF, PAGES, VIEWS, Page, shared_by, view_name
from sdm_core.explorer.comparisons import NO_COMPARISONS, Comparisons
from sdm_core.explorer.history import History
from sdm_core.explorer.lessons import first
from sdm_core.explorer.lessons.course import NO_COURSE, Course, Sheet
from sdm_core.explorer.lessons.lesson import Task
from sdm_core.explorer.opening import steps_to_open
from sdm_core.explorer.page_work import Fields, PageWork, pins_of, untouched
from sdm_core.explorer.work import PIECE, Work, pieces_in

STORED_VERSION = 1
_FILE_OVERHEAD = 10_000  # bytes; more than a file of saved work has besides its pages


class Notice(NamedTuple):
    """A sentence on what has just happened."""

    level: Literal["note", "good", "problem"]
    text: str


_DISAGREED = Notice(
    "note",
    "Opened. Some views of one page disagreed on settings that they share, and now agree. "
    "Undo steps through them as they were saved.",
)


class Question(NamedTuple):
    """Something that waits for the visitor's consent."""

    text: str
    go_ahead: Callable[[], None]
    yes: str = "Go ahead"


class Session:
    """The visitor's own work, and the copy of it that the lesson runs on."""

    def __init__(self) -> None:
        self.own, self.copy = Work(), Work()
        self.in_lesson = False
        self.course = NO_COURSE
        self.is_set_up = False  # whether the copy has been set up for the course's open task
        self.is_edited = False  # whether it holds more than the link that opened it
        self.notice: Notice | None = None
        self.question: Question | None = None
        self.jumps = 0  # to quite other settings, as by a preset. A chart's zoom lasts until the next.
        self._gesture: Hashable = None
        self._before_resizing: dict[Hashable, PageWork] = {}  # where each run of changes to a word length began

    @property
    def work(self) -> Work:
        """The work on the screen."""
        return self.copy if self.in_lesson else self.own

    def page_work(self, page: Page) -> PageWork:
        """A page as it is now. One that the lesson has not touched shows the visitor's own work."""
        history = self.work.histories.get(page) or self.own.histories.get(page)
        return history.now if history else untouched(page)

    def get(self, view: str) -> Any:
        """A view's settings."""
        return self.page_work(PAGE_OF[view]).settings(view)

    def comparisons(self, view: str) -> Comparisons:
        """A view's pins and sweep."""
        return self.page_work(PAGE_OF[view]).comparisons_of(view)

    def show(self, view: str) -> None:
        """Go to a view."""
        self.work.show(view)
        self.question = self._gesture = None
        self.jumps += 1

    def place(self) -> str:
        """Where the visitor is, for the browser's history: the view, and its step if it has steps."""
        view = VIEWS[self.work.shown]
        return f"{view.name}/{getattr(self.get(view.name), view.paged_by)}" if view.paged_by else view.name

    def return_to(self, place: str) -> None:
        """Make a `place` the open one on its page, as the browser's Back does. The browser changes the page itself."""
        (view, _, step), shown = place.partition("/"), self.work.shown
        if view not in VIEWS:
            return
        if step:
            self.change(self.get(view).changed(**{VIEWS[view].paged_by: int(step)}))
        self.show(view)
        if PAGE_OF[shown] is not PAGE_OF[view]:
            self.show(shown)

    # Changes

    def change(
        self,
        new: BaseSettings,
        cause: str = "This",
        agreed: Collection[str] = (),
        gesture: Hashable = None,
        done: Notice | None = None,
    ) -> None:
        """Give a view new settings, as one step to undo.

        If the visitor would lose material in any setting but the ``agreed`` ones, they are asked first, in a sentence
        that starts with ``cause``. Changes in a row with the same ``gesture``, such as a drag, are undone together.
        Once the change is made, ``done`` is the notice.
        """
        view = view_name(new)
        self._propose(self.page_work(PAGE_OF[view]).with_settings(new), view, cause, agreed, gesture, done)

    def compare(self, view: str, new: Comparisons) -> None:
        """Give a view other pins or another sweep, as one step to undo."""
        self._propose(self.page_work(PAGE_OF[view]).with_comparisons(view, new), view, "This", [pins_of(view)])

    def edited(self, view: str, name: str, value: Any) -> BaseSettings:
        """A view's settings with one of them changed, ready for `change`.

        While the radius only follows the word length, it follows from where it began, so going back restores it.
        """
        page, now = PAGE_OF[view], self.get(view)
        if name != "address_bits" or not isinstance(now, UniformMemorySettings):
            return now.changed(**{name: value})
        owner = (self.in_lesson, page if name in shared_by(view) else view)
        start: Any = self._before_resizing.setdefault(owner, self.page_work(page)).settings(view)
        if not now.follows_from(start):
            self._before_resizing[owner], start = self.page_work(page), now
        return now.resized(value, start)

    def try_preset(self, view: str, changes: Fields) -> None:
        """Change only what a preset names, in place of the last preset."""
        new = self.page_work(PAGE_OF[view]).with_preset(view, changes)
        self._propose(new, view, "This preset")
        self.jumps += 1
        if not self.question and (displaced := new.displaced_by_preset(view)):
            self.notice = Notice("note", f"This preset changed your {listing(displaced)}. Undo takes that back.")

    def reset(self, view: str) -> None:
        """Go back to a view's defaults."""
        self._propose(self.page_work(PAGE_OF[view]).reset(view), view, "Reset")
        self.jumps += 1

    def would_lose(self, new: BaseSettings) -> dict[str, Material]:
        """The material that these settings would replace, by the setting that holds it."""
        return self._lost_in(self.page_work(PAGE_OF[view_name(new)]).with_settings(new))

    def undo(self, page: Page) -> None:
        """Take back the page's last change, and show the view where it was made."""
        if (history := self.work.histories.get(page)) and history.undo:
            self._travel(history.undone(), history.undo[-1].view)

    def redo(self, page: Page) -> None:
        """Make again the change that was last undone."""
        if (history := self.work.histories.get(page)) and history.redo:
            self._travel(history.redone(), history.redo[-1].view)

    def answer(self, yes: bool) -> None:
        """Settle the open question."""
        question, self.question = self.question, None
        if question and yes:
            question.go_ahead()

    def _propose(
        self,
        new: PageWork,
        view: str,
        cause: str,
        agreed: Collection[str] = (),
        gesture: Hashable = None,
        done: Notice | None = None,
    ) -> None:
        _check_room([new], self.work, self.course)
        lost = self._lost_in(new)

        def go_ahead() -> None:
            self._take(new, view, gesture)
            if done:
                self.notice = done
            elif removed := [made for made in lost.values() if made.countable]:
                self.notice = Notice("note", f"Removed {listing(removed)}. Undo takes that back.")

        self._unless_lost([made for name, made in lost.items() if name not in agreed], cause, go_ahead)

    def _unless_lost(
        self, lost: Sequence[Material], cause: str, go_ahead: Callable[[], None], for_good: Sequence[Material] = ()
    ) -> None:
        """Undo is for pages, so answers and lesson tasks would be lost ``for_good``."""
        if lost or for_good:
            outlook = "That cannot be undone." if for_good else "You could undo it."
            self.question = Question(f"{cause} would remove {listing([*for_good, *lost])}. {outlook}", go_ahead)
        else:
            go_ahead()

    def _lost_in(self, new: PageWork) -> dict[str, Material]:
        """In the lesson, what the visitor's own work still has is not lost."""
        lost = new.lacks_of(self.page_work(new.page).material)
        if self.in_lesson and new.page in self.own.histories:
            return self.own.histories[new.page].now.lacks_of(lost)
        return lost

    def _take(self, new: PageWork, view: str, gesture: Hashable = None) -> None:
        old, self.question = self.page_work(new.page), None
        if new == old:
            return
        history = self.work.histories.get(new.page) or History.starting_at(old)
        goes_on = gesture is not None and gesture == self._gesture
        if goes_on or new.is_only_a_look_at(old):
            self.work.histories[new.page] = history.amended(new)
        else:
            self.work.histories[new.page] = history.advanced(new, view)
            self._gesture, self.is_edited = gesture, True

    def _travel(self, history: History, view: str) -> None:
        self.work.histories[history.now.page] = history
        self.show(view)

    # Links and files

    def open(
        self,
        views: Sequence[BaseSettings],
        shown: str,
        cause: str,
        done: Notice | None = None,
        comparisons: Mapping[str, Comparisons] | None = None,
        course: Course = NO_COURSE,
    ) -> None:
        """Lay a link's or a file's settings over the visitor's own work, as a step to undo on each page."""
        steps: list[tuple[PageWork, str]] = []
        lost: list[Material] = []
        for page in PAGES:
            if theirs := [settings for settings in views if PAGE_OF[view_name(settings)] is page]:
                mine = self.own.histories[page].now if page in self.own.histories else untouched(page)
                *overruled, (opened, view) = steps_to_open(mine, theirs, shown)
                for name in map(view_name, theirs):
                    opened = opened.with_comparisons(name, (comparisons or {}).get(name, NO_COMPARISONS))
                steps += [*overruled, (opened, view)]
                lost += opened.lacks_of(mine.material).values()
        course = self.course.overlaid_by(course) if course != NO_COURSE else self.course
        _check_room([work for work, _ in steps], self.own, course)

        def go_ahead() -> None:
            self.in_lesson, self.notice = (
                False,
                _DISAGREED if len(steps) > len({work.page for work, _ in steps}) else done,
            )
            if course != self.course:
                self.change_course(course)
                self.is_set_up = False
            for work, view in steps:
                self._take(work, view)
            self.show(shown)

        self._unless_lost(lost, cause, go_ahead, self.course.lacking_in(course))

    def saved(self) -> str:
        """The visitor's own work as a file, even while the lesson is on the screen."""
        return saved_work.dumps(self.own.all_settings(), self.own.shown, self.own.all_comparisons(), self.course)

    # Lessons

    def change_course(self, new: Course, cause: str = "") -> None:
        """Take other answers, or another lesson of the visitor's own. Given a ``cause``, ask before any goes."""
        _check_room([], self.own, new)

        def go_ahead() -> None:
            self.is_edited |= (new.material, new.draft) != (self.course.material, self.course.draft)
            self.course, self.question = new, None

        self._unless_lost([], cause, go_ahead, self.course.lacking_in(new) if cause else [])

    def set_up(self, task: Task, cause: str, note_it: Callable[[Course], Course]) -> None:
        """Open a task's view on the lesson's copy. What a task or an answer holds is not lost by that."""
        page = PAGE_OF[task.view]
        history = self.copy.histories.get(page) or self.own.histories.get(page)
        old = history.now if history else untouched(page)
        new = old.with_settings(task.start).with_comparisons(task.view, task.comparisons)
        lost = new.lacks_of(old.material)
        if page in self.own.histories:
            lost = self.own.histories[page].now.lacks_of(lost)
        for state in self.course.states() if lost else ():
            if PAGE_OF[state.view] is page:
                lost = new.with_settings(state.start).with_comparisons(state.view, state.comparisons).lacks_of(lost)

        def go_ahead() -> None:
            self.change_course(note_it(self.course))
            self.in_lesson = self.is_set_up = True
            was_edited = self.is_edited  # only looking through a lesson leaves nothing to continue
            self._take(new, task.view)
            self.is_edited = was_edited
            self.copy.histories.setdefault(page, History.starting_at(new))
            self.show(task.view)

        self._unless_lost(list(lost.values()), cause, go_ahead)

    # The browser's copy

    def summary(self) -> str:
        """What a later visit is offered to continue; nothing if the visitor has changed nothing."""
        if not self.is_edited:
            return ""
        titles = [self.own.histories[page].now.describe() for page in PAGES if page in self.own.histories]
        return listing([*self.course.describe(), *titles], 4)

    def mark(self) -> str:
        """A text that two sessions share if their work is the same, so that a copy is not offered twice."""
        roots = (history.now_in_pieces.root for work in (self.own, self.copy) for history in work.histories.values())
        return " ".join([*sorted(roots), self.course.in_pieces.root])

    def entries(self) -> dict[str, str]:
        """All that the browser has to keep, as named texts."""
        place = {
            "version": STORED_VERSION,
            "own": self.own.visited,
            "copy": self.copy.visited,
            "in_lesson": self.in_lesson,
            "course": self.course.in_pieces.root if self.course != NO_COURSE else None,
            "is_set_up": self.is_set_up,
            "is_edited": self.is_edited,
        }
        course = {PIECE + name: text for name, text in self.course.in_pieces.texts.items() if self.course != NO_COURSE}
        return {"place": json.dumps(place)} | course | self.own.entries("own") | self.copy.entries("copy")

    @classmethod
    def from_entries(cls, entries: dict[str, str]) -> "Session":
        """The session whose `entries` the browser kept."""
        place, session = json.loads(entries.get("place", "{}")), cls()
        if place.get("version") != STORED_VERSION:
            raise InputError(f"It has format version {place.get('version')}, and this release reads {STORED_VERSION}.")
        session.own = Work.from_entries(entries, "own", place["own"])
        session.copy = Work.from_entries(entries, "copy", place["copy"])
        session.in_lesson, session.is_edited = place["in_lesson"], place["is_edited"]
        session.is_set_up = place.get("is_set_up", place.get("task") is not None)
        if root := place.get("course"):
            session.course = Course.from_json(pieces.join(pieces.gather(root, pieces_in(entries), {})))
        elif place.get("task") is not None:  # from a release that had one lesson, and kept no answers
            session.course = Course((Sheet(first.LESSON, at=place["task"]),))
        return session


def _check_room(changed: Sequence[PageWork], work: Work, course: Course) -> None:
    """Refuse changed pages with which the work would not fit a file."""
    sizes = {each.page: each.file_bytes for each in [*(history.now for history in work.histories.values()), *changed]}
    limits = (
        ("this page", max(sizes.values(), default=0), saved_work.MAX_PAGE_BYTES, "a page"),
        ("your work", sum(sizes.values()) + course.file_bytes, saved_work.MAX_BYTES - _FILE_OVERHEAD, "in all"),
    )
    for what, size, most, scope in limits:
        if size > most:
            raise InputError(
                f"Nothing was changed: {what} would hold {format_bytes(size)}, and saved work takes at most "
                f"{format_bytes(most)} {scope}. Save your work, and clear some of it."
            )
