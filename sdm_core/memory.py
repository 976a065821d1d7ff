"""Kanerva's Sparse Distributed Memory.

This is all of it, in plain NumPy:

>>> import numpy as np
>>> random = np.random.default_rng(0)
>>> addresses = random.integers(0, 2, (2000, 256))  # 2,000 hard locations, fixed for good
>>> counters = np.zeros((2000, 256), int)  # each has a counter for every bit
>>> def activated(cue):
...     return (addresses != cue).sum(axis=1) <= 111  # the rows within the radius
>>> def write(address, data):
...     counters[activated(address)] += 2 * data - 1  # vote +1 for a 1, and -1 for a 0
>>> def read(cue):
...     return counters[activated(cue)].sum(axis=0) >= 0  # each bit goes to the majority

`Memory` gives exactly the same, only faster. Store twenty words in both, and read one back from a spoilt cue:

>>> memory = Memory.from_addresses(addresses, radius=111)
>>> words = random.integers(0, 2, (20, 256))
>>> for word in words:
...     write(word, word)
...     _ = memory.write(word, word)
>>> np.array_equal(memory.counters, counters)
True
>>> cue = words[0] ^ (np.arange(256) < 20)  # 20 bits are wrong
>>> np.array_equal(memory.read(cue), read(cue)), np.array_equal(read(cue), words[0])
(True, True)

`activation` has other ways to choose the rows, `rules` other ways to count, and `placement` other addresses.
"""

import threading
from collections.abc import Sequence
from os import PathLike
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sdm_core import placement, theory
from sdm_core._engine import crowding, memory_file
from sdm_core._engine.masks import count_rows, rows_of
from sdm_core._engine.packing import pack
from sdm_core._engine.scan import Locations
from sdm_core._engine.storage import Counters, bytes_per_location
from sdm_core._engine.vectors import BLOCK
from sdm_core._excerpt import Excerpt, rows_of_read, rows_that_fit
from sdm_core._reading import as_known, empty_read, first_of, iterate
from sdm_core.activation import Activation, Nearest, Radius, chosen
from sdm_core.bits import MAX_BITS, Array, Bits, Words, as_batch
from sdm_core.errors import EmptyWriteError, InputError, check_fits_machine, whole_number
from sdm_core.reads import Recall, Trace, threshold
from sdm_core.rules import Exact, Rule, parse_rule

MAX_LOCATIONS = 2**31 - 64
_SCRATCH_BYTES = 2**24  # for the hit masks or distances of one part of a batch


