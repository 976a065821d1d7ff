"""The steps of a recipe: one word, many random words, or imported patterns."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from sdm_core._engine.streams import Stream
from sdm_core.bits import Array, Bits, parse_bits
from sdm_core.experiments._shared.fields import Word
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.model import Model

MAX_WORDS = 200_000
_MOST_BY_FREQUENCY = 20_000  # about the most writes that one set of frequencies turns into
_COMMONEST = 100  # the most writes of the commonest pattern, if the frequencies have to be scaled


class Write(Model):
    """One word, written one or more times."""

    kind: Literal["word"] = "word"
    address: Word
    data: Word
    times: int = Field(default=1, ge=1, le=MAX_WORDS)


class WriteRandom(Model):
    """Random words, each at its own address."""

    kind: Literal["random"] = "random"
    count: int = Field(ge=1, le=MAX_WORDS)
    seed: int = Field(ge=0, lt=2**32)


class WritePatterns(Model):
    """Imported patterns, each at its own address: once or, with ``by_frequency``, as often as its weight says."""

    kind: Literal["patterns"] = "patterns"
    patterns: PatternSet
    by_frequency: bool = False

    def repeats(self) -> Array:
        """How often each pattern is written. Counts stand as they are; shares and very large counts are scaled."""
        weights = np.array(self.patterns.weights)
        if not self.by_frequency or len(weights) == 0:
            return np.ones(len(self.patterns.labels), int)
        if (weights % 1 == 0).all() and weights.sum() <= _MOST_BY_FREQUENCY:
            return weights.astype(int)
        shares = weights / weights.max()
        scaled = np.round(shares * min(_COMMONEST, _MOST_BY_FREQUENCY / shares.sum())).astype(int)
        counts = np.where(weights > 0, np.maximum(scaled, 1), 0)
        return counts // np.gcd.reduce(counts)

    def labels(self) -> list[str]:
        """The labels of the patterns that are written at all."""
        return [label for label, times in zip(self.patterns.labels, self.repeats(), strict=True) if times > 0]


Step = Annotated[Write | WriteRandom | WritePatterns, Field(discriminator="kind")]


def times_of(step: Step) -> Array:
    """How many times a step writes each of its words, shaped (words,)."""
    if isinstance(step, Write):
        return np.array([step.times])
    if isinstance(step, WriteRandom):
        return np.ones(step.count, int)
    repeats = step.repeats()
    return repeats[repeats > 0]


def word_count(step: Step) -> int:
    """How many words a step has, not counting repeats."""
    return len(times_of(step))


def size_of(step: Step) -> int:
    """How many writes a step makes."""
    return int(times_of(step).sum())


def has_width(step: Step, width: int) -> bool:
    """Whether a step's words have this many bits. Random words are drawn to fit."""
    if isinstance(step, Write):
        return len(step.address) == width and len(step.data) == width
    if isinstance(step, WritePatterns):
        return step.patterns.width == width
    return True


def words_of(step: Step, width: int) -> tuple[Bits, Bits]:
    """A step's addresses and their data, each shaped (words, width), without repeats."""
    if isinstance(step, Write):
        return parse_bits(step.address)[None], parse_bits(step.data)[None]
    if isinstance(step, WritePatterns):
        words = step.patterns.bits[step.repeats() > 0]
        return words, words
    words = Stream(step.seed, "words").words(step.count, width)
    return words, words
