"""The steps of a recipe: one word, many random words, or imported patterns."""

from typing import Annotated, Literal

from pydantic import Field

from sdm_core._engine.streams import Stream
from sdm_core.bits import Bits, parse_bits
from sdm_core.experiments._shared.fields import Word
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.model import Model

MAX_WORDS = 200_000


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
    """Imported patterns, each at its own address."""

    kind: Literal["patterns"] = "patterns"
    patterns: PatternSet


Step = Annotated[Write | WriteRandom | WritePatterns, Field(discriminator="kind")]


def word_count(step: Step) -> int:
    """How many words a step has, not counting repeats."""
    if isinstance(step, Write):
        return 1
    if isinstance(step, WriteRandom):
        return step.count
    return len(step.patterns.labels)


def times_of(step: Step) -> int:
    """How many times a step writes each of its words."""
    return step.times if isinstance(step, Write) else 1


def size_of(step: Step) -> int:
    """How many writes a step makes."""
    return word_count(step) * times_of(step)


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
        words = step.patterns.bits
        return words, words
    words = Stream(step.seed, "words").words(step.count, width)
    return words, words
