"""What an experiment returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sdm_core.bits import Array
from sdm_core.experiments._shared.measures import Headline
from sdm_core.experiments._shared.settings import BaseSettings

S = TypeVar("S", bound=BaseSettings)
Block: TypeAlias = Mapping[str, ArrayLike]  # some rows of a table, column by column

Records: TypeAlias = np.recarray[Any, Any]  # a whole table: ``records.error`` is a column, and ``records[0]`` a row


@dataclass(frozen=True)
class BaseResult(Generic[S]):
    """What a run found. It cannot be changed, so it can be shared.

    Attributes
    ----------
    settings : Settings
        What was run.
    summary : str
        The finding, in a few sentences.
    records : numpy.recarray
        The numbers of `table`, which figures are drawn from: building a DataFrame takes as long as many a run.
    headline : mapping of str to Measure
        The numbers that those sentences are built from, each with its label and unit.
    """

    settings: S
    summary: str
    records: Records = field(repr=False)
    headline: Headline = field(default_factory=dict, repr=False, kw_only=True)

    def __init_subclass__(cls, **keywords: Any) -> None:
        """Keep the short repr, in place of which `dataclass` would write one that lists every array."""
        super().__init_subclass__(**keywords)
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    def __post_init__(self) -> None:
        for array in self._arrays():
            array.flags.writeable = False

    @property
    def measures(self) -> dict[str, float]:
        """The headline numbers, by name. One that this run does not have is NaN."""
        return {name: measure.value for name, measure in self.headline.items()}

    def table(self) -> pd.DataFrame:
        """The numbers, one observation a row. Each experiment's ``Result`` lists its columns."""
        return pd.DataFrame(self.records)

    @property
    def nbytes(self) -> int:
        """About how much room the result takes in a cache."""
        return sum(array.nbytes for array in self._arrays())

    def __repr__(self) -> str:
        return f"<{type(self).__module__.rpartition('.')[2]}.{type(self).__name__}: {self.summary}>"

    def _repr_html_(self) -> str:
        from sdm_core import _notebook

        return _notebook.result_html(self)

    def _ipython_display_(self) -> None:
        from sdm_core import _notebook

        _notebook.show_result(self)

    def _arrays(self) -> list[Array]:
        return [value for value in vars(self).values() if isinstance(value, np.ndarray)]


def tidy(blocks: Iterable[Block]) -> Records:
    """Stack blocks of rows into one table. Within a block, a single value stands for a whole column.

    Examples
    --------
    >>> tidy([{"rule": "a", "error": [0, 1]}, {"rule": "b", "error": [2]}]).tolist()
    [('a', 0), ('a', 1), ('b', 2)]
    """
    filled = [_with_equal_columns(block) for block in blocks]
    columns = {name: np.concatenate([block[name] for block in filled]) for name in filled[0]}
    return np.rec.fromarrays(list(columns.values()), [(name, column.dtype) for name, column in columns.items()])


def _with_equal_columns(block: Block) -> dict[str, Array]:
    columns = {name: np.atleast_1d(column) for name, column in block.items()}
    (rows,) = {len(column) for column in columns.values()} - {1} or {1}
    return {name: column if len(column) == rows else column.repeat(rows) for name, column in columns.items()}
