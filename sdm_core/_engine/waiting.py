"""Waits that happen once in a process: for the compiler, and for the import of scikit-learn, which takes a second.

They are no part of a job's own work, so a progress bar names them, and `working_time` leaves them out.
"""

import threading
import time
from functools import cache
from importlib import import_module

from numba.core import event

_waiting: set[threading.Thread] = set()
_importing = threading.Lock()


class _Waits(threading.local):
    """Each thread's own account. The compiler calls itself, so waits can lie within waits."""

    depth, began, seconds = 0, 0.0, 0.0

    def begin(self) -> None:
        if not self.depth:
            self.began = time.thread_time()
            _waiting.add(threading.current_thread())
        self.depth += 1

    def end(self) -> None:
        self.depth -= 1
        if not self.depth:
            self.seconds += time.thread_time() - self.began
            _waiting.discard(threading.current_thread())


class _CompilerListener(event.Listener):
    """Numba tells it when a thread asks for the compiler, which another may be using, and when it gives it back."""

    def on_start(self, _: event.Event) -> None:
        _waits.begin()

    def on_end(self, _: event.Event) -> None:
        _waits.end()


_waits = _Waits()
event.register("numba:compiler_lock", _CompilerListener())


def is_waiting(thread: threading.Thread | None) -> bool:
    """Whether a thread is waiting for the compiler or that import just now."""
    return thread in _waiting


def working_time() -> float:
    """This thread's seconds of processor time, without its waits."""
    return time.thread_time() - _waits.seconds


@cache
def import_scikit_learn() -> None:
    """Import it as a wait. One thread does so at a time, or another could be given half of a package."""
    _waits.begin()
    try:
        with _importing:
            import_module("sklearn.datasets")
            import_module("sklearn.neighbors")
    finally:
        _waits.end()
