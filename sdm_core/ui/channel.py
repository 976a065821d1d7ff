"""The server's end of ``web/keeper.js``: events in; confirmations, work to store and the view's link out."""

from typing import Any

import streamlit as st

from sdm_core.catalogue import Page
from sdm_core.files import links
from sdm_core.ui import components
from sdm_core.ui.state import Work

_FULL = "This browser has no room to keep your latest work over a refresh. Save it as a file under “Share and save”."


class Channel:
    """Lives for one run of the script."""

    def __init__(self, work: Work, page: Page) -> None:
        self.work, self.page, self._answered = work, page, False
        self._slot = st.container(key="channel")
        with self._slot:
            message = components.mount("keeper", "inbox", None, "style.css", on_message_change=lambda: None).get(
                "message"
            )
        self._message: dict[str, Any] = message if message and message["session"] == work.token else {}

    def receive(self) -> None:
        """Apply what changed in Streamlit's widgets, and then the events that are new, in order."""
        work = self.work
        for name, field in list(work.fields.items()):
            value = st.session_state.get(f"{name}#{field.generation}", field.shown)
            if value != field.shown:
                work.notice, field.shown = None, value
                field.error = work.attempt(field.apply, value)
        work.handlers["restore"] = lambda stored: work.restore(stored["entries"], stored["newLink"])
        work.handlers["storage full"] = lambda _: setattr(work, "notice", ("problem", _FULL))
        for name, value in self._message.get("events", [])[work.applied - self._message.get("first", 0) :]:
            work.applied += 1
            work.notice = work.notice if name in ("restore", work.gesture) else None
            if name in work.handlers and (refusal := work.attempt(work.handlers[name], value)):
                work.notice = "problem", refusal

    def answer(self) -> None:
        """Call this when the page is drawn, or before a long wait. The browser sends no more events until then."""
        if self._answered:
            return
        work, self._answered = self.work, True
        work.runs += 1
        data = {"session": work.token, "applied": work.applied, "run": work.runs, "version": work.version}
        data |= {"entries": work.entries_since(self._message.get("saved", 0)), "page": self.page.path}
        with self._slot:
            components.mount("keeper", "outbox", data | {"query": links.query(work.get(work.view_on(self.page)))})
