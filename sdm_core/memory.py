"""Kanerva's Sparse Distributed Memory."""

import threading
from collections.abc import Callable
from os import PathLike
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sdm_core import theory
from sdm_core._engine import memory_file
from sdm_core._engine.scan import Locations, hit_rows, room_for
from sdm_core._engine.storage import BOOKKEEPING_BYTES, Counters
from sdm_core.bits import MAX_BITS, Array, Bits, Words, as_batch, format_bits, pack
from sdm_core.errors import EmptyReadError, EmptyWriteError, InputError, check_fits_machine, whole_number
from sdm_core.reads import Recall, Trace, threshold
from sdm_core.rules import Exact, Rule, parse_rule

MAX_LOCATIONS = 2**31 - 64
_SCRATCH_BYTES = 2**24  # for the hit masks or distances of one part of a batch


def bytes_per_location(address_bits: int, data_bits: int, counter_bytes: int = 1) -> int:
    """What one location takes once it has been written."""
    return -(-address_bits // 64) * 8 + data_bits * counter_bytes + BOOKKEEPING_BYTES


class Memory:
    """Hard locations at fixed addresses, each with a row of counters.

    A write votes its word into every row near its address. A read adds up the rows near its cue, and takes the sign.

    A word is a bit string or an array of 0/1, booleans or ±1. A 2-D array or a list of strings is a batch, and gives
    what its words would give one by one. ``radius`` activates the locations at most that many bits away; ``nearest``
    activates that many of the closest, and all that tie with the last. Either one, passed to a method, replaces the
    memory's own activation for that call.
    """

    def __init__(
        self,
        address_bits: int,
        locations: int,
        radius: int | None = None,
        *,
        nearest: int | None = None,
        data_bits: int | None = None,
        rule: Rule | None = None,
        seed: int = 0,
    ) -> None:
        """A memory whose addresses are drawn uniformly, with replacement."""
        self._configure(address_bits, locations, radius, nearest, data_bits, rule)
        self._locations = Locations.uniform(self.locations, self.address_bits, seed)

    @classmethod
    def from_addresses(
        cls,
        addresses: Words,
        radius: int | None = None,
        *,
        nearest: int | None = None,
        data_bits: int | None = None,
        rule: Rule | None = None,
    ) -> Self:
        """A memory at the given addresses, such as those from `placement`."""
        rows, _ = as_batch(addresses, name="address")
        memory = cls.__new__(cls)
        memory._configure(rows.shape[1], len(rows), radius, nearest, data_bits, rule)
        memory._locations = Locations.from_packed(pack(rows), rows.shape[1])
        return memory

    def _configure(self, width: Any, count: Any, radius: Any, nearest: Any, data_bits: Any, rule: Rule | None) -> None:
        self.address_bits = width = whole_number("address_bits", width, 1, MAX_BITS)
        self.locations = count = whole_number("locations", count, 1, MAX_LOCATIONS)
        self.data_bits = width if data_bits is None else whole_number("data_bits", data_bits, 1)
        rule = Exact() if rule is None else parse_rule(rule)
        if radius is None and nearest is None:
            radius = theory.best_radius(width, count, max(1, count / 100))
        self._usual: tuple[Any, Any] = self._activation(radius, nearest)
        check_fits_machine(count, bytes_per_location(width, self.data_bits, rule.dtype.itemsize))
        self._counters = Counters(count, self.data_bits, rule)
        self._writing, self._frozen = threading.Lock(), False

    def write(
        self,
        address: Words,
        data: Words | None = None,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        allow_empty: bool = False,
    ) -> Any:
        """Write ``data`` (by default the address itself) at ``address``. Return how many rows each word reached."""
        if self._frozen:
            raise InputError("This memory is frozen. Write to a copy.deepcopy of it.")
        addresses, single = as_batch(address, self.address_bits, "address")
        if data is None and self.data_bits != self.address_bits:
            raise InputError(f"Give the data too: it has {self.data_bits} bits, and an address {self.address_bits}.")
        words = addresses if data is None else as_batch(data, self.data_bits, "data")[0]
        if len(words) != len(addresses):
            raise InputError(f"There are {len(addresses)} addresses, but {len(words)} data words.")
        cues, (radius, nearest) = pack(addresses), self._activation(radius, nearest)
        check = not allow_empty and radius is not None
        if check and not single and len(lost := self._locations.unreached(cues, radius)):
            raise EmptyWriteError(_reaches_nothing(addresses, lost, radius))

        def vote(part: slice, hits: Array) -> tuple[Array]:
            if check and single and not np.count_nonzero(hits):
                raise EmptyWriteError(_reaches_nothing(addresses, [0], radius))
            return (self._counters.vote(hits, words[part]),)

        with self._writing:
            (reached,) = self._scan(cues, radius, nearest, vote)
        return int(reached[0]) if single else reached

    def read(self, cue: Words, *, radius: int | None = None, nearest: int | None = None) -> Bits:
        """The word that the activated rows vote for. A tie reads as 1."""
        cues, single = as_batch(cue, self.address_bits, "cue")
        sums, reached = self._add_up(cues, radius, nearest)
        if np.count_nonzero(reached) < len(reached):
            raise EmptyReadError(_reads_nothing(cues, np.flatnonzero(reached == 0)))
        return threshold(sums[0] if single else sums)

    def sums(self, cue: Words, *, radius: int | None = None, nearest: int | None = None) -> Array:
        """The column sums before the threshold; zeros for an empty read."""
        cues, single = as_batch(cue, self.address_bits, "cue")
        sums = self._add_up(cues, radius, nearest)[0].astype(self._counters.public_type, copy=False)
        return sums[0] if single else sums

    def reached(self, cue: Words, *, radius: int | None = None, nearest: int | None = None) -> Any:
        """How many written rows each cue reaches. This tells an empty read from a tie."""
        cues, single = as_batch(cue, self.address_bits, "cue")
        reached = self._add_up(cues, radius, nearest)[1]
        return int(reached[0]) if single else reached

    def activated(self, cue: Words, *, radius: int | None = None, nearest: int | None = None) -> Array:
        """The rows that one cue activates, in order."""
        return _rows_of(self._hits(cue, radius, nearest))

    def distances(self, cue: Words) -> Array:
        """The Hamming distance from one cue to every location."""
        return self._locations.distances(self._one(cue))

    def trace(self, cue: Words, *, radius: int | None = None, nearest: int | None = None) -> Trace:
        """One read laid open: distances, rows, sums and ties."""
        hits = self._hits(cue, radius, nearest)
        sums, reached = self._counters.add_up(hits)
        return Trace(self.distances(cue), _rows_of(hits), sums[0].astype(self._counters.public_type), int(reached[0]))

    def recall(
        self,
        cue: Words,
        steps: int = 10,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        allow_empty: bool = False,
    ) -> Recall:
        """Read, then read again from the output, until nothing changes or ``steps`` reads are done."""
        if self.data_bits != self.address_bits:
            raise InputError("Iterated reads need data as wide as the address.")
        cues, single = as_batch(cue, self.address_bits, "cue")
        trajectory, converged, empty = [cues], np.zeros(len(cues), bool), np.zeros(len(cues), bool)
        for step in range(whole_number("steps", steps, 1)):
            moving, words = np.flatnonzero(~(converged | empty)), trajectory[-1].copy()
            sums, reached = self._add_up(words[moving], radius, nearest)
            empty[moving] = reached == 0
            if empty.any() and not allow_empty:
                raise EmptyReadError(f"At read {step + 1}: {_reads_nothing(words, np.flatnonzero(empty))}")
            words[moving[reached > 0]] = threshold(sums[reached > 0])
            converged = (words == trajectory[-1]).all(axis=1) & ~empty
            trajectory.append(words)
            if (converged | empty).all():
                break
        which = 0 if single else slice(None)
        return Recall(np.stack(trajectory)[:, which], converged[which], empty[which])

    def weighted_sums(self, weights: ArrayLike) -> Array:
        """Column sums with a weight for each location, such as a likelihood. 2-D weights are a batch."""
        array = np.asarray(weights)
        if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or array.shape[-1] != self.locations:
            raise InputError(f"Weights must be numbers, one for each of the {self.locations:,} locations.")
        if not np.isfinite(array).all() or np.ma.is_masked(weights):
            raise InputError("Weights must be finite: there is a NaN, an infinity or a masked value among them.")
        sums = self._counters.weigh(np.atleast_2d(array).astype(np.float64, copy=False))
        return sums[0] if array.ndim == 1 else sums

    def without(self, rows: ArrayLike) -> Self:
        """A damaged copy that has lost these rows. The others keep their order, and are numbered afresh."""
        kept = np.ones(self.locations, bool)
        kept[self._rows(rows)] = False
        if not kept.any():
            raise InputError("A memory must keep at least one location.")
        written = self._counters.written()
        written = {name: array[kept[written["rows"]]] for name, array in written.items()}
        written["rows"] = (np.cumsum(kept) - 1)[written["rows"]]
        contents = self._contents(np.flatnonzero(kept), written)
        return self._restore(contents._replace(nearest=self.nearest and min(self.nearest, int(kept.sum()))))

    def freeze(self) -> Self:
        """Refuse all further writes, so that the memory is safe to share."""
        self._frozen = True
        return self

    @property
    def radius(self) -> Any:
        """None if the memory activates its nearest rows instead."""
        return self._usual[0]

    @property
    def nearest(self) -> Any:
        return self._usual[1]

    @property
    def rule(self) -> Rule:
        return self._counters.rule

    @property
    def addresses(self) -> Bits:
        """A (locations, address_bits) copy."""
        return self.addresses_at(np.arange(self.locations))

    @property
    def counters(self) -> Array:
        """A (locations, data_bits) copy, as int64 or float64. For a large memory, use `counters_at`."""
        return self.counters_at(np.arange(self.locations))

    @property
    def nbytes(self) -> int:
        """The bytes in use now. Rows that were never written take no room for counters."""
        counters = self._counters
        return self.locations * bytes_per_location(self.address_bits, 0) + counters.values[: counters.used].nbytes

    @property
    def counter_bytes(self) -> int:
        """The bytes that one counter takes now."""
        return self._counters.values.itemsize

    def addresses_at(self, rows: ArrayLike) -> Bits:
        return self._locations.bits(self._rows(rows))

    def counters_at(self, rows: ArrayLike) -> Array:
        rows = self._rows(rows)
        check_fits_machine(len(rows), 8 * self.data_bits)
        return self._counters.at(rows)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the memory to one file. An earlier file is replaced only once the new one is whole."""
        with self._writing:
            memory_file.save(path, self.__getstate__())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        return cls._restore(memory_file.load(path))

    def __repr__(self) -> str:
        activation = f"radius={self.radius}" if self.nearest is None else f"nearest={self.nearest}"
        sizes = f"address_bits={self.address_bits}, locations={self.locations}"
        return f"Memory({sizes}, {activation}, data_bits={self.data_bits}, rule={self.rule!r})"

    def __getstate__(self) -> memory_file.Contents:
        return self._contents(np.arange(self.locations), self._counters.written())

    def __setstate__(self, state: memory_file.Contents) -> None:
        count, data_bits = len(state.addresses), state.written["values"].shape[1]
        self._configure(state.address_bits, count, state.radius, state.nearest, data_bits, state.rule)
        self._locations = Locations.from_packed(state.addresses, state.address_bits)
        self._counters = Counters.restore(count, state.rule, state.clock, state.written)

    @classmethod
    def _restore(cls, contents: memory_file.Contents) -> Self:
        memory = cls.__new__(cls)
        memory.__setstate__(contents)
        return memory

    def _contents(self, rows: Array, written: dict[str, Array]) -> memory_file.Contents:
        settings = self.address_bits, self.radius, self.nearest, self.rule, self._counters.clock
        return memory_file.Contents(*settings, self._locations.packed(rows), written)

    def _hits(self, cue: Words, radius: int | None, nearest: int | None) -> Array:
        return self._scan(pack(self._one(cue)), *self._activation(radius, nearest), lambda _, hits: (hits,))[0]

    def _add_up(self, cues: Bits, radius: int | None, nearest: int | None) -> tuple[Array, ...]:
        return self._scan(pack(cues), *self._activation(radius, nearest), lambda _, hits: self._counters.add_up(hits))

    def _scan(self, cues: Array, radius: Any, nearest: Any, use: Callable[[slice, Array], Any]) -> tuple[Array, ...]:
        """Hand ``use`` the hit masks of a batch, in parts of bounded size, and join the arrays that it returns."""
        find, reach = (self._locations.within, radius) if nearest is None else (self._locations.nearest, nearest)
        size = max(
            4, _SCRATCH_BYTES // self.locations * 8 if nearest is None else _SCRATCH_BYTES // self.locations // 2
        )
        if len(cues) <= size:
            return use(slice(None), find(cues, reach))
        parts = [slice(start, start + size // 4 * 4) for start in range(0, len(cues), size // 4 * 4)]
        return tuple(map(np.concatenate, zip(*(use(part, find(cues[part], reach)) for part in parts), strict=True)))

    def _activation(self, radius: int | None, nearest: int | None) -> tuple[Any, Any]:
        if radius is None and nearest is None:
            return self._usual
        if nearest is None:
            return whole_number("radius", radius, 0, self.address_bits), None
        if radius is None:
            return None, whole_number("nearest", nearest, 1, self.locations)
        raise InputError("Give radius or nearest, not both.")

    def _one(self, cue: Words) -> Bits:
        cues, _ = as_batch(cue, self.address_bits, "cue")
        if len(cues) != 1:
            raise InputError(f"This takes one cue, not a batch of {len(cues)}.")
        return cues

    def _rows(self, rows: ArrayLike) -> Array:
        array = np.asarray(rows).ravel()
        if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= self.locations):
            raise InputError(f"Rows must be whole numbers from 0 to {self.locations - 1:,}.")
        return array.astype(np.int64)


def _rows_of(hits: Array) -> Array:
    return hit_rows(hits[0], 0, hits.shape[1], room_for(hits.shape[1])).astype(np.int64)


def _named(kind: str, words: Bits, indices: Any) -> str:
    text = format_bits(words[indices[0]])
    where = f" (index {indices[0]}; {len(indices)} of {len(words)} in this batch)" if len(words) > 1 else ""
    return f"The {kind} {text if len(text) <= 64 else text[:60] + '…'}{where}"


def _reaches_nothing(addresses: Bits, lost: Any, radius: int | None) -> str:
    advice = "Nothing was written. Use a larger radius or nearest=, or pass allow_empty=True."
    return f"{_named('address', addresses, lost)} has no location within radius {radius}. {advice}"


def _reads_nothing(cues: Bits, empty: Array) -> str:
    return f"{_named('cue', cues, empty)} reaches no written row, so there is nothing to recall."
