"""Thirty visitors on one cold server. Every scenario is bounded, and stays on loopback."""

import asyncio
import random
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

VISITORS, CHANGES, PAUSE = 30, 15, 2.0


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


async def student(port: int, number: int, stock: bool, changes: int = CHANGES, pause: float = PAUSE):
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


def reruns() -> Iterator[list[object]]:
    """The rerun budget: the server's processor time when a view's main control changes, with nothing cached."""

    async def cost(server: Server, page: str = "", view: str = "") -> float:
        process, seconds = psutil.Process(server.process.pid), 0.0
        for seed in range(10):
            seeded = view and "seed" in VIEWS[view].settings.model_fields
            async with Visitor(server.port, page, f"view={view}" + f"&seed={seed}" * bool(seeded)) as visitor:
                await visitor.rerun()
                await asyncio.sleep(0.1)  # the stock page collects garbage after a run has ended
                before = sum(process.cpu_times()[:2])
                await visitor.rerun(visitor.nearby_value(random.Random(seed)))
                await asyncio.sleep(0.1)
                seconds += sum(process.cpu_times()[:2]) - before
        return seconds / 10

    with Server() as ours, Server(stock=True) as stock:
        baseline = asyncio.run(cost(stock))
        yield ["Stock page", ms(baseline), "1.00"]
        for view in SLID:
            seconds = asyncio.run(cost(ours, PAGE_OF[view].path, view))
            yield [f"`{view}`", ms(seconds), f"{seconds / baseline:.2f}"]


def classes() -> Iterator[list[object]]:
    neighbours = [("capacity", capacity.FULL_SIZE), ("letters", letters.Settings(runs=100))]
    for name, stock, others in (
        ("Stock page", True, []),
        ("Ours", False, []),
        ("Ours, beside the million and a sweep", False, neighbours),
    ):
        with Server(stock) as server, Meter(server) as meter:
            visits = [student(server.port, number, stock) for number in range(VISITORS)]
            outcomes = together(*visits, *(heavy(server.port, *other) for other in others))
        waits = np.concatenate([each[0] for each in outcomes[:VISITORS]])
        errors = sum(len(each[-1]) for each in outcomes)
        cpu = "–" if others else ms(meter.seconds / (len(waits) + VISITORS))
        yield [name, cpu, ms(np.median(waits)), ms(np.percentile(waits, 95)), errors, f"{meter.peak / 1e6:,.0f}"]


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
            together(*(student(server.port, wave * VISITORS + number, False, 8, 1.0) for number in range(VISITORS)))
            sizes.append(f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f}")
    return sizes


def main() -> None:
    table("Processor time for one rerun", ["View", "CPU (ms)", "Ratio"], reruns())
    header = ["30 visitors", "CPU a rerun (ms)", "Median wait (ms)", "95th percentile (ms)", "Errors", "Peak (MB)"]
    table("A class", header, classes())
    table("Thirty ask at once", ["For", "Served", "First (s)", "Last (s)", "Errors", "Peak (MB)"], rushes())
    sizes = waves()[1::2]
    table("Memory after so many waves of 30 visitors (MB)", [str(2 * wave + 2) for wave in range(len(sizes))], [sizes])


if __name__ == "__main__":
    main()
