"""Do many independent runs, here or on an executor."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple, TypeVar

from sdm_core._engine.progress import Previewing, Progress, nth_of, quiet

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


def run_grid(
    do_task: Callable[[Task, Progress], Outcome],
    tasks: Sequence[Task],
    progress: Progress,
    executor: Executor | None = None,
    so_far: Callable[[list[Outcome]], object] | None = None,
) -> list[Outcome]:
    """Do every task, in order or on an executor. Tasks carry their own seeds, so the outcomes are the same.

    ``so_far`` makes a result from the outcomes of the first one or more tasks, for the app to draw meanwhile.
    """
    if executor:
        pending = executor.map(do_task, tasks, [quiet] * len(tasks))
    else:
        pending = (do_task(task, nth_of(progress, index, len(tasks))) for index, task in enumerate(tasks))
    outcomes = []
    for outcome in pending:
        outcomes.append(outcome)
        if so_far and isinstance(progress, Previewing):
            progress.preview(partial(so_far, list(outcomes)))
        progress(len(outcomes) / len(tasks))
    return outcomes


class Layout(NamedTuple):
    """One memory in a sweep over write radii and sizes."""

    write_radius: int
    locations: int


def layouts_of(write_radii: Iterable[int], locations: Iterable[int]) -> list[Layout]:
    """Every pair of a write radius and a number of locations, once each and in rising order."""
    sizes = sorted(set(locations))
    return [Layout(write_radius=radius, locations=size) for radius in sorted(set(write_radii)) for size in sizes]
