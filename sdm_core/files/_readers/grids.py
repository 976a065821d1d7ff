"""Patterns drawn as grids of characters, with blank lines, names, a size line or a class between them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Bits
from sdm_core.errors import InputError
from sdm_core.files._progress import reporting
from sdm_core.files._readers.grid_rows import Coding, coding_of
from sdm_core.files._tables.cells import quote, skipped_notes
from sdm_core.files.choices import AmbiguousFileError, Reading

_SAMPLE_LINES = 600
_AS_ROWS = "Give layout='grids', or layout='rows' for one pattern a line."


class Grids(NamedTuple):
    """Patterns whose grids give their shape."""

    bits: Bits  # (patterns, rows, columns)
    labels: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass
class _Block:
    """Rows of bits that follow one another, and the lines of text since the last such rows."""

    line: int = 0
    above: list[tuple[int, str]] = field(default_factory=list)
    rows: list[str] = field(default_factory=list)


def read(lines: Iterator[tuple[int, str]], notes: tuple[str, ...], reading: Reading) -> Grids | None:
    """The grids in some numbered lines, or None if each line is a pattern of its own."""
    if reading.layout == "rows":
        return None
    sample = list(islice(lines, _SAMPLE_LINES))
    coding = coding_of([text for _, text in sample])
    if coding is None:
        if reading.layout == "grids":
            raise InputError(
                "No grid was found. A grid has rows of equal length, in 0 and 1 or in marks such as # and dots."
            )
        return None
    is_certain = coding.is_drawn or reading.layout == "grids"
    if not is_certain and not _may_be_grids(_blocks(sample, coding, reading)[0], coding):
        return None
    blocks, below = _blocks(chain(sample, lines), coding, reading)
    texts = [*(line for block in blocks for line in block.above), *below]
    if not is_certain and not _are_grids(blocks, coding, reading):
        return None
    _check_for_mistyped_rows(texts, coding)
    height = _height(blocks, coding, reading)
    reading.limits.check(width=height * coding.width)
    digits = np.frombuffer("".join(row for block in blocks for row in block.rows).encode(), np.uint8)
    bits = (digits - ord("0")).reshape(-1, height, coding.width)
    reading.limits.check(rows=len(bits))
    labels = _labels(blocks, below) if len(blocks) == len(bits) else []
    skipped = sorted(set(texts) - set(labels))
    found = f"Read {count_of(len(bits), 'grid')} of {height}×{coding.width}, with {coding.meaning}."
    names = tuple(text.strip(" \t#%:") or text for _, text in labels)
    return Grids(bits, names, (*notes, found, *skipped_notes(skipped)))


def _blocks(
    lines: Iterable[tuple[int, str]], coding: Coding, reading: Reading
) -> tuple[list[_Block], list[tuple[int, str]]]:
    """The blocks, and the lines of text after the last."""
    blocks, room = [_Block()], reading.limits.unpacked_bytes
    for number, text in lines:
        if (row := coding.bits_of(text)) is not None:
            blocks[-1].line = blocks[-1].line or number
            blocks[-1].rows.append(row)
        else:
            if blocks[-1].rows:
                blocks.append(_Block())
            if text.strip(" \t,;"):
                blocks[-1].above.append((number, text.strip()))
        if (room := room - 64 - coding.width) < 0:  # a line costs that much as a Python text
            reading.limits.check(unpacked_bytes=reading.limits.unpacked_bytes + 1)
    below = [] if blocks[-1].rows else blocks.pop().above
    return blocks, below


def _may_be_grids(blocks: list[_Block], coding: Coding) -> bool:
    """Digits are a table, unless something sets them apart in blocks, and that is no header."""
    texts = [text for block in blocks for _, text in block.above]
    headers = (
        text for text in texts if re.search(r"[^\W\d]", text) and len(re.split(r"[,;|\s]+", text)) == coding.width
    )
    if coding.has_cells and any(headers):
        return False
    if len(blocks) == 1:
        return coding.width in _numbers_above(blocks[0])
    return len(texts) < 2 or len(set(texts)) > 1 or not re.search(r"\w", texts[0])


def _are_grids(blocks: list[_Block], coding: Coding, reading: Reading) -> bool:
    """Blocks of one height, shaped like pictures, are grids. Blocks of no common height are rows with gaps."""
    if reading.size:
        return reading.size[1] == coding.width and reading.size[0] > 1
    if len(blocks) == 1:
        if _numbers_above(blocks[0]) == [len(blocks[0].rows), coding.width]:
            problem = "The size line could count the rows of one grid, or the patterns."
            raise AmbiguousFileError(problem, "layout", _AS_ROWS)
        return _height_in_size_line(blocks[0], coding) is not None
    ((height, count),) = Counter(len(block.rows) for block in blocks).most_common(1)
    if height == 1:
        return count == len(blocks) and all(block.above for block in blocks)
    if count < 2 or 2 * count <= len(blocks):
        if min(len(block.rows) for block in blocks) < 4 or 4 * height < coding.width:
            return False
    elif height >= 3 and 4 * height >= coding.width and count == len(blocks):
        return True
    _check_for_mistyped_rows([line for block in blocks for line in block.above], coding)
    odd = next((block for block in blocks if len(block.rows) != height), None)
    uneven = f", but the one at line {odd.line} has {len(odd.rows)}" if odd else ""
    problem = f"The lines come in blocks of {height}{uneven}. Each block could be one pattern, or each line."
    raise AmbiguousFileError(problem, "layout", _AS_ROWS)


def _check_for_mistyped_rows(texts: list[tuple[int, str]], coding: Coding) -> None:
    for number, text in reporting(texts):
        if coding.resembles_a_row(text):
            raise InputError(
                f"Line {number} is {quote(text)}, but a row of these grids has {coding.width} of {coding.marks}."
            )


def _height(blocks: list[_Block], coding: Coding, reading: Reading) -> int:
    """The rows of one grid: as the size or a size line says, or else those of a block."""
    stated = reading.size[0] if reading.size else _height_in_size_line(blocks[0], coding) if len(blocks) == 1 else None
    height = stated or Counter(len(block.rows) for block in blocks).most_common(1)[0][0]
    for block in blocks:
        if len(block.rows) % height if stated else len(block.rows) != height:
            raise InputError(
                f"The grid at line {block.line} has {count_of(len(block.rows), 'row')}, but {height} are needed."
            )
    if len(blocks) == 1 and not stated and height >= 2.5 * coding.width:
        problem = f"These {height} rows of {coding.width} could be one grid, or several with nothing between them."
        raise AmbiguousFileError(problem, "size", f"Give the size of one, as size=(rows, {coding.width}).")
    return height


def _numbers_above(block: _Block) -> list[int]:
    """Those of a size line, such as ``7 5 10`` or ``7x5``."""
    lines = (text for _, text in block.above if re.fullmatch(r"\d{1,6}([\s,x×]+\d{1,6}){1,2}", text))
    return [int(number) for number in re.findall(r"\d+", next(lines, ""))]


def _height_in_size_line(block: _Block, coding: Coding) -> int | None:
    """A size line has the rows, the columns and perhaps the count, in any order. It is believed if it adds up."""
    numbers = _numbers_above(block)
    if coding.width not in numbers:
        return None
    numbers.remove(coding.width)
    if len(numbers) == 1:  # a count of lines and their length would look the same
        return numbers[0] if 1 < numbers[0] < len(block.rows) and len(block.rows) % numbers[0] == 0 else None
    if numbers[0] * numbers[1] != len(block.rows):
        return None
    if numbers[0] == numbers[1]:
        return numbers[0]
    problem = f"The size line could mean {numbers[1]} grids of {numbers[0]} rows, or {numbers[0]} of {numbers[1]}."
    raise AmbiguousFileError(
        problem, "size", f"Give size=({numbers[0]}, {coding.width}) or ({numbers[1]}, {coding.width})."
    )


def _labels(blocks: list[_Block], below: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """One line between grids names the next; or, if a number follows the last, it is the class of the one before."""
    between = [[line for line in block.above if re.search(r"\w", line[1])] for block in reporting(blocks)]
    if any(len(lines) != 1 for lines in between[1:]):
        return []
    inner = [lines[0] for lines in between[1:]]
    is_class = bool(below) and all(text.isdigit() for _, text in [*inner, below[0]])
    if below and (is_class or not between[0]):
        return [*inner, below[0]]
    if between[0] and (inner or not _numbers_above(blocks[0])):
        return [between[0][-1], *inner]
    return []
