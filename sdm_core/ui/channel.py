"""The server's end of ``web/channel.js``: events in; confirmations, work to store and the view's link out."""

from typing import Any

import streamlit as st

from sdm_core.explorer import links
from sdm_core.explorer.catalogue import Page
from sdm_core.explorer.session import Session
from sdm_core.ui import components

_FULL = "This browser has no room to keep your latest work over a refresh. Save it as a file under “Share and save”."


class Channel:
    """Lives for one run of the script."""

    def __init__(self, session: Session, page: Page) -> None:
        self.session, self.page, self._answered = session, page, False
        self._slot = st.container(key="channel")
        with self._slot:
            message = components.mount("channel", "inbox", None, "style.css", on_message_change=lambda: None).get(
                "message"
            )
        self._message: dict[str, Any] = message if message and message["session"] == session.token else {}

    def receive(self) -> None:
        """Apply what changed in Streamlit's widgets, and then the events that are new, in order."""
        session = self.session
        for name, field in list(session.fields.items()):
            value = st.session_state.get(f"{name}#{field.generation}", field.shown)
            if value != field.shown:
                session.notice, field.shown = None, value
                field.error = session.attempt(field.apply, value)
        session.handlers["restore"] = lambda stored: session.restore(stored["entries"], stored["newLink"])
        session.handlers["storage full"] = lambda _: setattr(session, "notice", ("problem", _FULL))
        for name, value in self._message.get("events", [])[session.applied - self._message.get("first", 0) :]:
            session.applied += 1
            session.notice = session.notice if name in ("restore", session.gesture) else None
            if name in session.handlers and (refusal := session.attempt(session.handlers[name], value)):
                session.notice = "problem", refusal

    def answer(self) -> None:
        """Call this when the page is drawn, or before a long wait. The browser sends no more events until then."""
        if self._answered:
            return
        session, self._answered = self.session, True
        session.runs += 1
        data = {"session": session.token, "applied": session.applied, "run": session.runs, "version": session.version}
        data |= {"entries": session.entries_since(self._message.get("saved", 0)), "page": self.page.path}
        with self._slot:
            components.mount(
                "channel", "outbox", data | {"query": links.query(session.get(session.view_on(self.page)))}
            )
