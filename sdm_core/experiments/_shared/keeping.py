"""Keeping the parts of a run that the next one may need again, within a fixed number of bytes."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")

_ENTRY_BYTES = 1000  # for a small key, and for the objects round a value


class Kept(Generic[T]):
    """Values by key. Once they outgrow the budget, those that have gone unused for longest are dropped.

    A value takes the room that its ``nbytes`` says, if it has one. Unlike with `functools.lru_cache`, the work may use
    more than its key, such as a `Progress`.

    Examples
    --------
    >>> answers = Kept(budget=10_000)
    >>> answers.get("sum", lambda: 2 + 2), answers.get("sum", lambda: 5)
    (4, 4)
    """

    def __init__(self, budget: int) -> None:
        self._budget, self._used = budget, 0
        self._entries: OrderedDict[Hashable, tuple[T, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The value that is kept, or else ``compute()``. Work that is stopped leaves nothing behind."""
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = compute()
        size = _ENTRY_BYTES + getattr(value, "nbytes", 0)
        with self._lock:
            if key not in self._entries and size <= self._budget:
                self._entries[key] = value, size
                self._used += size
            while self._used > self._budget:
                _, (_, freed) = self._entries.popitem(last=False)
                self._used -= freed
        return value

    def clear(self) -> None:
        """Forget them all."""
        with self._lock:
            self._entries.clear()
            self._used = 0
