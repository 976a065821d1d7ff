"""Import people's ratings of arguments such as "cows and chimps have it, so horses do"."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sdm_core.errors import InputError
from sdm_core.files import cells
from sdm_core.files.headers import footer
from sdm_core.files.limits import LIBRARY_LIMITS, Limits, Source, read_bytes
from sdm_core.files.tables import Table, read_table

MAX_ARGUMENTS = 2000
TEMPLATE = """premise1,premise2,premise3,conclusion,strength
cow,rhino,,horse,
chimp,gorilla,,horse,
dolphin,seal,,horse,
horse,cow,rhino,all mammals,
horse,mouse,seal,all mammals,
chimp,gorilla,squirrel,all mammals,
"""

_HEADINGS = {"premise": "premise", "conclusion": "conclusion", "strength": "strength|rating|score"}
_OTHER_NAMES = {"mice": "mouse", "chimpanzee": "chimp", "rhinoceros": "rhino"}
_ALL = ("all", "all mammals", "mammals", "mammal", "all mammal")


def load_ratings(
    source: Source, animals: Sequence[str], limits: Limits = LIBRARY_LIMITS
) -> list[tuple[tuple[str, ...], str, float]]:
    """Read (premises, conclusion, strength) from CSV or XLSX. A conclusion about all mammals is ``"all"``."""
    table = read_table(read_bytes(source, limits), replace(limits, rows=min(limits.rows, MAX_ARGUMENTS)))
    start, (premises, (conclusion,), (strength,)) = _find_header(table)
    keep = (table.codes != table.codes[start]).any(axis=1) & (np.arange(len(table.lines)) > start)
    keep &= ~footer(table, np.count_nonzero(table.codes, axis=1) == 1)
    named = [column for column, text in enumerate(table.row(start)) if text]
    table = replace(table, codes=table.codes[keep], lines=table.lines[keep])
    if len(table.lines) > MAX_ARGUMENTS:
        raise InputError(f"The file is too large: the limit is {MAX_ARGUMENTS:,} rows.")
    if not any(table.column(strength)):
        raise InputError("No strengths are filled in. Give each argument a number in the strength column.")
    arguments = []
    for index, value in enumerate(table.amounts(strength, "the strength").tolist()):
        row, line = table.row(index), table.lines[index]
        if strength == named[-1] and table.delimiter == "," and "".join(row[strength + 1 :]).isdigit():
            raise InputError(f"Line {line} has more cells than the header. Write the strength with a decimal point.")
        listed = re.split(r"\band\b|[\s,;|+&/\[\]()'\"]+", " ".join(row[column] for column in premises).lower())
        given = tuple(_animal(name, animals, line) for name in listed if name not in ("", "-", "na"))
        if not given:
            raise InputError(f"Line {line} has no premise.")
        target = " ".join(row[conclusion].lower().replace("_", " ").split())
        arguments.append((given, "all" if target in _ALL else _animal(target, animals, line), value))
    return arguments


def _find_header(table: Table) -> tuple[int, list[list[int]]]:
    for index in range(len(table.lines)):
        row = [text.lower() for text in table.row(index)]
        found = [[c for c, text in enumerate(row) if re.search(names, text)] for names in _HEADINGS.values()]
        found[0] = [c for c in found[0] if re.match(r"premises?[\W_]*(\d+|[a-z])?$", row[c])]
        if all(found) and found[1] != found[2]:
            for heading, columns in list(zip(_HEADINGS, found, strict=True))[1:]:
                if len(columns) > 1:
                    raise InputError(f"Line {table.lines[index]} names {len(columns)} {heading} columns. Keep one.")
            return index, found
    raise InputError("No header was found. It needs premise1, premise2, ... (or premises), conclusion and strength.")


def _animal(name: str, animals: Sequence[str], line: int) -> str:
    for form in (name, name.removesuffix("s"), name.removesuffix("es")):
        if (animal := _OTHER_NAMES.get(form, form)) in animals:
            return animal
    raise InputError(f"Line {line}: an animal is {cells.quote(name)}, but must be one of {', '.join(animals)}.")
