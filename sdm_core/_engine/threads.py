"""Share large jobs among the cores. The parts never overlap, so the thread count changes no result.

Numba's own ``parallel=True`` is not used: its fallback layer aborts the process when two threads call it at once.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise

from numba import config

from sdm_core._machine import cores

count: int = min(config.NUMBA_NUM_THREADS, cores())
worth_a_thread = 4_000_000  # bytes of work; less is done before another thread has woken


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(thread_name_prefix="sdm")


_pool: ThreadPoolExecutor
_new_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_pool)


def is_worth_sharing(bytes_touched: int) -> bool:
    """Whether a job is large enough for two threads."""
    return bytes_touched >= 2 * worth_a_thread


def split(kernel: Callable[..., object], items: int, bytes_touched: int, arguments: tuple[object, ...]) -> None:
    """Call ``kernel(first, last, *arguments)`` on ranges that cover ``items``, about ``bytes_touched`` in all."""
    if bytes_touched < 2 * worth_a_thread or (parts := min(count, items, bytes_touched // worth_a_thread)) < 2:
        kernel(0, items, *arguments)
        return
    mine, *others = pairwise(items * part // parts for part in range(parts + 1))
    futures = [_offer(kernel, *span, *arguments) for span in others]
    kernel(*mine, *arguments)
    for span, future in zip(others, futures, strict=True):
        if future.cancel():  # no other thread has taken it up
            kernel(*span, *arguments)
        else:
            future.result()


def _offer(kernel: Callable[..., object], *arguments: object) -> Future[object]:
    try:
        return _pool.submit(kernel, *arguments)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
        return Future()  # Python closes its pools when the main thread ends, though other threads may go on


@contextmanager
def interrupts_deferred() -> Iterator[None]:
    """Let Ctrl-C take effect only after the block."""
    usual = signal.getsignal(signal.SIGINT)
    if usual is None or threading.current_thread() is not threading.main_thread():  # then Python raises nothing here
        yield
        return
    pressed = []
    signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed:
            signal.raise_signal(signal.SIGINT)
