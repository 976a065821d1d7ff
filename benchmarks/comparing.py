"""What pins add to a drag, and what a sweep adds to its runs."""

import statistics
import sys
from collections.abc import Iterator
from concurrent.futures import wait
from functools import partial
from itertools import count, product

from benchmarks.browser import CLICKS, SLID, STARTS, Slider, open_page
from benchmarks.serving import Server, chromium
from benchmarks.timing import ms, race, table
from sdm_core.experiments import sweep
from sdm_core.explorer import links
from sdm_core.explorer.budget import JOBS
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, default
from sdm_core.explorer.sweep_plan import SweepPlan, suggested_axis
from sdm_core.explorer.sweep_run import SweepJob

SWEPT = {
    "geometry": "radius",
    "pictures": "noise",
    "capacity": "words",
    "forgetting": "Sarsa.step",
    "induction": "rate",
}
SEEDS = 5


def sweeps() -> Iterator[list[object]]:
    """The sweep that "Sweep this" starts with. Every call takes new seeds, so nothing is cached.

    The app's sweep is set against the same runs on a job's thread, where all runs are a little slower.
    """
    seeds = count(0, SEEDS)

    def one_by_one(view, plan) -> None:
        settings = default(view).changed(seed=next(seeds))
        axes = plan.axes(settings)
        for values in product(*axes.values()):
            VIEWS[view].run(settings.with_values(dict(zip(axes, values, strict=True))))

    def in_python(view, plan) -> None:
        settings = default(view).changed(seed=next(seeds))
        sweep(settings, **plan.axes(settings))

    def as_a_job(view, plan) -> None:
        job = SweepJob(default(view).changed(seed=next(seeds)), plan, "visitor")
        wait_for(job.key, job.run)

    def runs_in_a_job(view, plan) -> None:
        wait_for(next(seeds), lambda _: one_by_one(view, plan))

    for view, path in SWEPT.items():
        plan = SweepPlan(along=suggested_axis(default(view), path, {}), seeds=1 if view == "induction" else SEEDS)
        ways = one_by_one, in_python, runs_in_a_job, as_a_job
        plain, swept, plain_job, swept_job = race(
            {way.__name__: partial(way, view, plan) for way in ways}, 7, 0.5
        ).values()
        ratios = f"{swept / plain:.2f}", f"{swept_job / plain_job:.2f}"
        yield [f"`{view}`", f"`{path}`", plan.seeds * len(plan.along.values), ms(plain), *ratios]


def wait_for(key, run) -> None:
    job = JOBS.submit(key, 0, run, "visitor")
    while not wait([job.future], 1).done:
        job.watch("visitor")
    job.future.result()


def drags(browser, names: list[str]) -> Iterator[list[object]]:
    """Each count of pins has a server of its own, so that none finds another's results cached."""
    with Server() as none, Server() as one, Server() as three:
        for name in names:
            settings, sliders = STARTS.get(name) or VIEWS[name].settings(), []
            for server, pins in (none, 0), (one, 1), (three, 3):
                sliders.append(slider := Slider(open_page(browser, links.link(settings, server.url), "pointerdown")))
                for pin in range(pins):
                    slider.click_at(slider.middle + (0.2, -0.2, 0.14)[pin])
                    slider.page.get_by_role("button", name="Pin", exact=True).click()
                    slider.page.get_by_title(f"Remove pin {'ABC'[pin]}").wait_for()
                    slider.page.wait_for_timeout(500)
                if pins:
                    slider.click_at(slider.middle - 0.2)  # clear of the timed clicks, which must not hit the thumb
            times = [[slider.latency(turn) for slider in sliders] for turn in range(CLICKS)]
            plain, *pinned = map(statistics.median, zip(*times, strict=True))
            yield [f"`{name}`", f"{plain:.0f}", *(f"{each / plain:.2f}" for each in pinned)]
            for slider in sliders:
                slider.page.close()


def main(names: list[str]) -> None:
    if not names:
        header = ["View", "Swept", "Runs", "One by one (ms)", "`sweep`", "The app's job"]
        table("A sweep, relative to its runs", header, sweeps())
    with chromium() as browser:
        views = names or [name for name in SLID if PAGE_OF[name].chapter]
        table("Input to painted frame, with pins", ["View", "No pin (ms)", "One", "Three"], drags(browser, views))


if __name__ == "__main__":
    main(sys.argv[1:])
