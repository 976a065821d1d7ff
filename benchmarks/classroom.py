"""A class and a lecture hall on one cold server. Every scenario is bounded, and stays on loopback."""

import asyncio
import random
import sys
import threading
from collections.abc import Iterator

import numpy as np
import psutil

from benchmarks.browser import SLID
from benchmarks.serving import Server
from benchmarks.timing import ms, table
from benchmarks.visitor import Visitor
from sdm_core.experiments import capacity, letters, machine
from sdm_core.explorer import links
from sdm_core.explorer.catalogue import PAGE_OF, PAGES, VIEWS

VISITORS, HALL, CHANGES, PAUSE = 30, 100, 15, 2.0
OPENING = [page.views[0].name for page in PAGES]


class Meter:
    """The server's processor time and peak memory."""

    def __init__(self, server: Server) -> None:
        self.process, self.peak, self._stop = psutil.Process(server.process.pid), 0, threading.Event()
        self._start = sum(self.process.cpu_times()[:2])

    def __enter__(self) -> "Meter":
        threading.Thread(target=self._watch).start()
        return self

    def _watch(self) -> None:
        while not self._stop.wait(0.05):
            self.peak = max(self.peak, self.process.memory_info().rss)

    def __exit__(self, *_: object) -> None:
        self.seconds = sum(self.process.cpu_times()[:2]) - self._start
        self._stop.set()


async def student(port: int, number: int, stock: str, changes: int = CHANGES, pause: float = PAUSE):
    """Each has a seed of their own, so nobody is served from another's cached result."""
    chance, waits = random.Random(number), []
    async with Visitor(port, *(() if stock else (PAGES[number % len(PAGES)].path, f"seed={number}"))) as visitor:
        await visitor.rerun()
        await asyncio.sleep(chance.uniform(0, pause))
        for _ in range(changes):
            waits.append(await visitor.rerun(visitor.nearby_value(chance)))
            await asyncio.sleep(max(0, pause - waits[-1]))
        return waits, visitor.problems


async def heavy(port: int, page: str, settings) -> tuple[float, str, list[str]]:
    async with Visitor(port, page, links.query(settings)) as visitor:
        return await visitor.rerun(), visitor.text, visitor.problems


def together(*visits) -> list:
    async def gather() -> list:
        return await asyncio.gather(*visits)

    return asyncio.run(gather())


def moves() -> Iterator[list[object]]:
    """The server's processor time when a view's first slider moves a few notches, for visitors with their own seeds."""

    async def cost(server: Server, page: str = "", view: str = "") -> float:
        process, seconds, count = psutil.Process(server.process.pid), 0.0, 0
        for seed in range(1, 13):
            seeded = view and "seed" in VIEWS[view].settings.model_fields
            async with Visitor(server.port, page, f"view={view}" + f"&seed={seed}" * bool(seeded)) as visitor:
                await visitor.rerun()
                await asyncio.sleep(0.1)  # a stock page collects garbage after a run has ended
                chance, seen = random.Random(seed), {visitor.sliders[0]["value"]}
                before = sum(process.cpu_times()[:2])
                for _ in range(8):
                    if (value := visitor.nearby_value(chance)) not in seen or not view:  # or it would be cached
                        await visitor.rerun(value)
                        await asyncio.sleep(0.1 if server.stock == "baseline" else 0)
                        seen.add(value)
                        count += 1
                seconds += sum(process.cpu_times()[:2]) - before
        return seconds / count

    with Server("baseline") as stock, Server("minimal", flags=["--runner.postScriptGC=false"]) as minimal:
        costs = {"The stock page": (asyncio.run(cost(stock)), asyncio.run(cost(minimal)))}
        with Server() as ours:  # in turns with the least, since the machine's pace drifts
            for view in SLID:
                costs[f"`{view}`"] = asyncio.run(cost(ours, PAGE_OF[view].path, view)), asyncio.run(cost(minimal))
    costs["The opening views, on average"] = np.mean([costs[f"`{view}`"] for view in OPENING], axis=0)
    for name, (seconds, least) in costs.items():
        yield [name, ms(seconds), ms(least), f"{seconds / least:.1f}"]


def classes() -> Iterator[list[object]]:
    neighbours = [("capacity", capacity.FULL_SIZE), ("letters", letters.Settings(runs=100))]
    for name, stock, count, others in (
        ("Stock page", "baseline", VISITORS, []),
        ("Ours", "", VISITORS, []),
        ("Ours", "", HALL, []),
        ("Ours, beside the million and a sweep", "", HALL, neighbours),
    ):
        with Server(stock) as server, Meter(server) as meter:
            visits = [student(server.port, number, stock) for number in range(count)]
            outcomes = together(*visits, *(heavy(server.port, *other) for other in others))
        waits = np.concatenate([each[0] for each in outcomes[:count]])
        errors = sum(len(each[-1]) for each in outcomes)
        yield [name, count, ms(np.median(waits)), ms(np.percentile(waits, 95)), errors, f"{meter.peak / 1e6:,.0f}"]


def rushes() -> Iterator[list[object]]:
    million = machine.random_memory(1000, 10**6, 451, words=20)
    asks = {
        "The million with 10,000 words, all alike": [("capacity", capacity.FULL_SIZE)] * VISITORS,
        "The million on Write and read, each with their own seed": [
            ("memory", million.changed(seed=seed)) for seed in range(VISITORS)
        ],
        "The million with 10,000 words, each with their own seed": [
            ("capacity", capacity.FULL_SIZE.changed(seed=seed)) for seed in range(VISITORS)
        ],
    }
    for name, wishes in asks.items():
        with Server() as server, Meter(server) as meter:
            seconds, texts, problems = zip(*together(*(heavy(server.port, *wish) for wish in wishes)), strict=True)
        served = sum("recall distance" in text or "Recalled" in text for text in texts)
        yield [
            name,
            served,
            f"{min(seconds):.1f}",
            f"{max(seconds):.1f}",
            sum(map(len, problems)),
            f"{meter.peak / 1e6:,.0f}",
        ]


def waves(count: int = 20) -> list[str]:
    sizes = []
    with Server() as server:
        for wave in range(count):
            together(*(student(server.port, wave * VISITORS + number, "", 8, 1.0) for number in range(VISITORS)))
            sizes.append(f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f}")
    return sizes


def main(parts: list[str]) -> None:
    if "moves" in parts:
        header = ["View", "CPU (ms)", "One slider and one line (ms)", "Times that"]
        table("Processor time for a slider's move", header, moves())
    if "classes" in parts:
        header = ["Page", "Visitors", "Median wait (ms)", "95th percentile (ms)", "Errors", "Peak (MB)"]
        table("A class and a hall", header, classes())
    if "rushes" in parts:
        table("Thirty ask at once", ["For", "Served", "First (s)", "Last (s)", "Errors", "Peak (MB)"], rushes())
    if "waves" in parts:
        sizes = waves()[1::2]
        header = [str(2 * wave + 2) for wave in range(len(sizes))]
        table("Memory after so many waves of 30 visitors (MB)", header, [sizes])


if __name__ == "__main__":
    main(sys.argv[1:] or ["moves", "classes", "rushes", "waves"])
