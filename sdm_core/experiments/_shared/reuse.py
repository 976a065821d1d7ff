"""Ways not to do the same work twice. None of them changes a result."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sdm_core._engine.packing import pack
from sdm_core._engine.scan import Locations
from sdm_core.activation import Radius
from sdm_core.bits import Array, Bits
from sdm_core.experiments._shared.keeping import Kept

T = TypeVar("T")

SHARED_SCAN_BYTES = 2**21  # the most that one `SharedScan` keeps


@dataclass(frozen=True)
class SharedScan(Radius):
    """A radius for memories that all have the same addresses. A batch that one has scanned, the others need not.

    Which rows a cue reaches does not depend on the counters, so one scan serves every rule.
    """

    _hits: dict[bytes, Array] = field(default_factory=dict, init=False, repr=False, compare=False)

    def hit_masks(self, locations: Locations, cues: Bits) -> Array:
        batch = pack(cues).tobytes()
        hits = self._hits.get(batch)
        if hits is None:
            hits = super().hit_masks(locations, cues)
            kept = sum(len(key) + masks.nbytes for key, masks in self._hits.copy().items())
            if kept + len(batch) + hits.nbytes <= SHARED_SCAN_BYTES:
                self._hits[batch] = hits
        return hits


class Latest(Generic[T]):
    """What the neighbouring points of one sweep have in common. Only the latest is kept.

    Examples
    --------
    >>> latest = Latest()
    >>> latest.get(1, lambda: "made"), latest.get(1, lambda: "made again"), latest.get(2, lambda: "made again")
    ('made', 'made', 'made again')
    """

    def __init__(self) -> None:
        self._kept: tuple[Hashable, T] | None = None

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """What ``make`` gives. It is not called if the key is the same as last time."""
        kept = self._kept  # another thread may replace it
        if kept is None or kept[0] != key:
            self._kept = kept = None  # so that there are never two
            self._kept = kept = key, make()
        return kept[1]


recent_curves: Kept[Array] = Kept(8_000_000)  # for a control that changes one curve of several
