"""Let quick work go first. Threads share Python's lock and the cores evenly, so long jobs have to pause for it."""

import threading
from collections.abc import Hashable

_MOST_PAUSE = 4  # times the work since the last pause, so a long job keeps a fifth of its pace under any load


class RightOfWay:
    """The pieces of quick work that are running or waiting to."""

    def __init__(self) -> None:
        self._claims: set[Hashable] = set()
        self._changed = threading.Condition()

    def claim(self, work: Hashable) -> None:
        with self._changed:
            self._claims.add(work)

    def release(self, work: Hashable) -> None:
        """It does no harm if the work has no claim."""
        with self._changed:
            self._claims.discard(work)
            if not self._claims:
                self._changed.notify_all()

    def give_way(self, worked: float) -> None:
        """Pause until there is no quick work, after having ``worked`` for so many seconds."""
        with self._changed:
            self._changed.wait_for(lambda: not self._claims, _MOST_PAUSE * worked)
