"""A visitor's own patterns, in a form that fits into settings, and so into links and saved work."""

import base64
import math
import re
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Annotated, Any, Protocol, Self, TypeAlias, runtime_checkable

import numpy as np
from pydantic import Field, model_validator

from sdm_core.bits import Array, Bits, Words, as_batch
from sdm_core.errors import InputError
from sdm_core.model import Model

MAX_PATTERNS = 2000
MAX_WIDTH = 4096
MAX_TOTAL_BITS = 2_000_000
MAX_LABEL = 60  # characters
_NUMBERED = re.compile("#(?P<number>[0-9]+)")


def most_patterns(width: int) -> int:
    """How many patterns of this width a set can hold."""
    return min(MAX_PATTERNS, MAX_TOTAL_BITS // width)


@runtime_checkable
class Imported(Protocol):
    """What `load_patterns` returns."""

    @property
    def bits(self) -> Bits: ...
    @property
    def labels(self) -> Sequence[str]: ...
    @property
    def shape(self) -> tuple[int, int] | None: ...
    @property
    def weights(self) -> Array | None: ...


class PatternSet(Model):
    """Labelled patterns of one shape. Make one with `of`, or with `as_pattern_set`.

    Attributes
    ----------
    rows, columns : int
        The shape in which a pattern is drawn.
    packed : str
        The bits, as text.
    labels : tuple of str
        One for each pattern.
    weights : tuple of float
        How common each pattern is, or empty if that is not known.

    Examples
    --------
    >>> patterns = PatternSet.of(["110011", "000111"])
    >>> patterns.shape, patterns.labels
    ((2, 3), ('#1', '#2'))
    """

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
        """Pack patterns. Without labels they are numbered, and without a shape they are as square as they divide."""
        bits, _ = as_batch(patterns, name="pattern")
        count, width = bits.shape
        rows, _ = shape or squarest_shape(width)
        names = tuple(label[:MAX_LABEL] for label in labels)
        if not names:
            names = tuple(f"#{number}" for number in range(1, count + 1))
        return cls(
            rows=rows,
            columns=width // rows,
            packed=base64.urlsafe_b64encode(np.packbits(bits, axis=1).tobytes()).decode(),
            labels=names,
            weights=() if weights is None else tuple(weights),
        )

    @model_validator(mode="before")
    @classmethod
    def _from_any_patterns(cls, given: Any) -> Any:
        return given if isinstance(given, Mapping) else dict(as_pattern_set(given))

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        count = len(self.labels)
        if not 2 <= self.width <= MAX_WIDTH:
            raise InputError(f"Patterns must have 2 to {MAX_WIDTH:,} bits, not {self.width:,}.")
        if count > most_patterns(self.width):
            raise InputError(f"At most {most_patterns(self.width):,} patterns of {self.width:,} bits can be kept.")
        try:
            data = base64.urlsafe_b64decode(self.packed)
        except ValueError:
            raise InputError("The patterns are not in Base64.") from None
        bytes_each = math.ceil(self.width / 8)
        if len(data) != count * bytes_each:
            raise InputError("The patterns do not match their labels and shape.")
        if self.weights and (len(self.weights) != count or not any(self.weights)):
            raise InputError("Weights must be one for each pattern, and not all zero.")
        return self

    def each(self) -> list[tuple[str, bytes]]:
        """Every pattern with its label, in a form that can be compared and counted."""
        return list(zip(self.labels, map(bytes, np.packbits(self.bits, axis=1)), strict=True))

    def followed_by(self, other: "PatternSet") -> Self:
        """Both sets. Patterns that have only a number go on counting."""
        highest = max(_number_in(label) or 0 for label in self.labels)
        labels = list(self.labels)
        for label in other.labels:
            number = _number_in(label)
            labels.append(label if number is None else f"#{highest + number}")
        return self.of(np.vstack([self.bits, other.bits]), labels, self.shape)

    @property
    def width(self) -> int:
        """The bits in a pattern."""
        return self.rows * self.columns

    @property
    def shape(self) -> tuple[int, int]:
        """A pattern's rows and columns."""
        return self.rows, self.columns

    @property
    def bits(self) -> Bits:
        """The patterns, shaped (patterns, width)."""
        data = np.frombuffer(base64.urlsafe_b64decode(self.packed), np.uint8)
        return np.unpackbits(data.reshape(len(self.labels), -1), axis=1, count=self.width)


AnyPatterns: TypeAlias = PatternSet | Imported | Words


def as_pattern_set(patterns: AnyPatterns | Mapping[str, Any]) -> PatternSet:
    """Bring patterns into the form that settings hold.

    Parameters
    ----------
    patterns : array, list of str, or what `load_patterns` returns
        An array is (patterns, bits) or (pictures, rows, columns). Imported patterns keep their labels, shape and
        weights. A `PatternSet`, or the fields of one, stands as it is.

    Examples
    --------
    >>> as_pattern_set(np.ones((5, 4, 2))).shape
    (4, 2)
    """
    if isinstance(patterns, PatternSet):
        return patterns
    if isinstance(patterns, Mapping):
        return PatternSet.model_validate(patterns)
    if isinstance(patterns, Imported):
        return PatternSet.of(patterns.bits, patterns.labels, patterns.shape, patterns.weights)
    if isinstance(patterns, PathLike) or (isinstance(patterns, str) and "." in patterns):
        raise InputError("Patterns cannot be given by a file's name. Pass what load_patterns returns for it.")
    try:
        array = np.asanyarray(patterns)
    except ValueError:
        raise InputError("Every pattern needs the same shape.") from None
    if array.size == 0:
        raise InputError("Give at least one pattern, of at least 2 bits.")
    if array.ndim not in (1, 2, 3) and not isinstance(patterns, str):
        raise InputError("Patterns must be bit strings, a 2-D array of words, or a 3-D array of pictures.")
    if array.ndim == 3:
        count, rows, columns = array.shape
        return PatternSet.of(array.reshape(count, -1), shape=(rows, columns))
    return PatternSet.of(patterns)


def squarest_shape(width: int) -> tuple[int, int]:
    """The rows and columns that are nearest to a square of so many bits, and no higher than wide."""
    rows = max(rows for rows in range(1, math.isqrt(width) + 1) if width % rows == 0)
    return rows, width // rows


def _number_in(label: str) -> int | None:
    """7 for the label "#7", and None for a label that is more than a number."""
    match = _NUMBERED.fullmatch(label)
    return int(match["number"]) if match else None
