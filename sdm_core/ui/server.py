"""What the server does once, before its first visitor."""

import asyncio
import gc
import gzip
import pkgutil
import sys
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


@asynccontextmanager
async def lifespan(_: Any) -> AsyncIterator[None]:
    """Visitors who arrive together must not race to import a module, nor wait for the compiler."""
    for module in pkgutil.walk_packages(sdm_core.__path__, "sdm_core."):
        if module.name != "sdm_core.classifier":  # scikit-learn takes a second, and only one view needs it
            import_module(module.name)
    _check_lessons()
    print("  Preparing the compiled code. The first start takes about half a minute; later ones reuse it.", flush=True)
    warm_up()
    _plotly_zipped()
    threadpool_limits(1, "blas")  # its matrices are small, and idle BLAS threads spin on cores that visitors need
    sys.setswitchinterval(0.001)  # a long job then holds up a quick one for 1 ms at a time, not 5
    gc.collect()
    gc.freeze()  # later collections then skip all that was imported
    collector = asyncio.create_task(_collect_garbage())
    yield
    collector.cancel()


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
        await asyncio.sleep(3)
        gc.collect()


@cache
def _plotly_zipped() -> bytes:
    return gzip.compress(plotly_js().encode(), 4)


def _plotly(request: Request) -> Response:
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return Response(_plotly_zipped(), headers=headers | {"Content-Encoding": "gzip"}, media_type="text/javascript")
    return Response(plotly_js(), headers=headers, media_type="text/javascript")


ROUTES = [Route(f"/{{under:path}}{PLOTLY_FILE}", _plotly)]  # under any base path
