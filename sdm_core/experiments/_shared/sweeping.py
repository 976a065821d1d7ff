"""Do many independent runs, here or on an executor."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any, TypeVar

from sdm_core._engine.progress import Progress, nth_of, quiet

T = TypeVar("T")


def sweep(
    do_task: Callable[[Any, Progress], T], tasks: Sequence[Any], progress: Progress, executor: Executor | None = None
) -> list[T]:
    """Do every task, in order or on an executor. Tasks carry their own seeds, so the results are the same."""
    if executor:
        pending = executor.map(do_task, tasks, [quiet] * len(tasks))
    else:
        pending = (do_task(task, nth_of(progress, index, len(tasks))) for index, task in enumerate(tasks))
    results = []
    for result in pending:
        results.append(result)
        progress(len(results) / len(tasks))
    return results
