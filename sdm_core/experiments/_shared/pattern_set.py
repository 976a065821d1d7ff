"""A visitor's own patterns, in a form that fits into settings, and so into links and saved work."""

import base64
import math
import re
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from sdm_core.bits import Array, Bits, Words, as_batch
from sdm_core.errors import InputError
from sdm_core.model import Model

MAX_PATTERNS, MAX_WIDTH, MAX_TOTAL_BITS, MAX_LABEL = 2000, 4096, 2_000_000, 60
_NUMBERED = re.compile("#[0-9]+")


def most_patterns(width: int) -> int:
    return min(MAX_PATTERNS, MAX_TOTAL_BITS // width)


class PatternSet(Model):
    rows: int = Field(ge=1)
    columns: int = Field(ge=1)
    packed: str = Field(description="Each pattern in whole bytes, first bit highest, all in URL-safe Base64.")
    labels: tuple[Annotated[str, Field(max_length=MAX_LABEL)], ...] = Field(min_length=1)
    weights: tuple[Annotated[float, Field(ge=0, le=1e15)], ...] = ()

    @classmethod
    def of(
        cls,
        patterns: Words,
        labels: Sequence[str] = (),
        shape: tuple[int, int] | None = None,
        weights: Array | None = None,
    ) -> Self:
        """Without labels, patterns are numbered. Without a shape, they are laid out as squarely as they divide."""
        bits, _ = as_batch(patterns, name="pattern")
        width = bits.shape[1]
        rows = shape[0] if shape else max(n for n in range(1, math.isqrt(width) + 1) if width % n == 0)
        return cls(
            rows=rows,
            columns=width // rows,
            packed=base64.urlsafe_b64encode(np.packbits(bits, axis=1).tobytes()).decode(),
            labels=tuple(label[:MAX_LABEL] for label in labels) or tuple(f"#{n + 1}" for n in range(len(bits))),
            weights=() if weights is None else tuple(weights),
        )

    @model_validator(mode="after")
    def _whole(self) -> Self:
        count = len(self.labels)
        if not 2 <= self.width <= MAX_WIDTH:
            raise InputError(f"Patterns must have 2 to {MAX_WIDTH:,} bits, not {self.width:,}.")
        if count > most_patterns(self.width):
            raise InputError(f"At most {most_patterns(self.width):,} patterns of {self.width:,} bits can be kept.")
        try:
            data = base64.urlsafe_b64decode(self.packed)
        except ValueError:
            raise InputError("The patterns are not in Base64.") from None
        if len(data) != count * -(-self.width // 8):
            raise InputError("The patterns do not match their labels and shape.")
        if self.weights and (len(self.weights) != count or not any(self.weights)):
            raise InputError("Weights must be one for each pattern, and not all zero.")
        return self

    def shares_a_pattern_with(self, other: "PatternSet") -> bool:
        return self is other or not {*map(bytes, self.bits)}.isdisjoint(map(bytes, other.bits))

    def loss_in(self, kept: "PatternSet | None") -> str:
        """A sentence if none of these patterns is among those that are kept."""
        return "" if kept and self.shares_a_pattern_with(kept) else "Your own patterns have gone."

    def followed_by(self, other: "PatternSet") -> Self:
        """Both sets. Patterns that have only a number go on counting."""
        last = max((int(label[1:]) for label in self.labels if _NUMBERED.fullmatch(label)), default=0)
        later = (f"#{last + int(label[1:])}" if _NUMBERED.fullmatch(label) else label for label in other.labels)
        return self.of(np.vstack([self.bits, other.bits]), (*self.labels, *later), self.shape)

    @property
    def width(self) -> int:
        return self.rows * self.columns

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def bits(self) -> Bits:
        packed = np.frombuffer(base64.urlsafe_b64decode(self.packed), np.uint8).reshape(len(self.labels), -1)
        return np.unpackbits(packed, axis=1, count=self.width)
