"""The server's end of ``web/channel.js``: events in; confirmations, work to store and the view's link out."""

import logging
from collections.abc import Callable
from typing import Any

import streamlit as st

from sdm_core.errors import InputError
from sdm_core.explorer import links
from sdm_core.explorer.jobs import Job
from sdm_core.explorer.session import Notice, Session
from sdm_core.ui import components, outline
from sdm_core.ui.outline import Outline
from sdm_core.ui.tab import Drawn, Tab, refusal_of

BUG = Notice("problem", "Something went wrong here. Your work is kept, and Undo takes back the last change.")


class Channel:
    """Lives for one drawing of the page: a run of the script, or a live one."""

    def __init__(self, tab: Tab, message: dict[str, Any] | None = None, is_live: bool = False) -> None:
        """A live drawing is given its ``message``. Otherwise that comes from the inbox."""
        assert tab.page
        self.tab, self.page = tab, tab.page
        self.outbox: dict[str, Any] = {}
        self.waiting_for: Job | None = None  # a job of which this run draws only a part, and that goes on
        self.unfinished: set[str] = set()  # the slots of that job, and of any that were stopped midway
        tab.runs += 1
        open_folds = tab.drawn.outline.open_folds if is_live and tab.drawn else set()
        self.outline = Outline(tab.token, tab.runs, tab.parts, is_live, open_folds)
        outline.current.set(self.outline)
        tab.drawn, tab.parts = None, {}  # until this drawing is finished, it is not known what the browser shows
        if not is_live:
            self._slot = st.container(key="channel")
            with self._slot:
                message = components.mount_channel("inbox", None, "style.css", on_message_change=lambda: None).get(
                    "message"
                )
        self._message: dict[str, Any] = message if message and message["session"] == tab.token else {}

    def receive(self) -> None:
        """Apply what changed in Streamlit's widgets, and then the events that are new, in order."""
        try:
            if not self.outline.is_live:
                self._apply_widgets()
            self._apply_events()
        except Exception:
            logging.getLogger(__name__).exception("An event failed")
            self.tab.session.notice = BUG

    def _apply_widgets(self) -> None:
        for widget in list(self.tab.widgets.values()):
            value = st.session_state.get(widget.key, widget.shown)
            if value != widget.shown:
                self.tab.session.notice, widget.shown = None, value
                widget.error = refusal_of(widget.apply, value)

    def _apply_events(self) -> None:
        tab = self.tab
        already_applied = tab.applied - self._message.get("first", 0)
        for name, value, gesture in self._message.get("events", [])[already_applied:]:
            tab.applied += 1
            if name == "restore":
                self._restore(value["entries"], value["isNewLink"], value["continued"])
            elif name == "storage":
                tab.storage_problem, tab.earlier = value["problem"], value["others"]
                if value["erased"]:
                    tab.session.notice = Notice("good", "The work that this browser kept has been erased.")
            elif name == "back":
                tab.session.return_to(value)
            elif name in tab.handlers:
                tab.session.notice, tab.gesture = None, gesture
                if refusal := refusal_of(tab.handlers[name], value):
                    tab.session.notice = Notice("problem", refusal)

    def _restore(self, entries: dict[str, str], is_new_link: bool, continued: bool) -> None:
        """Take back what the browser kept. A link that was just opened goes on top."""
        tab, on_arrival = self.tab, self.tab.session
        tab.unreadable = True  # until it is known to be whole: the browser then leaves it stored as it is
        try:
            tab.session = session = Session.from_entries(entries)
        except InputError as error:
            on_arrival.notice = Notice("problem", f"Your earlier work could not be opened, and stays stored. {error}")
            return
        tab.unreadable, tab.widgets = False, {}
        tab.mirror.start_from(entries)
        if session.is_edited:
            tab.offered = 0
        if not continued:
            session.show(session.work.view_on(self.page))
        if is_new_link:
            session.notice = on_arrival.notice
            tab.open_link()

    def answer(self) -> None:
        """Call this when the page is drawn, or before a long wait. The browser sends no more events until then."""
        if self.outbox:
            return
        tab, session = self.tab, self.tab.session
        changes = tab.mirror.changes(session.entries(), self._message.get("saved", 0))
        self.outbox = {
            "session": tab.token,
            "applied": tab.applied,
            "run": tab.runs,
            "entries": changes,
            "version": tab.mirror.version,
            "summary": session.summary(),
            "mark": session.mark(),
            "unreadable": tab.unreadable,
            "forget": tab.forgetting,
            "place": session.place(),
            "page": self.page.path,
            "query": links.query(session.get(session.work.shown), session.comparisons(session.work.shown)),
        }
        if not self.outline.is_live:
            with self._slot:
                components.mount_channel("outbox", self.outbox)

    def finish(self, draw: Callable[["Channel"], None]) -> None:
        """Note what the browser now shows, and how to ``draw`` it live. Panels and running jobs need Streamlit."""
        self.tab.parts, self.outline.earlier_parts = self.outline.parts, {}
        if not self.tab.panel and not self.waiting_for:
            self.tab.drawn = Drawn(self.outline, draw)
