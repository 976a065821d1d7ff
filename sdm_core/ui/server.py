"""What the server does once, as it starts."""

import asyncio
import gc
import gzip
import logging
import pkgutil
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import import_module
from typing import Any

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from threadpoolctl import threadpool_limits

import sdm_core
from sdm_core.errors import InputError
from sdm_core.explorer.lessons import shelf
from sdm_core.explorer.warm_up import warm_up
from sdm_core.figures.chart import plotly_js
from sdm_core.ui.components import PLOTLY_FILE
from sdm_core.ui.network import ROOM_ROUTES, announce, forbid_lookups

forbid_lookups()  # on import, since a server that mounts the app may skip its lifespan


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    """Import first, since visitors who arrive together must not race to. Then serve, and compile meanwhile."""
    for module in pkgutil.walk_packages(sdm_core.__path__, "sdm_core."):
        if module.name != "sdm_core.classifier":  # scikit-learn takes a second, so it is left to `warm_up`
            import_module(module.name)
    _check_lessons()
    announce()
    threadpool_limits(1, "blas")  # its matrices are small, and idle BLAS threads spin on cores that visitors need
    sys.setswitchinterval(0.001)  # a long job then holds up a quick one for 1 ms at a time, not 5
    gc.freeze()  # later collections then skip all that was imported
    gc.enable()  # `cli` turns it off for the imports
    stop = threading.Event()
    preparing = asyncio.create_task(asyncio.to_thread(_prepare, stop))
    collector = asyncio.create_task(_collect_garbage())
    try:
        yield
    finally:
        collector.cancel()
        stop.set()
        await preparing  # Python must not shut down under the compiler


def _prepare(stop: threading.Event) -> None:
    try:
        warm_up(stop)
    except Exception:
        logging.getLogger(__name__).exception("The warm-up failed, so each view will compile what it needs.")
    if not stop.is_set():
        _plotly_zipped()
        _freeze_afresh()
        print("  Every view is ready.", flush=True)


def _check_lessons() -> None:
    """Tell the host now, and not the first student, what is wrong with the folder of lessons."""
    try:
        faults = [each for each in shelf.offered().values() if isinstance(each, str)]
    except InputError as error:
        faults = [f"{error} ({shelf.FOLDER_VARIABLE})"]
    for fault in faults:
        print(f"  {fault}", file=sys.stderr, flush=True)


async def _collect_garbage() -> None:
    """Expired sessions are cycles, and Python alone can take very long to free them."""
    while True:
        for _ in range(20):
            await asyncio.sleep(3)
            gc.collect()
        _freeze_afresh()


def _freeze_afresh() -> None:
    """Have collections skip all that is alive now. That includes the open sessions, so it is done again each minute."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


@cache
def _plotly_zipped() -> bytes:
    return gzip.compress(plotly_js().encode(), 4)


def _plotly(request: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(_plotly_zipped(), headers=headers | {"Content-Encoding": "gzip"}, media_type="text/javascript")
    return Response(plotly_js(), headers=headers, media_type="text/javascript")


ROUTES = [Route(f"/{{under:path}}{PLOTLY_FILE}", _plotly), *ROOM_ROUTES]  # under any base path
