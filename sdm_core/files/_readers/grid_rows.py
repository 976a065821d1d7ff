"""How one row of a grid is spelt: in digits, or drawn with marks."""

import re
from collections import Counter
from dataclasses import dataclass

from sdm_core.errors import InputError
from sdm_core.files._progress import report

_INK, _PAPER = "#*Xx@+█■", ".-_0oO·□░"
_LONGEST_ROW = 2000  # characters
_JOINED = re.compile("[01]+")
_VALUES = {"0": "0", "1": "1", "+1": "1", "-1": "-", "−1": "-"}


@dataclass(frozen=True)
class Coding:
    """The marks for 1 and 0, and how many of them make a row."""

    width: int
    one: str
    zero: str  # "0" or "-1" for digits; a space if the paper is left blank
    has_cells: bool = False  # whether its digits are set apart, as in a table

    @property
    def is_drawn(self) -> bool:
        """Whether the rows could not be those of a table."""
        return self.one != "1" or self.zero == " "

    @property
    def marks(self) -> str:
        """The two marks, for a message."""
        return f"{self.one!r} and {self.zero!r}"

    @property
    def meaning(self) -> str:
        """Which mark is 1, for a note."""
        return f"{self.one!r} as 1 and {self.zero!r} as 0"

    def bits_of(self, line: str) -> str | None:
        """A row as 0s and 1s, or None if the line is no row."""
        if not self.is_drawn:
            row = _digits(line)
            is_row = row is not None and len(row) == self.width and ("0" if self.zero == "-1" else "-") not in row
            return row.replace("-", "0") if row and is_row else None
        if self.zero == " ":  # editors drop spaces at the end of a line, so only here is a short row filled up
            is_blank_row = len(line) == self.width and not line.strip()
            row = line.rstrip().ljust(self.width) if line.strip() or is_blank_row else ""
        else:
            row = _unspaced(line)
        if len(row) != self.width or not set(row) <= {self.one, self.zero}:
            return None
        return row.translate({ord(self.one): "1", ord(self.zero): "0"})

    def resembles_a_row(self, text: str) -> bool:
        """Whether a line that is no row is more likely a faulty one than a name."""
        marks = _unspaced(text) if self.is_drawn else re.sub(r"[+\-−\s,;|]|\.0*", "", text)
        fitting = sum(mark in (self.one, self.zero) or (not self.is_drawn and mark in "0Ol") for mark in marks)
        is_rule = len(set(marks)) == 1 and self.one not in marks and len(marks) != self.width  # such as -----
        is_class = not self.is_drawn and text.isdigit() and len(text) < min(3, self.width)
        return (
            abs(len(marks) - self.width) <= max(1, self.width // 4)
            and 2 * fitting > len(marks) > 1
            and not (is_rule or is_class)
        )


def coding_of(lines: list[str]) -> Coding | None:
    """The coding in which most of the lines are rows, if there is one."""
    filled = [line for line in lines if line.strip(" \t,;")]
    if not filled or len(max(filled, key=len)) > _LONGEST_ROW:
        return None
    for coding in _drawn(filled), _ones_on_blank_paper(filled), _in_digits(filled):
        if coding and coding.width > 1:
            rows = sum(coding.bits_of(line) is not None for line in filled)
            if 2 * rows >= len(filled) and rows > 1:
                return coding
    return None


def _drawn(lines: list[str]) -> Coding | None:
    rows = [line for line in lines if set(_unspaced(line)) <= set(_INK + _PAPER)]
    marks = Counter("".join(line for line in rows if len(line.strip()) > 1))
    one = max(_INK, key=marks.__getitem__)
    if not marks[one]:
        return None
    zero = max(_PAPER, key=lambda mark: sum(mark in line and one in line for line in rows))
    if any(zero in line and one in line for line in rows):
        if all(len(line.split()) > 1 and len(line.split()[0]) > 1 for line in rows if one in line):
            raise InputError("The grids seem to stand side by side. Put them one below the other.")
        return Coding(_usual([len(_unspaced(line)) for line in rows if set(_unspaced(line)) <= {one, zero}]), one, zero)
    return Coding(max((len(line.rstrip()) for line in rows if set(line) <= {one, " "}), default=0), one, " ")


def _ones_on_blank_paper(lines: list[str]) -> Coding | None:
    """Rows of ones and spaces are a drawing, and no table, if they differ in their number of ones."""
    rows = [line for line in lines if set(line) <= {"1", " "}]
    if len({line.count("1") for line in rows}) < 2 or any(_digits(line) and "0" in line.strip()[1:] for line in lines):
        return None
    is_table = any("-" in line or "−" in line for line in lines) or not any(" " in line for line in rows)
    is_table = is_table or all(re.fullmatch(r"1( 1)* *", line) for line in rows)
    return None if is_table else Coding(max(len(line.rstrip()) for line in rows), "1", " ")


def _in_digits(lines: list[str]) -> Coding | None:
    rows = [row for line in lines if (row := _digits(line)) and len(row) > 1]
    if not rows:
        return None
    has_cells = 2 * sum(bool(_JOINED.fullmatch(line.strip())) for line in lines) < len(rows)
    return Coding(_usual([len(row) for row in rows]), "1", "-1" if "-" in "".join(rows) else "0", has_cells)


def _digits(line: str) -> str | None:
    """``0110`` or ``0 1 1 0`` as it is, and ``-1 1`` as ``-1``, with a dash for each minus one."""
    report()
    if _JOINED.fullmatch(line := line.strip()):
        return line
    values = [_VALUES.get(re.sub(r"\.0*$", "", value)) for value in re.split(r"[\s,;|]+", line.strip(",;| "))]
    return None if None in values else "".join(filter(None, values))


def _unspaced(line: str) -> str:
    return "".join(line.split())


def _usual(widths: list[int]) -> int:
    return Counter(widths).most_common(1)[0][0] if widths else 0
