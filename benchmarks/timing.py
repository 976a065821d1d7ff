"""Time rivals in turns, so that a noisy machine slows them alike, and print Markdown tables."""

import statistics
import time
from collections.abc import Callable, Iterable


def race(rivals: dict[str, Callable[[], object]], rounds: int = 5, seconds: float = 0.1) -> dict[str, float]:
    """Median seconds a call. Each turn repeats its call for about ``seconds``; a very slow rival runs twice only."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for turn in range(rounds + 1):
        for name, call in rivals.items():
            if turn > 1 and times[name][-1] > 3:
                continue
            calls, start = 0, time.perf_counter()
            while not calls or time.perf_counter() - start < seconds:
                call()
                calls += 1
            times[name].append((time.perf_counter() - start) / calls)
            time.sleep(0.1)  # OpenMP threads spin for a while after their work
    return {name: statistics.median(each[1:]) for name, each in times.items()}


def ms(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def table(title: str, header: list[str], rows: Iterable[list[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