class Memory:
    """Hard locations at fixed addresses, each with a row of counters.

    A write votes its word into every row near its address. A read adds up the rows near its cue, and takes the sign.

    A word is a bit string or an array of 0/1, booleans or ±1. A 2-D array or a list of strings is a batch, and gives
    what its words would give one by one. The methods that activate rows also take ``radius``, ``nearest`` or
    ``activation``, which then replaces the memory's own for that call.

    Parameters
    ----------
    address_bits : int
        N, the length of an address: up to 65,000.
    locations : int
        M, the number of hard locations. Their addresses are drawn uniformly, with replacement.
    radius : int, optional
        Shorthand for ``activation=Radius(radius)``.
    nearest : int, optional
        Shorthand for ``activation=Nearest(nearest)``.
    activation : activation.Activation, optional
        Which rows a cue reaches. By default, the smallest radius that activates the best share for M/100 words.
    data_bits : int, optional
        The length of a stored word. By default, that of an address.
    rule : rules.Rule, optional
        What a vote does to a counter. By default ``rules.Exact()``.
    seed : int
        The same seed gives the same addresses, in every release.

    Raises
    ------
    InputError
        If an argument is out of range, or the memory would not fit this machine.

    References
    ----------
    Kanerva (1988), *Sparse Distributed Memory*. Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> from sdm_core import format_bits
    >>> memory = Memory(address_bits=16, locations=1000, radius=5)
    >>> rows = memory.write("1111000011110000")
    >>> format_bits(memory.read("0011000011110000"))
    '1111000011110000'
    """

    def __init__(
        self,
        address_bits: int,
        locations: int,
        radius: int | None = None,
        *,
        nearest: int | None = None,
        activation: Activation | None = None,
        data_bits: int | None = None,
        rule: Rule | None = None,
        seed: int = 0,
    ) -> None:
        self._configure(address_bits, locations, chosen(radius, nearest, activation), data_bits, rule)
        self._locations = Locations.uniform(self.locations, self.address_bits, seed)

    @classmethod
    def from_addresses(
        cls,
        addresses: Words,
        radius: int | None = None,
        *,
        nearest: int | None = None,
        activation: Activation | None = None,
        data_bits: int | None = None,
        rule: Rule | None = None,
    ) -> Self:
        """An empty memory at the given hard addresses, such as those from `placement`.

        Parameters
        ----------
        addresses : (locations, address_bits) batch of words
        radius, nearest, activation : optional
            As for `Memory`, and so is the default if the addresses are spread uniformly. If they lie in clusters, as
            those from `placement.near` do, that radius would reach nearly every row. The default is then the nearest
            rows: half as many as lie close together.
        data_bits, rule : optional
            As for `Memory`.

        Returns
        -------
        Memory

        Examples
        --------
        >>> Memory.from_addresses(["000", "011", "111"], radius=1)
        Memory(address_bits=3, locations=3, radius=1, data_bits=3, rule=Exact(name='Exact'))
        >>> Memory.from_addresses(placement.near(["0" * 100, "1" * 100], locations=20)).activation
        Nearest(count=...)
        """
        rows, _ = as_batch(addresses, name="address")
        memory = cls.__new__(cls)
        activation = chosen(radius, nearest, activation)
        memory._configure(rows.shape[1], len(rows), activation, data_bits, rule)
        memory._locations = Locations.from_packed(pack(rows), rows.shape[1])
        if activation is None and (cluster := crowding.cluster_size(memory._locations)):
            memory._activation = Nearest(max(1, cluster // 2))
        return memory

    @classmethod
    def for_patterns(
        cls,
        patterns: Words,
        locations: int | None = None,
        *,
        nearest: int | None = None,
        flip: float = 0.1,
        data_bits: int | None = None,
        rule: Rule | None = None,
        seed: int = 0,
    ) -> Self:
        """An empty memory, laid out for real patterns such as pictures.

        Real patterns are much alike, so in uniform locations they would share their rows and blur together. Here each
        location is a noisy copy of one of them, and a cue activates the nearest rows.

        Parameters
        ----------
        patterns : (patterns, address_bits) batch of words
            The addresses that will be written to, or a sample of them. Nothing is written yet.
        locations : int, optional
            By default 100 for each pattern, and at least 2,000. Short patterns have few distinct neighbours, so there
            may be fewer: the memory's ``locations`` says how many.
        nearest : int, optional
            The most rows to activate, ties apart. It is held to half of one pattern's share of the locations, because
            a write would otherwise spill onto other patterns' rows. By default, a third of that share. The memory's
            ``nearest`` says what is used.
        flip : float
            The probability that each bit of a copy is flipped.
        data_bits, rule, seed : optional
            As for `Memory`.

        Returns
        -------
        Memory

        Examples
        --------
        >>> from sdm_core.datasets import glyphs
        >>> digits = glyphs.load("digits")
        >>> memory = Memory.for_patterns(digits)
        >>> rows = memory.write(digits)
        >>> cue = digits[3] ^ (np.arange(256) % 5 == 0)  # every fifth bit is wrong
        >>> np.array_equal(memory.recall(cue).output, digits[3])
        True
        """
        words, _ = as_batch(patterns, name="pattern")
        if locations is None:
            locations = max(2000, 100 * len(words))
        addresses = placement.near(words, locations, flip, seed, allow_fewer=True)
        rows_each = len(addresses) // len(words)
        wanted = rows_each // 3 if nearest is None else whole_number("nearest", nearest, 1)
        nearest = max(1, min(wanted, rows_each // 2))
        return cls.from_addresses(addresses, nearest=nearest, data_bits=data_bits, rule=rule)

    def _configure(
        self, address_bits: int, locations: int, activation: Activation | None, data_bits: int | None, rule: Rule | None
    ) -> None:
        """Check the arguments, and make the counters."""
        self.address_bits = whole_number("address_bits", address_bits, 1, MAX_BITS)
        self.locations = whole_number("locations", locations, 1, MAX_LOCATIONS)
        self.data_bits = self.address_bits if data_bits is None else whole_number("data_bits", data_bits, 1)
        rule = Exact() if rule is None else parse_rule(rule)
        if activation is None:
            activation = Radius(theory.best_radius(self.address_bits, self.locations, max(1, self.locations / 100)))
        activation.check(self.address_bits, self.locations)
        self._activation = activation
        check_fits_machine(self.locations, bytes_per_location(self.address_bits, self.data_bits, rule.dtype.itemsize))
        self._counters = Counters(self.locations, self.data_bits, rule)
        self._writing = threading.Lock()
        self._frozen = False

    # Writing and reading

    def write(
        self,
        address: Words,
        data: Words | None = None,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        activation: Activation | None = None,
        allow_empty: bool = False,
    ) -> int | Array:
        """Vote a word into every row that its address activates: +1 for each 1, and -1 for each 0.

        Parameters
        ----------
        address : (address_bits,) word, or (words, address_bits) batch
        data : (data_bits,) word, or (words, data_bits) batch, optional
            By default, the address itself.
        radius, nearest, activation : optional
            For this call alone.
        allow_empty : bool
            Whether a word that reaches no row may be lost.

        Returns
        -------
        int, or (words,) array
            How many rows each word reached.

        Raises
        ------
        EmptyWriteError
            If an address reaches no row. Nothing is written then.

        Examples
        --------
        >>> memory = Memory.from_addresses(["000", "011", "111"], radius=1, data_bits=2)
        >>> memory.write("001", "10")
        2
        >>> memory.counters.tolist()
        [[1, -1], [1, -1], [0, 0]]
        """
        if self._frozen:
            raise InputError("This memory is frozen. Write to a copy.deepcopy of it.")
        addresses, single = as_batch(address, self.address_bits, "address")
        words = self._data_for(addresses, data)
        activation = self._for_call(radius, nearest, activation)
        with self._writing:
            if single:
                return self._vote(addresses, words, activation, allow_empty).item()
            parts = self._parts(len(addresses), activation.scratch_bits)
            if len(parts) > 1 and not allow_empty and len(lost := activation.unreached(self._locations, addresses)):
                raise _empty_write(addresses, lost, activation)  # before the first part is written
            return np.concatenate([self._vote(addresses[part], words[part], activation, allow_empty) for part in parts])

    def read(
        self,
        cue: Words,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        activation: Activation | None = None,
        known: ArrayLike | None = None,
    ) -> Bits:
        """The word that the activated rows vote for. A tie reads as 1.

        Parameters
        ----------
        cue : (address_bits,) word, or (cues, address_bits) batch
        radius, nearest, activation : optional
            For this call alone.
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. The others play no part in choosing the rows.

        Returns
        -------
        (data_bits,) or (cues, data_bits) array of 0 and 1

        Raises
        ------
        EmptyReadError
            If a cue reaches no written row.

        Examples
        --------
        >>> memory = Memory.from_addresses(["000", "011", "111"], radius=1, data_bits=2)
        >>> rows = memory.write("001", "10")
        >>> memory.read("010")
        array([1, 0], dtype=uint8)
        """
        cues, single = as_batch(cue, self.address_bits, "cue")
        sums, reached = self._add_up(cues, self._for_call(radius, nearest, activation), as_known(known, cues))
        if 0 in reached.tolist():
            raise empty_read(cues, np.flatnonzero(reached == 0))
        return threshold(sums[0] if single else sums)

    def recall(
        self,
        cue: Words,
        steps: int = 10,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        activation: Activation | None = None,
        known: ArrayLike | None = None,
        allow_empty: bool = False,
    ) -> Recall:
        """Read, then read again from the output, until nothing changes or ``steps`` reads are done.

        One read removes only part of a cue's noise. Its output is a better cue, so further reads can finish the job.

        Parameters
        ----------
        cue : (address_bits,) word, or (cues, address_bits) batch
        steps : int
            The most reads to do.
        radius, nearest, activation : optional
            For this call alone.
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. The first read fills in the others, and later reads start from the whole
            word. The known bits are held fixed throughout.
        allow_empty : bool
            Whether a read that reaches no written row just ends that cue's path. Otherwise it is an `EmptyReadError`.

        Returns
        -------
        reads.Recall

        Examples
        --------
        >>> from sdm_core import format_bits
        >>> memory = Memory(16, 1000, radius=5)
        >>> rows = memory.write("1111000011110000")
        >>> [format_bits(word) for word in memory.recall("0011000011110000").trajectory]
        ['0011000011110000', '1111000011110000', '1111000011110000']
        """
        if self.data_bits != self.address_bits:
            raise InputError("Iterated reads need data as wide as the address.")
        cues, single = as_batch(cue, self.address_bits, "cue")
        activation = self._for_call(radius, nearest, activation)
        mask = as_known(known, cues)
        return iterate(
            lambda words, gaps: self._add_up(words, activation, gaps), cues, single, steps, mask, allow_empty
        )

    # Looking inside a read

    def sums(
        self,
        cue: Words,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        activation: Activation | None = None,
        known: ArrayLike | None = None,
    ) -> Array:
        """The column sums of the activated rows, before the threshold; zeros for an empty read.

        Parameters
        ----------
        cue : (address_bits,) word, or (cues, address_bits) batch
        radius, nearest, activation : optional
            For this call alone.
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. The others play no part in choosing the rows.

        Returns
        -------
        (data_bits,) or (cues, data_bits) array of int64 or float64

        Examples
        --------
        >>> memory = Memory.from_addresses(["000", "011", "111"], radius=1, data_bits=2)
        >>> rows = memory.write("001", "10")
        >>> memory.sums(["010", "111"]).tolist()
        [[2, -2], [1, -1]]
        """
        cues, single = as_batch(cue, self.address_bits, "cue")
        sums, _ = self._add_up(cues, self._for_call(radius, nearest, activation), as_known(known, cues))
        sums = sums.astype(self._counters.public_type, copy=False)
        return sums[0] if single else sums

    def reached(
        self,
        cue: Words,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        activation: Activation | None = None,
        known: ArrayLike | None = None,
    ) -> int | Array:
        """How many written rows each cue reaches. This tells an empty read from a tie.

        Parameters
        ----------
        cue : (address_bits,) word, or (cues, address_bits) batch
        radius, nearest, activation : optional
            For this call alone.
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. The others play no part in choosing the rows.

        Returns
        -------
        int, or (cues,) array

        Examples
        --------
        >>> memory = Memory.from_addresses(["000", "011", "111"], radius=1)
        >>> rows = memory.write("001")
        >>> memory.reached(["010", "110"])
        array([2, 0])
        """
        cues, single = as_batch(cue, self.address_bits, "cue")
        _, reached = self._add_up(cues, self._for_call(radius, nearest, activation), as_known(known, cues))
        return int(reached[0]) if single else reached

    def activated(
        self,
        cue: Words,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        activation: Activation | None = None,
        known: ArrayLike | None = None,
    ) -> Array:
        """The rows that one cue activates, written or not.

        Parameters
        ----------
        cue : (address_bits,) word
        radius, nearest, activation : optional
            For this call alone.
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. The others play no part in choosing the rows.

        Returns
        -------
        (activated,) array of row numbers, in order

        Examples
        --------
        >>> Memory.from_addresses(["000", "011", "111"], radius=1).activated("010")
        array([0, 1])
        """
        cues = self._one(cue)
        return rows_of(self._hit_masks(cues, self._for_call(radius, nearest, activation), as_known(known, cues))[0])

    def distances(self, cue: Words) -> Array:
        """The Hamming distance from one cue to every location.

        Parameters
        ----------
        cue : (address_bits,) word

        Returns
        -------
        (locations,) array

        Examples
        --------
        >>> Memory.from_addresses(["000", "011", "111"], radius=1).distances("010")
        array([1, 1, 2])
        """
        return self._locations.distances(self._one(cue))

    def trace(
        self,
        cue: Words,
        *,
        radius: int | None = None,
        nearest: int | None = None,
        activation: Activation | None = None,
        known: ArrayLike | None = None,
    ) -> Trace:
        """One read laid open: distances, rows, sums and ties.

        Parameters
        ----------
        cue : (address_bits,) word
        radius, nearest, activation : optional
            For this call alone.
        known : boolean array, shaped as the cue or as one word, optional
            Which bits of the cue are known. The others play no part in choosing the rows.

        Returns
        -------
        reads.Trace

        Examples
        --------
        >>> memory = Memory.from_addresses(["000", "011", "111"], radius=1, data_bits=2)
        >>> rows = memory.write("001", "10")
        >>> memory.trace("010")
        Trace(distances=array([1, 1, 2]), rows=array([0, 1]), sums=array([ 2, -2]), reached=2)
        """
        activation, cues = self._for_call(radius, nearest, activation), self._one(cue)
        mask = as_known(known, cues)
        hits = self._hit_masks(cues, activation, mask)
        sums, reached = self._counters.add_up(hits)
        distances, rows = self._locations.distances(cues, mask), rows_of(hits[0])
        return Trace(
            distances=distances,
            rows=rows,
            sums=sums[0].astype(self._counters.public_type),
            reached=int(reached[0]),
            cue=cues[0].copy(),
            activation=activation if mask is None else activation.on_fewer_bits(self.address_bits, int(mask.sum())),
            known=None if mask is None else mask[0].copy(),
            _excerpt=self._excerpt(rows_of_read(distances, rows, rows_that_fit(self.address_bits, self.data_bits))),
        )

    def weighted_sums(self, weights: ArrayLike) -> Array:
        """Column sums with a weight for each location, such as a likelihood, in place of all or nothing.

        Parameters
        ----------
        weights : (locations,) array, or (reads, locations) batch

        Returns
        -------
        (data_bits,) or (reads, data_bits) array of float64

        References
        ----------
        Abbott, Hamrick & Griffiths (2013).

        Examples
        --------
        >>> memory = Memory.from_addresses(["000", "011", "111"], radius=1, data_bits=2)
        >>> rows = memory.write("001", "10")
        >>> memory.weighted_sums([0.5, 0.25, 1])
        array([ 0.75, -0.75])
        """
        array = np.asarray(weights)
        if array.dtype.kind not in "biuf" or array.ndim not in (1, 2) or array.shape[-1] != self.locations:
            raise InputError(f"Weights must be numbers, one for each of the {self.locations:,} locations.")
        if not np.isfinite(array).all() or np.ma.is_masked(weights):
            raise InputError("Weights must be finite: there is a NaN, an infinity or a masked value among them.")
        sums = self._counters.weigh(np.atleast_2d(array).astype(np.float64, copy=False))
        return sums[0] if array.ndim == 1 else sums

    # What it holds

    @property
    def activation(self) -> Activation:
        """Which rows a cue reaches, unless a call says otherwise."""
        return self._activation

    @property
    def radius(self) -> int | None:
        """The radius, or None under another kind of activation."""
        return self._activation.radius if isinstance(self._activation, Radius) else None

    @property
    def nearest(self) -> int | None:
        """How many of the nearest rows are activated, or None under another kind of activation."""
        return self._activation.count if isinstance(self._activation, Nearest) else None

    @property
    def rule(self) -> Rule:
        """What a vote does to a counter."""
        return self._counters.rule

    @property
    def addresses(self) -> Bits:
        """A (locations, address_bits) copy of the hard addresses."""
        return self.addresses_at(np.arange(self.locations))

    @property
    def counters(self) -> Array:
        """A (locations, data_bits) copy, as int64 or float64. For a large memory, use `counters_at`."""
        return self.counters_at(np.arange(self.locations))

    @property
    def nbytes(self) -> int:
        """The bytes in use now. Rows that were never written take no room for counters."""
        return self.locations * bytes_per_location(self.address_bits, 0) + self._counters.nbytes

    @property
    def counter_bytes(self) -> int:
        """The bytes that one counter takes now."""
        return self._counters.values.itemsize

    def addresses_at(self, rows: ArrayLike) -> Bits:
        """A copy of some hard addresses.

        Parameters
        ----------
        rows : (count,) array of row numbers

        Returns
        -------
        (count, address_bits) array of 0 and 1

        Examples
        --------
        >>> Memory.from_addresses(["000", "011", "111"], radius=1).addresses_at([1]).tolist()
        [[0, 1, 1]]
        """
        return self._locations.bits(self._rows(rows))

    def counters_at(self, rows: ArrayLike) -> Array:
        """A copy of some rows of counters.

        Parameters
        ----------
        rows : (count,) array of row numbers

        Returns
        -------
        (count, data_bits) array of int64 or float64

        Examples
        --------
        >>> memory = Memory.from_addresses(["000", "011", "111"], radius=1)
        >>> memory.counters_at(memory.activated("110")).tolist()
        [[0, 0, 0]]
        """
        rows = self._rows(rows)
        check_fits_machine(len(rows), 8 * self.data_bits)
        return self._counters.at(rows)

    # Copies and files

    def without(self, rows: ArrayLike) -> Self:
        """A damaged copy that has lost some rows. The others keep their order, and are numbered afresh.

        Parameters
        ----------
        rows : (count,) array of row numbers

        Returns
        -------
        Memory

        Examples
        --------
        >>> from sdm_core import format_bits
        >>> memory = Memory(16, 1000, radius=5)
        >>> rows = memory.write("1111000011110000")
        >>> format_bits(memory.without(range(900)).read("1111000011110000"))
        '1111000011110000'
        """
        kept = np.ones(self.locations, bool)
        kept[self._rows(rows)] = False
        if not kept.any():
            raise InputError("A memory must keep at least one location.")
        with self._writing:
            return self._from_contents(self._contents(kept))

    def blank(self, rule: Rule | None = None) -> Self:
        """An empty memory with the same addresses and activation. The addresses are shared, and not copied.

        Parameters
        ----------
        rule : rules.Rule, optional
            By default, this memory's.

        Returns
        -------
        Memory

        Examples
        --------
        >>> memory = Memory(16, 1000, radius=5)
        >>> rows = memory.write("1111000011110000")
        >>> memory.blank().reached("1111000011110000")
        0
        """
        memory = type(self).__new__(type(self))
        memory._configure(self.address_bits, self.locations, self._activation, self.data_bits, rule or self.rule)
        memory._locations = self._locations
        return memory

    def freeze(self) -> Self:
        """Refuse all further writes, so that the memory is safe to share.

        Returns
        -------
        Memory
            This same memory.

        Examples
        --------
        >>> Memory(4, 10).freeze().write("0110")
        Traceback (most recent call last):
        sdm_core.errors.InputError: This memory is frozen. Write to a copy.deepcopy of it.
        """
        self._frozen = True
        return self

    def save(self, path: str | PathLike[str]) -> None:
        """Write the memory to one file. An earlier file is replaced only once the new one is whole.

        Parameters
        ----------
        path : str or path
            The file gets exactly this name. docs/formats.md describes what is in it.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Memory(16, 1000, nearest=7).save(pathlib.Path(folder, "memory.npz"))
        ...     Memory.load(pathlib.Path(folder, "memory.npz")).activation
        Nearest(count=7)
        """
        with self._writing:
            memory_file.save(path, self._contents())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Open a file that `save` wrote, in this release or an earlier one. See `save` for an example.

        Parameters
        ----------
        path : str or path

        Returns
        -------
        Memory

        Raises
        ------
        InputError
            If the file is damaged, is no saved memory, or comes from a later release.
        """
        return cls._from_contents(memory_file.load(path))

    def __repr__(self) -> str:
        shorthand = {Radius: f"radius={self.radius}", Nearest: f"nearest={self.nearest}"}
        activation = shorthand.get(type(self._activation), f"activation={self._activation!r}")
        sizes = f"address_bits={self.address_bits}, locations={self.locations}"
        return f"Memory({sizes}, {activation}, data_bits={self.data_bits}, rule={self.rule!r})"

    def _repr_html_(self) -> str:
        from sdm_core import _notebook

        return _notebook.memory_html(self)

    def __getstate__(self) -> memory_file.Contents:
        with self._writing:  # pickle reads the arrays later, when another thread may be writing again
            contents = self._contents()
            return contents._replace(written=contents.written.copy())

    def __deepcopy__(self, _: object) -> Self:
        with self._writing:
            return self._from_contents(self._contents())

    def __setstate__(self, contents: memory_file.Contents) -> None:
        data_bits = contents.written.values.shape[1]
        self._configure(contents.address_bits, len(contents.addresses), contents.activation, data_bits, contents.rule)
        self._locations = Locations.from_packed(contents.addresses, contents.address_bits)
        self._counters.restore(contents.written)

    @classmethod
    def _from_contents(cls, contents: memory_file.Contents) -> Self:
        memory = cls.__new__(cls)
        memory.__setstate__(contents)
        return memory

    def _contents(self, kept: Array | None = None) -> memory_file.Contents:
        """All that the memory holds; or, with a mask, only those rows."""
        rows = np.arange(self.locations) if kept is None else np.flatnonzero(kept)
        written = self._counters.written()
        return memory_file.Contents(
            address_bits=self.address_bits,
            activation=self._activation.for_fewer(len(rows)),
            rule=self.rule,
            addresses=self._locations.packed(rows),
            written=written if kept is None else written.only(kept),
        )

    # Steps that the methods above share

    def _hit_masks(self, cues: Bits, activation: Activation, known: Array | None) -> Array:
        if known is None:
            return activation.hit_masks(self._locations, cues)
        return activation.hit_masks_given(self._locations, cues, known)

    def _vote(self, addresses: Bits, words: Bits, activation: Activation, allow_empty: bool) -> Array:
        """Write each word to the rows of its address, and return how many those are."""
        hits, reached = activation.hit_masks(self._locations, addresses), np.empty(len(addresses), np.int64)
        if count_rows(hits, reached) and not allow_empty:
            raise _empty_write(addresses, np.flatnonzero(reached == 0), activation)
        self._counters.vote(hits, words, reached)
        return reached

    def _add_up(self, cues: Bits, activation: Activation, known: Array | None) -> tuple[Array, Array]:
        """For each cue, the column sums of its rows, and how many of those rows have been written."""
        if len(cues) == 1:
            return self._counters.add_up(self._hit_masks(cues, activation, known))
        answers = [
            self._counters.add_up(self._hit_masks(cues[part], activation, None if known is None else known[part]))
            for part in self._parts(len(cues), activation.scratch_bits)
        ]
        if len(answers) == 1:
            return answers[0]
        return np.concatenate([sums for sums, _ in answers]), np.concatenate([reached for _, reached in answers])

    def _excerpt(self, rows: Array) -> Excerpt:
        return Excerpt(rows, self._locations.packed(rows), self.address_bits, self._counters.at(rows))

    def _parts(self, count: int, scratch_bits: int) -> Sequence[slice]:
        """Cut a batch into parts whose hit masks take bounded room. The scan is slowest on a lone cue."""
        if count <= 1:
            return (slice(None),)
        size = max(1, 8 * _SCRATCH_BYTES // scratch_bits // max(BLOCK, self.locations) // 2) * 2
        return [slice(start, start + size) for start in range(0, count, size)]

    def _for_call(self, radius: int | None, nearest: int | None, activation: Activation | None) -> Activation:
        activation = chosen(radius, nearest, activation)
        if activation is None:
            return self._activation
        activation.check(self.address_bits, self.locations)
        return activation

    def _data_for(self, addresses: Bits, data: Words | None) -> Bits:
        if data is None:
            if self.data_bits != self.address_bits:
                raise InputError(
                    f"Give the data too: it has {self.data_bits} bits, and an address {self.address_bits}."
                )
            return addresses
        words, _ = as_batch(data, self.data_bits, "data")
        if len(words) != len(addresses):
            raise InputError(f"There are {len(addresses)} addresses, but {len(words)} data words.")
        return words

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


def _empty_write(addresses: Bits, lost: Sequence[int] | Array, activation: Activation) -> EmptyWriteError:
    return EmptyWriteError(
        f"The address {first_of(addresses, lost)} has no location within {activation}. "
        "Nothing was written. Use a larger radius or nearest=, or pass allow_empty=True."
    )
