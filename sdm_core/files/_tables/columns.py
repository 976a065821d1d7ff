"""What can be said of a table's columns, for the rules that give them roles."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sdm_core._wording import listing
from sdm_core.bits import Array
from sdm_core.files._progress import reporting
from sdm_core.files._tables import cells
from sdm_core.files._tables.cells import quote
from sdm_core.files._tables.table import Table

_MOST_LISTED = 9


class Columns:
    """The rows of data under their header, which is all blank if there is none. Columns go by position."""

    def __init__(self, header: list[str], table: Table) -> None:
        self.header, self.table, self.has_header = header, table, any(header)
        uses = Counter(header)
        self.names = [  # each a name of its own
            f"column {place}" if not text else text if uses[text] == 1 else f"{text} (column {place})"
            for place, text in enumerate(header, 1)
        ]
        self.keys = [" ".join(re.sub(r"\(.*\)|[^\w#]|_", " ", text).lower().split()) for text in reporting(header)]
        kinds = table.kinds[table.codes]
        self._counts = np.array([(kinds == kind).sum(axis=0, dtype=np.int32) for kind in cells.KINDS])
        self.used = [column for column, text in enumerate(header) if text or self.is_filled(column)]

    def texts(self, column: int) -> list[str]:
        """Its cells."""
        return self.table.column(column)

    def stem(self, column: int) -> str:
        """Its heading without digits, which the columns of a series such as pixel0, pixel1 have in common."""
        return re.sub(r"\d+", "", self.header[column])

    def count(self, columns: int | Sequence[int], *kinds: int) -> int:
        """How many cells are of these kinds."""
        if isinstance(columns, int):
            return sum(self._counts.item(kind, columns) for kind in kinds)
        return int(self._counts[np.ix_(kinds, columns)].sum())

    def is_filled(self, column: int) -> bool:
        """Whether it has anything in it."""
        return self._counts[cells.EMPTY, column] < len(self.table.lines)

    def is_text(self, column: int) -> bool:
        """Whether it is mostly text, or empty."""
        return self.count(column, cells.TEXT) > self.count(column, *cells.VALUES) or not self.is_filled(column)

    def is_yes_or_no(self, column: int) -> bool:
        """Whether it has only answers such as y and n, and enough of them not to be the letters Y and N."""
        texts = self.texts(column)
        return len(texts) > 2 and {text.lower() for text in texts} <= {*cells.ANSWERS, "?"}

    def has_bracketed_bit(self, column: int) -> bool:
        """Whether its first cell is the end of a list of bits, such as ``A = [1`` or ``-1]``."""
        return bool(
            re.fullmatch(r".*[\[({] *[+-]?[01]|[+-]?[01] *[\])}].*", self.table.texts[self.table.codes[0, column]])
        )

    def is_bit_strings(self, column: int) -> bool:
        """Whether it mostly has several bits to a cell."""
        return 2 * self.count(column, cells.EITHER, cells.WORD) > self.count(column, *cells.VALUES)

    def has_levels(self, column: int) -> bool:
        """Whether it has any number that is no single bit."""
        return self.count(column, *cells.LEVELS) > 0

    def are_grey(self, columns: Sequence[int]) -> bool:
        """Whether other numbers outnumber the ones, and so are no mere slips."""
        return self.count(columns, *cells.LEVELS) > self.count(columns, cells.ONE, cells.MINUS_ONE)

    def are_groups_of_one_word(self, columns: list[int], strings: list[int]) -> bool:
        """Whether a line such as ``0110 1001`` was split at its spaces."""
        has_words = strings == columns or self.count(strings, cells.WORD) > 0
        has_numbers = self.count(columns[columns.index(strings[0]) :], cells.NUMBER) > 0
        return self.table.delimiter == " " and not self.has_header and has_words and not has_numbers

    def could_be_classes(self, column: int) -> bool:
        """Whether it has whole numbers below 100, and not only zeros."""
        numbers = [cells.number(text) for text in reporting(set(self.texts(column)))]
        return all(0 <= number < 100 and number % 1 == 0 for number in numbers) and any(numbers)

    def ones(self, columns: Sequence[int]) -> Array:
        """(rows, columns): whether each cell is 1."""
        return self.table.kinds[self.table.codes[:, columns]] == cells.ONE

    def are_one_hot(self, columns: Sequence[int]) -> bool:
        """Whether there are several, all of bits, and each row has a 1 in exactly one."""
        if len(columns) < 2 or self.count(columns, cells.ZERO, cells.ONE, cells.MINUS_ONE) < len(columns) * len(
            self.table.lines
        ):
            return False
        return bool((self.ones(columns).sum(axis=1) == 1).all())

    def listed(self, columns: Sequence[int]) -> str:
        """A few of their names, for a message."""
        return listing((quote(self.names[column]) for column in columns), _MOST_LISTED)

    def example(self, column: int) -> str:
        """Its first cell that is no bit, for a message."""
        is_bit = np.isin(self.table.kinds[self.table.codes[:, column]], (cells.ZERO, cells.ONE, cells.MINUS_ONE))
        row = int(is_bit.argmin())
        return f"on line {self.table.lines[row]}, {quote(self.names[column])} is {quote(self.table.row(row)[column])}"
