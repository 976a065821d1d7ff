"""One write or one read, laid open as in Kanerva's figure."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._excerpt import NUMBERED_BITS as NUMBERED_BITS
from sdm_core.bits import Array, Bits, flip_bit, format_bits, parse_bits
from sdm_core.datasets import kanerva
from sdm_core.errors import InputError
from sdm_core.experiments._shared import advice, diagnosis
from sdm_core.experiments._shared.explanation import Explanation, explain_counter, explain_sum, explain_votes
from sdm_core.experiments._shared.fields import Word
from sdm_core.experiments._shared.findings import Finding, headline_of, of_counters, of_read, of_write, word_name
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.pattern_set import MAX_WIDTH, AnyPatterns, as_pattern_set
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe, build, replay
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Records, tidy
from sdm_core.experiments._shared.steps import Step, Write, WritePatterns, WriteRandom, size_of, word_count, words_of
from sdm_core.memory import Memory
from sdm_core.model import knob, option
from sdm_core.reads import Trace, threshold
from sdm_core.rules import Wrapping

_EXAMPLE_ADDRESS, _EXAMPLE_DATA = kanerva.WRITES[-1]
_MOST_HELD = 12  # the words that a result names as held by the activated rows
_LOCATIONS_PER_WORD = 50  # a small memory with fewer is laid out afresh for imported patterns


class Settings(Recipe):
    """A memory with its writes, two registers, and what to look at. The defaults are Kanerva's worked example.

    The memory's own fields are inherited from `Recipe`: ``address_bits``, ``locations``, ``radius``, ``addresses``,
    ``rule``, ``writes`` and ``seed``. Settings never change, so each action below returns new ones.

    Parameters
    ----------
    address, data : str
        The registers, as bit strings. A write uses both, and a read takes ``address`` as its cue.
    noise : float
        The share of bits that `made_noisy` flips.
    many : int
        How many writes the app's buttons for many writes make.
    step : int
        Show the memory just after this write, counting from 1. At 0, read the finished memory.
    bit, row : int, optional
        Explain this bit's sum; or, with a row, its counter in that row.
    draws : int
        How often `randomised` and `made_noisy` were used, so that each use draws afresh.
    clean_address, clean_data : str
        A register before noise was added to it, or empty if none was.

    Examples
    --------
    >>> written = Settings(address="1111100000", data="1010101010").after_write()
    >>> len(written.writes), written.step
    (3, 3)
    """

    viewing = frozenset({"step", "bit", "row"})

    address: Word = option(_EXAMPLE_ADDRESS, "Address", "Where to write, or the cue to read from.")
    data: Word = option(_EXAMPLE_DATA, "Data", "What to write.")
    noise: float = knob(0.1, 0, 1, "Noise (share of bits)", "How much of a word the Noise button flips.")
    many: int = knob(200, 1, 100_000, "How many writes", "For writing a word many times, or many random words.")
    step: int = Field(
        default=0, ge=0, description="Show the memory just after this write. 0 reads the finished memory."
    )
    bit: int | None = Field(default=None, ge=0, description="The bit to explain.")
    row: int | None = Field(default=None, ge=0, description="Explain that bit's counter in this row alone.")
    draws: int = Field(default=0, ge=0, description="How often a register was made random or noisy.")
    clean_address: Word | Literal[""] = Field(default="", description="The address before noise was added.")
    clean_data: Word | Literal[""] = Field(default="", description="The data before noise was added.")

    @model_validator(mode="after")
    def _registers_fit(self) -> Self:
        for name, word in ("address", self.address), ("data", self.data):
            if len(word) != self.address_bits:
                raise InputError(f"The {name} has {len(word)} bits, but {self.address_bits} are needed.")
        if {len(self.clean_address), len(self.clean_data)} - {0, self.address_bits}:
            raise InputError(f"A register needs {self.address_bits} bits before noise too.")
        return self

    def ceilings(self) -> dict[str, int]:
        """The step, the bit and the row in view have to exist."""
        return super().ceilings() | {"step": len(self.writes), "bit": self.address_bits - 1, "row": self.locations - 1}

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Another word length fills the registers afresh, and editing a register turns to the read."""
        following = super().consequences(changes)
        if self._is_changed("address_bits", changes):
            width = min(MAX_WIDTH, max(1, changes["address_bits"]))  # the new length has not been checked yet
            word = _random_word(Stream(self.seed, "register"), width)
            following |= {"address": word, "data": word}
        if "address" in changes or "data" in changes:
            following["step"] = 0
        for register in "address", "data":
            if self._is_changed(register, following | changes):
                following[f"clean_{register}"] = ""
        return following

    def bytes_needed(self) -> int:
        """Room to build the memory, and then to look at it."""
        return super().bytes_needed() + self.bytes_to_look()

    def material(self) -> dict[str, Material]:
        """The writes that the visitor made, and no example did."""
        return {"writes": Material.several("write", self.writes).without(_example_writes())}

    def bytes_to_look(self) -> int:
        """What `run` needs beside the memory: the distances, the rows that it audits at once, and the words."""
        activated = self.locations * theory.activation_probability(self.address_bits, self.radius)
        audited = min(2 * activated, diagnosis.ROWS_AT_ONCE)
        writes = sum(size_of(step) for step in self.writes)
        return int(40 * self.locations + 20 * activated + (30 * audited + 2 * writes) * self.address_bits)

    def recipe(self) -> Recipe:
        """The memory as it stands at the step in view. It leaves out the registers, so many views share one memory.

        Examples
        --------
        >>> len(Settings(step=1).recipe().writes)
        1
        """
        fields = {name: getattr(self, name) for name in Recipe.model_fields}
        if self.step > 0:
            fields["writes"] = self.writes[: self.step]
        return Recipe.model_construct(**fields)

    def at_step(self, step: int) -> Self:
        """Look at one write, with its last word in the registers.

        Parameters
        ----------
        step : int
            The write, counting from 1. Step 0 reads from the address register.

        Examples
        --------
        >>> Settings().at_step(1).data
        '1011101010'
        """
        if step == 0:
            return self.changed(step=0)
        addresses, data = words_of(self.writes[step - 1], self.address_bits)
        return self.changed(step=step, address=format_bits(addresses[-1]), data=format_bits(data[-1]))

    def after(self, step: Step) -> Self:
        """Add a write, and look at it.

        Parameters
        ----------
        step : Write, WriteRandom or WritePatterns

        Examples
        --------
        >>> Settings().after(Write(address="1111100000", data="0000011111")).data
        '0000011111'
        """
        writes = (*self.writes, step)
        return self.changed(writes=writes).at_step(len(writes))

    def after_write(self, times: int = 1) -> Self:
        """Write the data register at the address register.

        Parameters
        ----------
        times : int
            How many times over.

        Examples
        --------
        >>> Settings().after_write(5).writes[-1]
        Write(kind='word', address='0101010110', data='0001110101', times=5)
        """
        return self.after(Write(address=self.address, data=self.data, times=times))

    def after_random_words(self, count: int) -> Self:
        """Write random words, each at its own address.

        Parameters
        ----------
        count : int

        Examples
        --------
        >>> Settings().after_random_words(30).writes[-1].count
        30
        """
        seed = Stream(self.seed, "words", self.address, self.data, len(self.writes)).seed() % 2**32
        return self.after(WriteRandom(count=count, seed=seed))

    def after_patterns(self, patterns: AnyPatterns) -> Self:
        """Write patterns, each at its own address, and as often as its frequency says.

        A memory that is too small for them gets more locations, and a radius to suit. Patterns of another width get a
        fresh one.

        Parameters
        ----------
        patterns : array, list of str, or what `load_patterns` returns

        Examples
        --------
        >>> wider = Settings().after_patterns(["01" * 32])
        >>> wider.address_bits, wider.locations
        (64, 2000)
        """
        patterns = as_pattern_set(patterns)
        step = WritePatterns(patterns=patterns, by_frequency=bool(patterns.weights))
        is_as_wide = patterns.width == self.address_bits
        words = sum(word_count(each) for each in ((*self.writes, step) if is_as_wide else (step,)))
        if is_as_wide and self.locations >= min(advice.ROOMY_LOCATIONS, _LOCATIONS_PER_WORD * words):
            return self.after(step)
        locations = max(self.locations, advice.ROOMY_LOCATIONS)
        radius = advice.radius_to_store(patterns.width, locations, words)
        return self.changed(address_bits=patterns.width, locations=locations, radius=radius).after(step)

    def imported_labels(self) -> list[str]:
        """List the labels of the imported words, in the order of writing.

        Examples
        --------
        >>> Settings().after_patterns(["0011", "0101"]).imported_labels()
        ['#1', '#2']
        """
        return [label for step in self.writes if isinstance(step, WritePatterns) for label in step.labels()]

    def cued_with(self, index: int) -> Self:
        """Read from the address of an imported word.

        Parameters
        ----------
        index : int
            Its place in `imported_labels`.

        Examples
        --------
        >>> Settings().after_patterns(["0011", "0101"]).cued_with(0).address
        '0011'
        """
        imports = [step for step in self.writes if isinstance(step, WritePatterns)]
        addresses = [address for step in imports for address in words_of(step, self.address_bits)[0]]
        if not 0 <= index < len(addresses):
            raise InputError("That word is no longer in the memory.")
        return self.changed(address=format_bits(addresses[index]))

    def flipped(self, register: str, bit: int) -> Self:
        """Flip one bit of a register.

        Parameters
        ----------
        register : {"address", "data"}
        bit : int
            Its place, counting from 0.

        Examples
        --------
        >>> Settings(data="0000000000").flipped("data", 2).data
        '0010000000'
        """
        word = flip_bit(getattr(self, register), bit)
        return self.changed(**{register: word})

    def randomised(self, register: str) -> Self:
        """Put another word, drawn at random, into a register.

        Parameters
        ----------
        register : {"address", "data"}

        Examples
        --------
        >>> Settings().randomised("data").data == Settings().data
        False
        """
        stream = Stream(self.seed, register, self.draws)
        word = getattr(self, register)
        while word == getattr(self, register):
            word = _random_word(stream, self.address_bits)
        return self.changed(**{register: word}, draws=self.draws + 1)

    def bits_of_noise(self) -> int:
        """Count the bits that `made_noisy` flips: the share ``noise``, but at least one unless that share is 0.

        Examples
        --------
        >>> Settings(noise=0.01).bits_of_noise()
        1
        """
        return max(1, round(self.noise * self.address_bits)) if self.noise > 0 else 0

    def made_noisy(self, register: str) -> Self:
        """Flip the share ``noise`` of a register's bits. Noise adds up: it never flips back a bit that it flipped.

        Parameters
        ----------
        register : {"address", "data"}

        Examples
        --------
        >>> Settings(data="0000000000", noise=0.3).made_noisy("data").data.count("1")
        3
        """
        if self.noise == 0:
            return self
        clean = getattr(self, f"clean_{register}") or getattr(self, register)
        word = parse_bits(getattr(self, register)).copy()
        untouched = np.flatnonzero(word == parse_bits(clean))
        if len(untouched) == 0:
            raise InputError(f"Noise has already flipped every bit of the {register}. Start from another word.")
        shuffled = untouched[Stream(self.seed, register, self.draws).order(len(untouched))]
        word[shuffled[: self.bits_of_noise()]] ^= 1
        return self.changed(**{register: format_bits(word), f"clean_{register}": clean}, draws=self.draws + 1)


