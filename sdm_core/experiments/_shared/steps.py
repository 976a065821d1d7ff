"""The steps of a recipe."""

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


def size_of(step: Step) -> int:
    """How many writes a step makes."""
    if isinstance(step, WritePatterns):
        return len(step.patterns.labels)
    return step.times if isinstance(step, Write) else step.count


def words_of(step: Step, width: int) -> tuple[Bits, Bits]:
    """A step's distinct addresses and their data."""
    if isinstance(step, Write):
        return parse_bits(step.address)[None], parse_bits(step.data)[None]
    words = (
        step.patterns.bits if isinstance(step, WritePatterns) else Stream(step.seed, "words").words(step.count, width)
    )
    return words, words
