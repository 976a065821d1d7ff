"""Results to take away: a table for spreadsheets, and a script that gives the same numbers."""

import re

import pandas as pd

from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import view_name

# What a spreadsheet would run as a formula, or turn into another number or a date.
_MISREAD = re.compile(r"\s*[=+\-@]|[\t\r]|(?!(0|[1-9]\d{0,8})$)\s*[$€£.(]?\d")


def table_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would misread gets a leading apostrophe."""
    texts = {name: column.map(_as_text) for name, column in table.items() if column.dtype.kind == "O"}
    return table.assign(**texts).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _MISREAD.match(cell) else cell


def snippet(settings: BaseSettings) -> str:
    """A Python script that runs a view's experiment with these settings."""
    name = view_name(settings)
    arguments = "".join(f"    {field}={value!a},\n" for field, value in settings.model_dump(mode="json").items())
    return (
        "# This needs SDM Explorer's library. In a copy of the project's folder, run:  pip install .\n"
        "import sys\n\n"
        f"from sdm_core.experiments import {name}\n\n"
        f"settings = {name}.Settings(\n{arguments})\n"
        f"result = {name}.run(settings)\n"
        'if hasattr(sys.stdout, "reconfigure"):  # Windows may choose an encoding that lacks some signs\n'
        '    sys.stdout.reconfigure(encoding="utf-8")\n'
        "print(result.summary)\nprint(result.table())\n"
    )
