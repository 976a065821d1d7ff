"""Let the reading of a file report its progress, and so be paused or stopped.

Reading takes many loops in many small functions. So they share one listener, and do not each take an argument for it.
"""

import io
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from sdm_core._engine.progress import Progress, nth_of

T = TypeVar("T")
ITEMS_PER_REPORT = 256


@dataclass
class _Listener:
    progress: Progress
    done: float = 0.0
    stop: Exception | None = None  # what it raised

    def hear(self, done: float) -> None:
        self.done = max(self.done, done)
        try:
            self.progress(self.done)
        except Exception as stop:
            self.stop = stop
            raise


_listener: ContextVar[_Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reporting_to(progress: Progress) -> Iterator[None]:
    """Tell ``progress`` of any file that this thread reads within the block.

    What it raises comes out as it was, though a library or a reader may have taken it for a fault in the file.
    """
    token = _listener.set(listener := _Listener(progress))
    try:
        yield
    except Exception:
        if listener.stop:
            raise listener.stop from None
        raise
    finally:
        _listener.reset(token)


def part_of_several(index: int, count: int) -> AbstractContextManager[None]:
    """Within the block, shares are of one of so many files."""
    listener = _listener.get()
    return reporting_to(nth_of(listener.hear, index, count)) if listener else nullcontext()


def report(done: float = 0.0) -> None:
    """Say that the reading goes on, and how far into the file if that is known. The share never goes back."""
    if listener := _listener.get():
        listener.hear(done)


def reporting(items: Iterable[T]) -> Iterator[T]:
    """The items of a loop that may be long, with a report before every few."""
    for index, item in enumerate(items):
        if index % ITEMS_PER_REPORT == 0:
            report()
        yield item


class ReportingFile(io.BytesIO):
    """A file for another library to read, which reports at every read."""

    def read(self, size: int | None = -1, /) -> bytes:
        report()
        return super().read(size)
