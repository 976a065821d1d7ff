"""The server's end of ``web/channel.js``: events in; confirmations, work to store and the view's link out."""

from typing import Any

import streamlit as st

from sdm_core.errors import InputError
from sdm_core.explorer import links
from sdm_core.explorer.catalogue import Page
from sdm_core.explorer.jobs import Job
from sdm_core.explorer.session import Notice, Session
from sdm_core.ui import components
from sdm_core.ui.tab import Tab, refusal_of

_SCRIPTS = "storage", "channel"


class Channel:
    """Lives for one run of the script."""

    def __init__(self, tab: Tab, page: Page) -> None:
        self.tab, self.page, self._answered = tab, page, False
        self.waiting_for: Job | None = None  # a job of which this run draws only a part, and that goes on
        self.unfinished: set[str] = set()  # the slots of that job, and of any that were stopped midway
        self._slot = st.container(key="channel")
        with self._slot:
            inbox = components.mount(_SCRIPTS, "inbox", None, "style.css", on_message_change=lambda: None)
        message = inbox.get("message")
        self._message: dict[str, Any] = message if message and message["session"] == tab.token else {}

    def receive(self) -> None:
        """Apply what changed in Streamlit's widgets, and then the events that are new, in order."""
        tab = self.tab
        for widget in list(tab.widgets.values()):
            value = st.session_state.get(widget.key, widget.shown)
            if value != widget.shown:
                tab.session.notice, widget.shown = None, value
                widget.error = refusal_of(widget.apply, value)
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
        if self._answered:
            return
        tab, session, self._answered = self.tab, self.tab.session, True
        tab.runs += 1
        changes = tab.mirror.changes(session.entries(), self._message.get("saved", 0))
        data = {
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
        with self._slot:
            components.mount(_SCRIPTS, "outbox", data)
