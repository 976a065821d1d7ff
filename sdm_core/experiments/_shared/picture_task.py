"""Settings for experiments that store pictures."""

import hashlib
from functools import partial
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from sdm_core._engine.progress import Progress, quiet, write_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Bits
from sdm_core.datasets import glyphs
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import Placement, locations_knob, placement_option, rule_option
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.one_rule import is_exact, mixed_order
from sdm_core.experiments._shared.own_patterns import OwnPatternSettings
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.memory import Memory
from sdm_core.model import knob, option
from sdm_core.rules import AnyRule, Exact

MOST_LOCATIONS = 100_000
TRIAL_BYTES = 2**24  # the most that a trial of advice with more locations may take, wide counters apart

_COUNTER_COPIES = 3  # at most at one time: while a damaged memory is made from a whole one
_LAYOUTS: Kept[Memory] = Kept(3_000_000)  # never written to; they stay the same while the noise or the rule moves


class PictureSettings(OwnPatternSettings):
    """Which pictures are stored, in what memory, and how noisy a cue is.

    Parameters
    ----------
    builtin : {"digits", "letters", "shapes", "none"}
        The built-in 16×16 pictures to store. By default the digits, or none beside pictures of another shape.
    own : array, list of str, or what `load_patterns` returns, optional
        More pictures, which come after the built-in ones.
    picture : int
        The one to start from, counting from 0.
    noise : float
        The share of a cue's bits that are flipped.
    placement : {"near", "uniform"}
        Whether locations lie near the pictures, or anywhere.
    locations, nearest : int
        How many hard locations there are, and how many of the nearest a cue activates.
    rule : Rule
        How a counter takes a vote.
    seed : int
        Decides the locations and the noise.
    """

    builtin: Literal["digits", "letters", "shapes", "none"] = option(
        "digits", "Built-in pictures", "Stored with your own."
    )
    own: PatternSet | None = None
    picture: int = knob(3, 0, 10_000, "Picture", "Which stored picture to start from, counting from 0.")
    noise: float = knob(0.2, 0, 0.5, "Noise (share of bits flipped)", "At 0.5 nothing is left of the picture.")
    placement: Placement = placement_option("near")
    locations: int = locations_knob(2000, MOST_LOCATIONS)
    nearest: int = knob(
        30,
        1,
        1000,
        "Activated rows",
        "So many of the nearest rows are activated, and any that tie with the last.",
        log=True,
    )
    rule: AnyRule = rule_option()

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if self.own is None and self.builtin == "none":
            raise InputError("There would be nothing to store. Draw or import a picture first.")
        if self.builtin != "none" and self.shape != glyphs.SHAPE:
            raise InputError("The built-in pictures are 16×16, and yours are not. Remove yours first.")
        return self

    @classmethod
    def defaults_for(cls, own: PatternSet | None) -> dict[str, Any]:
        """Pictures of another shape cannot be stored with the digits."""
        return {"builtin": "none" if own and own.shape != glyphs.SHAPE else "digits"}

    def ceilings(self) -> dict[str, int]:
        """The chosen picture has to exist, and so have the activated rows."""
        return {"picture": max(0, len(self.labels) - 1), "nearest": self.locations}

    def material(self) -> dict[str, Material]:
        """The visitor's own pictures."""
        return {"own": Material.several("picture", self.own.each() if self.own else ())}

    def unavailable(self) -> set[str]:
        """Choices of built-in pictures that would leave nothing to store, or would mix two shapes."""
        if self.own is None:
            return {"none"}
        if self.shape != glyphs.SHAPE:
            return {"digits", "letters", "shapes"}
        return set()

    def bytes_needed(self) -> int:
        """Room for the run, and for a trial of the advice to take more locations."""
        return self.bytes_at_own_size() + TRIAL_BYTES * max(1, self.rule.dtype.itemsize // 4)

    def bytes_at_own_size(self) -> int:
        """Room for the locations as they are drawn, their counters, and the reads of every picture."""
        needed = 8 * (self.locations + 4 * len(self.labels)) * self.width
        if is_exact(self.rule):
            return needed
        return needed + _COUNTER_COPIES * self.locations * self.width * self.rule.dtype.itemsize

    def with_exact_counters(self) -> Self:
        """The same pictures, locations and cues under `Exact`. What then differs was the rule's doing."""
        return self.changed(rule=Exact())

    @property
    def shape(self) -> tuple[int, int]:
        """A picture's rows and columns."""
        return self.own.shape if self.own else glyphs.SHAPE

    @property
    def width(self) -> int:
        """The bits in a picture."""
        rows, columns = self.shape
        return rows * columns

    @property
    def flips(self) -> int:
        """The bits that the noise flips in a picture."""
        return round(self.noise * self.width)

    @property
    def labels(self) -> tuple[str, ...]:
        """The name of each picture."""
        own_labels = self.own.labels if self.own else ()
        return glyphs.labels(self.builtin) + own_labels

    def pictures(self) -> Bits:
        """The built-in pictures and then the visitor's own, shaped (pictures, width)."""
        sets = []
        if self.builtin != "none":
            sets.append(glyphs.load(self.builtin))
        if self.own:
            sets.append(self.own.bits)
        return np.concatenate(sets)

    def noisy(self, pictures: Bits, purpose: str = "noise") -> Bits:
        """Copies of these pictures, each with the share ``noise`` of its bits flipped."""
        return Stream(self.seed, purpose).flip(pictures, self.flips)

    def memory(self, patterns: Bits) -> Memory:
        """An empty memory, laid out for these patterns."""
        if self.placement == "uniform":
            return Memory(patterns.shape[1], self.locations, nearest=self.nearest, rule=self.rule, seed=self.seed)
        contents = patterns.shape, hashlib.blake2b(np.packbits(patterns).tobytes()).digest()
        lay_out = partial(Memory.for_patterns, patterns, self.locations, nearest=self.nearest, seed=self.seed)
        return _LAYOUTS.get((contents, self.locations, self.nearest, self.seed), lay_out).blank(self.rule)

    def memory_holding(self, pictures: Bits, cues: int, progress: Progress = quiet) -> Memory:
        """A memory with each picture at its own address, to be tried with so many cues.

        The pictures are written in their order if each gets as many of the cues. If not, the order is mixed, so that
        the cues do not favour the oldest.
        """
        memory = self.memory(pictures)
        in_turn = pictures if cues % len(pictures) == 0 else pictures[mixed_order(len(pictures))]
        write_all(memory, in_turn, in_turn, progress)
        return memory

    def about_sizes(self, memory: Memory) -> str:
        """Which sizes of this memory are smaller than these settings ask for. Empty if none is."""
        sentences = []
        if memory.locations < self.locations:
            sentences.append(
                f"The memory has only {count_of(memory.locations, 'location')}, not {self.locations:,}: "
                "no more distinct ones turned up near such small pictures."
            )
        if memory.nearest is not None and memory.nearest < self.nearest:
            sentences.append(
                f"Activated rows are held to {memory.nearest:,}, not {self.nearest:,}, "
                "because there are too few locations for each picture to have more."
            )
        return " ".join(sentences)


def paragraph(*sentences: str) -> str:
    """The sentences that are not empty, one after another."""
    return " ".join(sentence for sentence in sentences if sentence)