def random_memory(address_bits: int, locations: int, radius: int, words: int) -> Settings:
    """Describe a uniform memory that holds some random words, ready to read the last one.

    Parameters
    ----------
    address_bits, locations, radius : int
        The memory's size: N, M and r.
    words : int
        How many words it holds, each at its own address.

    Returns
    -------
    Settings

    Examples
    --------
    >>> run(random_memory(256, 2000, 111, words=20)).summary
    'Recalled word 20 of write 1 exactly, from its own address.'
    """
    resized = Settings().changed(address_bits=address_bits, locations=locations, radius=radius, addresses="uniform")
    return resized.changed(writes=()).after_random_words(words).at_step(0)


# The app opens on a cue that is one bit off the address of Kanerva's second write.
OPENING: dict[str, Any] = {"address": "0001010110", "clean_address": _EXAMPLE_ADDRESS}
EXAMPLES: dict[str, Callable[[], Settings]] = {
    "10-bit example": lambda: Settings(**OPENING),
    "256 bits × 2,000": lambda: random_memory(256, 2000, 111, words=20),
    "Kanerva's million": lambda: random_memory(1000, 10**6, 451, words=20),
    "Overload": lambda: random_memory(256, 2000, 111, words=1500),
    "A wrap": lambda: Settings(rule=Wrapping()).after_write(130).at_step(0),
}


