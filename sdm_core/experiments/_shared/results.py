"""What an experiment returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from sdm_core.bits import Array
from sdm_core.experiments._shared.settings import BaseSettings

S = TypeVar("S", bound=BaseSettings)


@dataclass(frozen=True)
class BaseResult(Generic[S]):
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
