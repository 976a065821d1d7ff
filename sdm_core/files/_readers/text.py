"""Text whose cells are separated by tabs, semicolons, commas, bars or spaces."""

import csv
import re
from collections.abc import Iterator

from sdm_core.errors import InputError
from sdm_core.files._progress import report, reporting
from sdm_core.files._tables import cells
from sdm_core.files._tables.table import SPARE_COLUMNS, Table, collect, limits_for
from sdm_core.files.choices import AmbiguousFileError, Reading
from sdm_core.files.limits import Limits

_NOT_TEXT = "This kind of file cannot be read. Save it as CSV, XLSX, NPY, PNG or plain text."
_ADVICE = "Give its encoding, such as encoding='cp1251', or save it as UTF-8."
_ASSIGNMENT = re.compile(r"\b(\w++) *= *(?:(?:np\.)?array\()?(\[[\s\d\[\],;.+\-]*\])\)?;?")
_INVISIBLE = {"\ufeff": "", "\u200b": "", "\xa0": " "}


def decode(data: bytes, encoding: str | None) -> tuple[str, tuple[str, ...]]:
    """The text in a file, and a note if its encoding had to be assumed."""
    notes: tuple[str, ...] = ()
    if encoding:
        try:
            text = data.decode(encoding)
        except LookupError:
            raise InputError(f"There is no text encoding called {encoding!r:.40}.") from None
        except UnicodeError:
            raise AmbiguousFileError(f"The file is not in {encoding}.", "encoding", _ADVICE) from None
    else:
        from charset_normalizer import from_bytes

        readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100.0)
        shortest = min(readings, key=lambda reading: len(str(reading)), default=None)  # in cp1252, "Ω" is two letters
        if shortest is None and b"\0" in data:
            raise InputError(_NOT_TEXT)
        if shortest is None:
            raise AmbiguousFileError("The file is neither Unicode nor Windows-1252.", "encoding", _ADVICE)
        text = str(shortest)
        if shortest.encoding == "cp1252" and not text.isascii():
            notes = (
                "The file is not Unicode, so it was read as Windows-1252. If labels look wrong, give its encoding.",
            )
    if "\0" in text:
        raise InputError(_NOT_TEXT)
    for mark, plain in _INVISIBLE.items():
        text = text.replace(mark, plain)
    if "```" in text:  # it was copied with its Markdown fence
        text = re.sub(r"(?m)^```\w*", "", text)
    return text, notes


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line, without its ending."""
    return enumerate((line.rstrip("\r\n") for line in _lines(text)), 1)


def read_table(text: str, notes: tuple[str, ...], reading: Reading) -> Table:
    """Split the lines into cells."""
    text = _without_brackets(_without_assignments(text))
    delimiter = _delimiter([line for line in text[:200_000].splitlines() if line.strip()][:50])
    limits = limits_for(reading)
    return collect(_rows(text, delimiter, limits), delimiter, limits, notes)


def _without_assignments(text: str) -> str:
    """Lists copied from a program, such as ``A = [1, -1]``. One stands for itself, and several are named patterns."""
    if not re.match(r"\s*+\w++ *=", text) or _ASSIGNMENT.sub("", text).strip():
        return text
    assigned = _ASSIGNMENT.findall(text)
    if len(assigned) == 1:
        return assigned[0][1].replace(";", "]\n[")
    return "\n".join(",".join([name, *re.findall(r"[^\s,;\[\]]+", values)]) for name, values in reporting(assigned))


def _without_brackets(text: str) -> str:
    """A printed Python list or NumPy array as plain rows. Any other text stays as it is."""
    if call := re.fullmatch(r"\s*+(?:np\.)?(?:array|tensor)\((\[.*\])[^\[\]]*\)\s*", text, re.DOTALL):
        text = call[1]
    if not re.fullmatch(r"\s*+\[(?:[\s\d\[\],.+\-'\"]|True|False)*+", text):
        return text
    if "..." in text:
        raise InputError("The array was printed with ... in place of some values. Save it as NPY instead.")
    if re.match(r"\s*+\[\s*+\[\s*+\[", text):
        raise InputError("The array has three dimensions. Save it as NPY, or print each pattern as one row.")
    if text.rstrip().endswith("]") and not re.search(r"['\"]|\d\d\s*[\r\n]", text):
        text = re.sub(r"(?<![\s\]])(?<!\],)[ \r]*+\n\s*+", " ", text)  # a long row wraps
    return re.sub(r"\][ ,]*+\[|(?<=\d\d)['\"][, ]+\n?", "\n", text).translate(str.maketrans("[]'\"", "    "))


def _delimiter(sample: list[str]) -> str:
    """The mark that splits the most lines. A comma comes last among equals, since it may be a decimal comma."""

    def score(mark: str) -> tuple[int, bool]:
        rows = [next(csv.reader([line.strip()[:2000]], delimiter=mark, skipinitialspace=True)) for line in sample]
        has_values = any(cells.kind(cell.strip()) >= cells.VALUE for row in rows for cell in row[:20] if len(row) > 1)
        return sum(len(row) > 1 for row in rows), has_values

    if sample and all(re.fullmatch(r"-?\d+,\d+( +-?\d+,\d+)+", line.strip()) for line in sample):
        return " "
    best = max("\t;|,", key=score)
    return best if 2 * score(best)[0] >= score(" ")[0] else " "


def _lines(text: str) -> Iterator[str]:
    for match in re.finditer(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text):
        report(match.start() / len(text))
        yield match[0]


def _rows(text: str, delimiter: str, limits: Limits) -> Iterator[tuple[int, list[str]]]:
    def checked(line: str) -> str:
        limits.check(width=len(line) // 64 - SPARE_COLUMNS)  # before it is split: no cell needs 64 characters
        return line

    reader = csv.reader(map(checked, _lines(text)), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"Line {line} has an unmatched quotation mark or too long a cell ({error}).") from None