@cache
def _example_writes() -> Material:
    return Material.several("write", {step for make in EXAMPLES.values() for step in make().writes})


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The state of the machine during one write or one read.

    The table has a row for each bit, with the columns ``bit``, ``address`` and ``data``. A write adds its ``vote``. A
    read adds ``sum``, ``tie`` and ``output``, which is NaN after an empty read.

    Measures: ``wrong_bits`` in the output and the ``cue_distance``, both from the stored word whose address is nearest;
    ``activated_rows``; and ``ties``. A write has NaN for all but its rows, and an empty read for ``wrong_bits`` and
    ``ties``.

    Attributes
    ----------
    address, data : ndarray, shape (bits,)
        The registers.
    rows : ndarray, shape (shown,)
        The rows on show: all of them if they fit, and otherwise the nearest.
    active : ndarray of bool, shape (shown,)
        Which of them the memory activated.
    addresses : ndarray, shape (shown, bits)
        Their hard addresses.
    distances : ndarray, shape (shown,)
        Their distances from the address register.
    counters : ndarray, shape (shown, bits)
        Their counters.
    counters_before : ndarray, shape (shown, bits)
        Their counters before the word in view was written. A read changes nothing, so it has ``counters`` here.
    sums : ndarray, shape (bits,)
        The counters of all activated rows, added up.
    empty : bool
        Whether none of those rows was ever written.
    held : tuple of (str, int)
        The stored words that reached most of those rows, each with how many it reached.
    words_held : int
        How many stored words reached any of them.
    findings : tuple of Finding
        The summary, remark by remark.
    explanation : Explanation or None
        The votes behind ``settings.bit``, if a bit is chosen.
    """

    address: Bits
    data: Bits
    rows: Array
    active: Array
    addresses: Bits
    distances: Array
    counters: Array
    counters_before: Array
    sums: Array
    empty: bool
    held: tuple[tuple[str, int], ...]
    words_held: int
    findings: tuple[Finding, ...]
    explanation: Explanation | None

    @property
    def activated(self) -> int:
        """How many rows are activated in the whole memory."""
        return int(self.headline["activated_rows"].value)


@reports_progress
def run(settings: Settings, progress: Progress = quiet, built: BuiltMemory | None = None) -> Result:
    """Carry out the writes, then lay open the write or the read that is in view, and say what it came to.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.
    built : BuiltMemory, optional
        ``build(settings.recipe())``, if it is at hand. That saves replaying the writes.

    Returns
    -------
    Result

    References
    ----------
    Kanerva, *A Cerebellar-Model Associative Memory as a Generalized Random-Access Memory*, Figures 6 and 7.

    Examples
    --------
    >>> run(Settings()).sums.tolist()
    [-3, -5, -3, 5, 5, 3, -3, 3, -3, 3]
    """
    if built is None:
        built = build(settings.recipe(), progress)
    memory = built.memory
    shows_a_write = settings.step > 0
    address = built.addresses[-1] if shows_a_write else parse_bits(settings.address)
    data = built.data[-1] if shows_a_write else parse_bits(settings.data)

    trace = memory.trace(address)
    audit = diagnosis.audit(built, trace.rows, settings.bit or 0, progress)
    found = headline_of(built, address, trace, audit, is_read=not shows_a_write)
    if shows_a_write:
        outcome = of_write(settings, built, trace, found)
    else:
        outcome = of_read(settings, built, address, trace, audit, found)
    findings = (*outcome, *of_counters(audit))

    rows = trace._excerpt.rows
    counters = memory.counters_at(rows)
    return Result(
        settings=settings,
        summary=" ".join(finding.text for finding in findings),
        records=_write_table(address, data) if shows_a_write else _read_table(address, data, trace),
        headline=found,
        address=address,
        data=data,
        rows=rows,
        active=np.isin(rows, trace.rows),
        addresses=memory.addresses_at(rows),
        distances=trace.distances[rows],
        counters=counters,
        counters_before=_before_last_word(settings, built, rows, progress) if shows_a_write else counters,
        sums=trace.sums,
        empty=trace.empty,
        held=_held(settings, built, audit),
        words_held=int(np.count_nonzero(audit.shared)),
        findings=findings,
        explanation=_explanation(settings, built, trace, audit),
    )


def _random_word(stream: Stream, width: int) -> str:
    return format_bits(stream.words(1, width)[0])


def _before_last_word(settings: Settings, built: BuiltMemory, rows: Array, progress: Progress) -> Array:
    """The counters of some rows before the last word. No row depends on another, so only these are written again."""
    memory = Memory.from_addresses(built.memory.addresses_at(rows), settings.radius, rule=settings.rule)
    replay(memory, built.addresses[:-1], built.data[:-1], built.times[:-1], progress)
    return memory.counters_at(np.arange(len(rows)))


def _held(settings: Settings, built: BuiltMemory, audit: diagnosis.Audit) -> tuple[tuple[str, int], ...]:
    words = np.flatnonzero(audit.shared)
    most_rows_first = words[np.argsort(-audit.shared[words], kind="stable")]
    return tuple((word_name(settings, built, word), int(audit.shared[word])) for word in most_rows_first[:_MOST_HELD])


def _write_table(address: Bits, data: Bits) -> Records:
    return tidy([{"bit": np.arange(len(data)), "address": address, "data": data, "vote": np.where(data, 1, -1)}])


def _read_table(address: Bits, data: Bits, trace: Trace) -> Records:
    output = np.nan if trace.empty else threshold(trace.sums)
    bits = np.arange(len(data))
    return tidy(
        [{"bit": bits, "address": address, "data": data, "sum": trace.sums, "tie": trace.ties, "output": output}]
    )


def _explanation(settings: Settings, built: BuiltMemory, trace: Trace, audit: diagnosis.Audit) -> Explanation | None:
    if settings.bit is None:
        return None
    if settings.row is None:
        explain = explain_votes if settings.step > 0 else explain_sum
        return explain(settings, built, settings.bit, trace.rows, audit)
    return explain_counter(settings, built, settings.bit, settings.row)
