"""One write or one read, laid open as in Kanerva's figure."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, Bits, flip_bit, format_bits, parse_bits
from sdm_core.datasets import kanerva
from sdm_core.errors import InputError
from sdm_core.experiments._shared import diagnosis
from sdm_core.experiments._shared.explanation import Explanation, explain
from sdm_core.experiments._shared.fields import Word
from sdm_core.experiments._shared.findings import Finding, of_counters, of_read, of_write
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.recipe import BuiltMemory, Recipe, build
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.steps import Step, Write, WritePatterns, WriteRandom, size_of, words_of
from sdm_core.model import knob, option
from sdm_core.reads import threshold

NUMBERED_BITS, NUMBERED_ROWS, SHADED_ROWS = 24, 16, 60  # what fits into the picture


class Settings(Recipe):
    viewing = frozenset({"step", "bit", "row"})

    address: Word = option(kanerva.WRITES[1][0], "Address", "Where to write, or the cue to read from.")
    data: Word = option(kanerva.WRITES[1][1], "Data", "What to write.")
    noise: float = knob(0.1, 0, 1, "Noise (share of bits)", "How much of a word the Noise button flips.")
    many: int = knob(200, 1, 100_000, "How many writes", "For writing a word many times, or many random words.")
    step: int = Field(
        default=0, ge=0, description="Show the memory just after this write. 0 reads the finished memory."
    )
    bit: int | None = Field(default=None, ge=0, description="The bit to explain.")
    row: int | None = Field(default=None, ge=0, description="Explain that bit's counter in this row alone.")

    @model_validator(mode="after")
    def _registers_fit(self) -> Self:
        for name in "address", "data":
            if len(getattr(self, name)) != self.address_bits:
                raise InputError(f"The {name} has {len(getattr(self, name))} bits, but {self.address_bits} are needed.")
        return self

    def ceilings(self) -> dict[str, int]:
        return super().ceilings() | {"step": len(self.writes), "bit": self.address_bits - 1, "row": self.locations - 1}

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        follow = super().consequences(changes)
        if "writes" in follow:
            word = format_bits(Stream(self.seed, "register").words(1, min(4096, max(1, changes["address_bits"])))[0])
            follow |= {"address": word, "data": word}
        return follow | ({"step": 0} if {"address", "data"} & set(changes) else {})

    def bytes_to_look(self) -> int:
        """What `run` needs beside the memory: the distances, and the rows that it audits at once."""
        active = self.locations * theory.activation_probability(self.address_bits, self.radius)
        words = sum(map(size_of, self.writes))
        return int(40 * self.locations + (30 * min(2 * active, diagnosis.ROWS_AT_ONCE) + 2 * words) * self.address_bits)

    def recipe(self) -> Recipe:
        """The memory as it stands at the step in view."""
        fields = {name: getattr(self, name) for name in Recipe.model_fields}
        fields["writes"] = self.writes[: self.step or None]
        return Recipe.model_construct(**fields)

    def at_step(self, step: int) -> Self:
        """Look at one write, with its words in the registers. Step 0 reads from the address."""
        if not step:
            return self.changed(step=0)
        addresses, data = words_of(self.writes[step - 1], self.address_bits)
        return self.changed(step=step, address=format_bits(addresses[-1]), data=format_bits(data[-1]))

    def after(self, step: Step) -> Self:
        return self.changed(writes=(*self.writes, step)).at_step(len(self.writes) + 1)

    def after_write(self, times: int = 1) -> Self:
        return self.after(Write(address=self.address, data=self.data, times=times))

    def after_random_words(self, count: int) -> Self:
        return self.after(WriteRandom(count=count, seed=self._draw("words").seed() % 2**32))

    def after_patterns(self, patterns: PatternSet) -> Self:
        """Patterns of another width get a fresh memory, laid out for them."""
        fitting = self
        if patterns.width != self.address_bits:
            locations = max(self.locations, 2000)
            radius = theory.radius_for(
                patterns.width, max(20 / locations, theory.best_probability(locations, len(patterns.labels)))
            )
            fitting = self.changed(address_bits=patterns.width, locations=locations, radius=radius)
        return fitting.after(WritePatterns(patterns=patterns))

    def flipped(self, register: str, bit: int) -> Self:
        return self.changed(**{register: flip_bit(getattr(self, register), bit)})

    def randomised(self, register: str) -> Self:
        return self.changed(**{register: format_bits(self._draw(register).words(1, self.address_bits)[0])})

    def made_noisy(self, register: str) -> Self:
        flips = max(1, round(self.noise * self.address_bits)) if self.noise else 0
        return self.changed(
            **{register: format_bits(self._draw(register).flip(parse_bits(getattr(self, register)), flips))}
        )

    def _draw(self, purpose: str) -> Stream:
        """Chance that depends on the registers and the writes, so each press differs, yet a replay is the same."""
        return Stream(self.seed, purpose, self.address, self.data, len(self.writes))


def random_memory(address_bits: int, locations: int, radius: int, words: int) -> Settings:
    """A uniform memory that holds some random words, ready to read the last one."""
    empty = Settings().changed(address_bits=address_bits, locations=locations, radius=radius, addresses="uniform")
    return empty.changed(writes=()).after_random_words(words).at_step(0)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    address: Bits
    data: Bits
    rows: Array  # the rows on show; the next three go with them
    addresses: Bits
    distances: Array
    counters: Array
    activated: int  # in the whole memory
    sums: Array
    empty: bool
    findings: tuple[Finding, ...]
    explanation: Explanation | None


def run(settings: Settings, progress: Progress = quiet, built: BuiltMemory | None = None) -> Result:
    """Pass ``built`` to reuse ``build(settings.recipe())``."""
    built = built or build(settings.recipe(), progress)
    memory = built.memory
    address, data = (
        (built.addresses[-1], built.data[-1]) if settings.step else map(parse_bits, (settings.address, settings.data))
    )
    trace = memory.trace(address)
    votes = diagnosis.audit(built, trace.rows, settings.bit or 0, progress)
    story = of_write(built, trace) if settings.step else of_read(settings, built, address, trace, votes)
    findings = (*story, *of_counters(votes))
    rows = _rows_on_show(trace.distances, NUMBERED_ROWS if settings.address_bits <= NUMBERED_BITS else SHADED_ROWS)
    columns = {"bit": np.arange(len(data)), "address": address, "data": data, "sum": trace.sums, "tie": trace.ties}
    return Result(
        settings,
        " ".join(finding.text for finding in findings),
        tidy([columns | {"output": np.nan if trace.empty else threshold(trace.sums)}]),
        *(address, data, rows, memory.addresses_at(rows), trace.distances[rows], memory.counters_at(rows)),
        *(
            len(trace.rows),
            trace.sums,
            trace.empty,
            findings,
            explain(settings, settings.bit, settings.row, built, trace.rows, votes),
        ),
    )


def _rows_on_show(distances: Array, most: int) -> Array:
    """Every row in order, if they fit. Otherwise the nearest first, which puts the activated rows first."""
    if len(distances) <= most:
        return np.arange(len(distances))
    near = np.flatnonzero(distances <= np.searchsorted(np.bincount(distances).cumsum(), most))
    return near[np.argsort(distances[near], kind="stable")[:most]]
