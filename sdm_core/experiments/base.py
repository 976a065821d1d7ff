"""What every experiment shares: settings, results, progress and sweeps."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from sdm_core.bits import Array
from sdm_core.model import Model
from sdm_core.progress import Progress, nth_of, quiet

S = TypeVar("S", bound="Settings")
T = TypeVar("T")


class Settings(Model):
    """Everything that decides an experiment's result."""

    viewing: ClassVar[frozenset[str]] = frozenset()  # fields that only choose what to look at; undo skips them

    def ceilings(self) -> dict[str, int]:
        """Upper bounds that depend on other fields."""
        return {}

    def unavailable(self) -> set[str]:
        """Choices that make no sense just now, and that the controls leave out."""
        return set()

    def bytes_needed(self) -> int:
        """About how much memory a run takes, beyond a few megabytes."""
        return 0

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Other fields that have to follow when these change."""
        return {}

    def lost_in(self, new: Self) -> str:
        """A sentence on what of the visitor's own making the new settings no longer have, if anything."""
        own, kept = getattr(self, "own", None), getattr(new, "own", None)
        return "Your own patterns have gone." if own and not (kept and own.shares_a_pattern_with(kept)) else ""

    def changed(self, **changes: Any) -> Self:
        """A checked copy with these changes. Fields left above their new ceilings come down to them."""
        fields = dict(self) | changes
        with suppress(TypeError, OverflowError):  # from a senseless value, which the check below then names
            fields |= self.consequences(changes) | changes
            for name, ceiling in self.model_construct(**fields).ceilings().items():
                if name not in changes and fields[name] is not None:
                    fields[name] = min(fields[name], ceiling) if ceiling >= 0 else None
        return type(self)(**fields)

    @model_validator(mode="after")
    def _under_ceilings(self) -> Self:
        for name, ceiling in self.ceilings().items():
            if (value := getattr(self, name)) is not None and value > ceiling:
                if name in self.model_fields_set:
                    raise ValueError(f"{name}: should be at most {ceiling:,} with these settings, not {value:,}.")
                vars(self)[name] = ceiling  # a default gives way
        return self


class Seeded(Settings):
    seed: int = Field(
        default=0, ge=0, lt=2**32, title="Seed", description="Another seed draws other locations and noise."
    )


@dataclass(frozen=True)
class Result(Generic[S]):
    """What a run found. It cannot be changed, so it can be shared."""

    settings: S
    summary: str
    _table: pd.DataFrame = field(repr=False)

    def __post_init__(self) -> None:
        for array in self._arrays():
            array.flags.writeable = False

    def table(self) -> pd.DataFrame:
        """The numbers, one observation a row."""
        return self._table.copy(deep=False)  # pandas copies on write

    @property
    def nbytes(self) -> int:
        return 16 * self._table.size + sum(array.nbytes for array in self._arrays())

    def _arrays(self) -> list[Array]:
        return [value for value in vars(self).values() if isinstance(value, np.ndarray)]


def tidy(blocks: Iterable[dict[str, Any]]) -> pd.DataFrame:
    """Stack blocks of columns. Within a block, a single value stands for a whole column."""
    parts = [
        dict(zip(block, np.broadcast_arrays(*np.atleast_1d(0, *block.values())[1:]), strict=True)) for block in blocks
    ]
    return pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]})


def sweep(
    work: Callable[[Any, Progress], T], tasks: Sequence[Any], progress: Progress, executor: Executor | None = None
) -> list[T]:
    """Do every task, in order or on an executor. Tasks carry their own seeds, so the results are the same."""
    if executor:
        pending = executor.map(work, tasks, [quiet] * len(tasks))
    else:
        pending = (work(task, nth_of(progress, index, len(tasks))) for index, task in enumerate(tasks))
    results = []
    for result in pending:
        results.append(result)
        progress(len(results) / len(tasks))
    return results


def spread(runs: Array) -> Array:
    """The standard deviation over the first axis, or 0 for a single run."""
    return runs.std(axis=0, ddof=min(1, len(runs) - 1))


def correlation(first: Array, second: Array) -> Array:
    """Pearson correlation along the last axis. A constant row, such as an empty read, scores 0."""
    a, b = _centred(first), _centred(second)
    scale = np.sqrt(np.einsum("...i,...i", a, a) * np.einsum("...i,...i", b, b))
    return np.einsum("...i,...i", a, b) / np.where(scale > 1e-18, scale, np.inf)


def _centred(rows: Array) -> Array:
    return rows - (np.einsum("...i->...", rows) / rows.shape[-1])[..., None]


def count_of(count: Any, noun: str) -> str:
    """``1 row``, ``1,200 rows``."""
    return f"{count:,.0f} {noun}{'' if round(count) == 1 else 's'}"


def listing(items: Iterable[Any], most: int = 6) -> str:
    """``a, b and c``, or ``a, b and 7 more``."""
    names = [str(item) for item in items]
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
