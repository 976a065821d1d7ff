"""The one loop of all sweeps: a run for each combination of some values, here or on an executor."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeVar

from sdm_core._engine.progress import Previewing, Progress, nth_of, quiet

T = TypeVar("T")


def run_grid(
    run_point: Callable[..., T],
    axes: Sequence[Iterable[Any]],
    progress: Progress,
    executor: Executor | None = None,
    so_far: Callable[[list[T]], object] | None = None,
) -> list[T]:
    """Call ``run_point(*values, progress=...)`` with one value from each axis, in every combination.

    The last axis changes fastest. Points carry their own seeds, so an executor gives the same outcomes.
    ``so_far`` makes a result from the first one or more outcomes, for the app to draw meanwhile.

    Examples
    --------
    >>> run_grid(lambda tens, ones, progress: tens + ones, [[10, 20], [1, 2]], quiet)
    [11, 12, 21, 22]
    """
    points = list(product(*axes))
    if executor:
        pending = executor.map(partial(_run_quietly, run_point), points)
    else:
        pending = (
            run_point(*point, progress=nth_of(progress, index, len(points))) for index, point in enumerate(points)
        )
    preview = progress.preview if isinstance(progress, Previewing) else None
    outcomes = []
    for outcome in pending:
        outcomes.append(outcome)
        if so_far and preview:
            preview(partial(so_far, list(outcomes)))
        progress(len(outcomes) / len(points))
    return outcomes


def _run_quietly(run_point: Callable[..., T], point: tuple[Any, ...]) -> T:
    return run_point(*point, progress=quiet)


class Layout(NamedTuple):
    """One memory in a sweep over write radii and sizes."""

    write_radius: int
    locations: int


def layouts_of(write_radii: Iterable[int], locations: Iterable[int]) -> list[Layout]:
    """Every pair of a write radius and a number of locations, once each and in rising order."""
    sizes = sorted(set(locations))
    return [Layout(write_radius=radius, locations=size) for radius in sorted(set(write_radii)) for size in sizes]
