"""Results to take away: a table for spreadsheets, and a script that gives the same numbers."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

from sdm_core.experiments._shared.results import BaseResult
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.experiments._shared.sweeping import as_cell
from sdm_core.explorer.catalogue import view_name
from sdm_core.explorer.comparisons import NO_COMPARISONS, Comparisons, Pin

# What a spreadsheet would run as a formula, or turn into another number or a date.
_MISREAD = re.compile(r"\s*[=+\-@]|[\t\r]|(?!(0|[1-9]\d{0,8})$)\s*[$€£.(]?\d")


def table_csv(table: pd.DataFrame) -> bytes:
    """Text that a spreadsheet would misread gets a leading apostrophe."""
    texts = {name: column.map(_as_text) for name, column in table.items() if column.dtype.kind == "O"}
    return table.assign(**texts).to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _MISREAD.match(cell) else cell


def with_pins(live: BaseResult[Any], pinned: Mapping[Pin, pd.DataFrame]) -> pd.DataFrame:
    """The live result's table, followed by each pin's.

    With pins, the first column has ``now`` or a pin's letter, and the next ones the settings that tell them apart.
    """
    if not pinned:
        return live.table()
    fields = type(live.settings).model_fields
    differing = [
        name
        for name, value in live.settings
        if fields[name].title and any(getattr(pin.settings, name) != value for pin in pinned)
    ]
    tables = []
    runs = [("now", live.settings, live.table()), *((pin.letter, pin.settings, table) for pin, table in pinned.items())]
    for letter, settings, table in runs:
        about = {"pin": letter} | {f"setting_{name}": as_cell(getattr(settings, name)) for name in differing}
        tables.append(table.assign(**about)[[*about, *table]])
    return pd.concat(tables, ignore_index=True)


def snippet(settings: BaseSettings, comparisons: Comparisons = NO_COMPARISONS) -> str:
    """A Python script that runs a view's experiment with these settings, and then its pins and its sweep."""
    name = view_name(settings)
    script = (
        "# This needs SDM Explorer's library. In a copy of the project's folder, run:  pip install .\n"
        "import sys\n\n"
        f"from sdm_core.experiments import {name}{', sweep' if comparisons.sweep else ''}\n\n"
        f"settings = {name}.Settings(\n{_arguments(settings.model_dump(mode='json'))})\n"
        f"result = {name}.run(settings)\n"
        'if hasattr(sys.stdout, "reconfigure"):  # Windows may choose an encoding that lacks some signs\n'
        '    sys.stdout.reconfigure(encoding="utf-8")\n'
        "print(result.summary)\nprint(result.table())\n"
    )
    for letter, differences in comparisons.as_json(settings).get("pins", {}).items():
        pin = f"pin_{letter.lower()}"
        script += (
            f"\n{pin} = {name}.run({name}.Settings(**dict(settings) | dict(\n{_arguments(differences)})))\n"
            f'print("Pin {letter}:", {pin}.summary)\n'
        )
    if comparisons.sweep:
        axes = to_jsonable_python(comparisons.sweep.axes(settings))
        script += f"\nswept = sweep(\n    settings,\n{_arguments(axes)})\nprint(swept)\n"
    return script


def _arguments(values: Mapping[str, object]) -> str:
    lines = (f"{name}={value!a}" if name.isidentifier() else f"**{ {name: value}!a}" for name, value in values.items())
    return "".join(f"    {line},\n" for line in lines)
