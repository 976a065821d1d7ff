"""The results that take room on the server: those in its cache, and those that are still in use."""

import weakref
from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, NamedTuple

QUICK_SECONDS = 0.15
MOST_CACHED = 64  # of quick results and of slow ones, each


class Kept(NamedTuple):
    """A result, or a weak reference to an evicted one."""

    result: Any
    size: int
    seconds: float  # of processor time


class Results:
    """A cache whose results stay counted after they are evicted, for as long as anything refers to them.

    It has no lock of its own.
    """

    def __init__(self) -> None:
        self._cached: OrderedDict[Hashable, Kept] = OrderedDict()
        self._evicted: dict[Hashable, Kept] = {}
        self._cached_bytes = 0

    @property
    def held_bytes(self) -> int:
        """Of the results that were evicted, but are still in use."""
        for key in [key for key, kept in self._evicted.items() if kept.result() is None]:
            del self._evicted[key]
        return sum(kept.size for kept in self._evicted.values())

    @property
    def nbytes(self) -> int:
        """Of all the results, cached or in use."""
        return self._cached_bytes + self.held_bytes

    def get(self, key: Hashable) -> Kept | None:
        """A result that is cached, or that is still in use and so need not be made again."""
        if key in self._cached:
            self._cached.move_to_end(key)
            return self._cached[key]
        if (kept := self._evicted.get(key)) and (result := kept.result()) is not None:
            return kept._replace(result=result)
        return None

    def keep(self, key: Hashable, result: Any, seconds: float) -> Any:
        """Cache a result, and return it; or the one that there is already, so that there are never two.

        Quick and slow results are counted apart, so dragging a slider never costs anyone a sweep.
        """
        if kept := self.get(key):
            return kept.result
        self._cached[key] = kept = Kept(result, result.nbytes, seconds)
        self._cached_bytes += kept.size
        is_slow = seconds > QUICK_SECONDS
        alike = [other for other, each in self._cached.items() if (each.seconds > QUICK_SECONDS) == is_slow]
        for other in alike[:-MOST_CACHED]:
            self._evict(other)
        return result

    def shrink_to(self, nbytes: int) -> bool:
        """Evict the oldest until all fit in so many bytes, unless that is in vain. Return whether they fit."""
        while (held := self.held_bytes) <= nbytes < held + self._cached_bytes:
            self._evict(next(iter(self._cached)))
        return held <= nbytes

    def _evict(self, key: Hashable) -> None:
        kept = self._cached.pop(key)
        self._cached_bytes -= kept.size
        with suppress(TypeError):  # a tuple, say, has no weak references
            self._evicted[key] = kept._replace(result=weakref.ref(kept.result))
