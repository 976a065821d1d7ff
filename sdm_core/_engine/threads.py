"""Share large jobs among the cores. The parts never overlap, so the thread count changes no result.

Numba's own ``parallel=True`` is not used: its fallback layer aborts the process when two threads call it at once.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from numba import config

count: int = config.NUMBA_NUM_THREADS
worth_a_thread = 4_000_000  # bytes of work; less is done before another thread has woken


def _new_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(thread_name_prefix="sdm")


_pool: ThreadPoolExecutor
_new_pool()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_pool)


def split(kernel: Callable[..., object], items: int, bytes_touched: int, *arguments: object) -> None:
    """Call ``kernel(first, last, *arguments)`` on ranges that cover ``items``, about ``bytes_touched`` bytes in all."""
    if bytes_touched < 2 * worth_a_thread or (parts := min(count, items, bytes_touched // worth_a_thread)) < 2:
        kernel(0, items, *arguments)
        return
    mine, *others = pairwise(items * part // parts for part in range(parts + 1))
    futures = [_pool.submit(kernel, *span, *arguments) for span in others]
    try:
        kernel(*mine, *arguments)
    finally:  # Ctrl-C must not leave the other parts undone
        for span, future in zip(others, futures, strict=True):
            if future.cancel():  # the pool is busy with someone else's work
                kernel(*span, *arguments)
            else:
                future.result()
