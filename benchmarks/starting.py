"""From the command to the first picture, on a first start and a later one: ``python -m benchmarks.starting``."""

import os
import statistics
import tempfile
import time
from unittest.mock import patch

from benchmarks.serving import ROOT, Server, chromium
from benchmarks.timing import table

ROUNDS = 3


def start(browser) -> tuple[float, float]:
    """The seconds until the first page has its picture, and until every view is ready."""
    page, began = browser.new_page(), time.perf_counter()
    with Server(launcher=["-m", "sdm_core.cli"], waits=False) as server:
        page.goto(server.url)
        page.locator("svg[preserveAspectRatio=xMinYMin]").first.wait_for(timeout=120_000)
        first_picture = time.perf_counter() - began
        page.close()
        server.wait_until_ready()
        return first_picture, time.perf_counter() - began


def main() -> None:
    rounds = []
    with chromium() as browser:
        for _ in range(ROUNDS):
            with (
                tempfile.TemporaryDirectory() as cache,
                patch.dict(os.environ, NUMBA_CACHE_DIR=cache, PYTHONPATH=str(ROOT)),
            ):
                rounds.append((*start(browser), *start(browser)))
    cold, cold_ready, warm, warm_ready = map(statistics.median, zip(*rounds, strict=True))
    rows = [["The first picture", cold, warm], ["Every view ready", cold_ready, warm_ready]]
    table(
        "From the command (s)",
        ["Until", "First start", "Later start", "Ratio"],
        ([name, f"{first:.1f}", f"{later:.1f}", f"{first / later:.1f}"] for name, first, later in rows),
    )


if __name__ == "__main__":
    main()
