"""Answer a slider's move without a rerun of the script, which costs several times as much as most experiments.

``web/channel.js`` posts the move here. The page is drawn again without Streamlit, and the answer has only the parts
that changed. Whenever that is not enough, the browser is told to send the same message through Streamlit, which draws
the whole page. An event is applied only once, whichever way it comes.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import Any
from weakref import WeakValueDictionary

from pydantic import Field, ValidationError
from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sdm_core.explorer.budget import JOBS
from sdm_core.model import Model
from sdm_core.ui.channel import Channel
from sdm_core.ui.outline import NeedsRerun
from sdm_core.ui.tab import Tab

TABS: WeakValueDictionary[str, Tab] = WeakValueDictionary()  # by their tokens, which only their browsers know
_MOST_BYTES = 20_000
_LOCK_SECONDS = 0.02  # a script that holds the lock for longer is waiting for a job, and only Streamlit can end it
_TURN_SECONDS = 0.04
_RERUN = b"null"
_turn = asyncio.Lock()
_threads = ThreadPoolExecutor(40, "sdm live")


class _Moves(Model):
    """The message, as the inbox would get it."""

    session: str
    first: int = Field(ge=0)
    saved: int
    events: list[tuple[str, float | int, float | None]]


def answer(message: dict[str, Any]) -> bytes:
    """JSON with the changed parts and what the outbox would say; or ``null``, if the page needs a rerun."""
    tab = TABS.get(message["session"])
    if tab is None or not tab.lock.acquire(timeout=_LOCK_SECONDS):
        return _RERUN
    try:
        if tab.drawn is None or any(name not in tab.sliders for name, *_ in message["events"]):
            return _RERUN
        (shown, draw), channel = tab.drawn, Channel(tab, message, is_live=True)
        channel.receive()
        draw(channel)
        if channel.outline.elements != shown.elements:
            return _RERUN
        channel.answer()
        channel.finish(draw)
        return to_json({"parts": channel.outline.changed_parts(), "outbox": channel.outbox})
    except NeedsRerun:
        return _RERUN
    finally:
        tab.lock.release()


async def _in_turn(message: dict[str, Any]) -> bytes:
    """One after another, since threads that share Python's lock all finish late. A slow one is not waited for."""
    JOBS.right_of_way.claim(work := object())
    try:
        async with _turn:
            answering = asyncio.get_running_loop().run_in_executor(_threads, Context().run, answer, message)
            await asyncio.wait([answering], timeout=_TURN_SECONDS)
    finally:
        JOBS.right_of_way.release(work)
    return await answering


async def _post(request: Request) -> Response:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > _MOST_BYTES:
            return Response(status_code=413)
    try:
        _Moves.model_validate_json(body)
    except ValidationError:
        return Response(status_code=400)
    headers = {"Content-Encoding": "identity"}  # zipping it would cost as much as drawing it
    return Response(await _in_turn(json.loads(body)), headers=headers, media_type="application/json")


ROUTE = Route("/{under:path}sdm-live", _post, methods=["POST"])  # under any base path
