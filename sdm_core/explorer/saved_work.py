"""Saved work: the settings of every view, as one JSON file."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import VIEWS, view_name
from sdm_core.model import plain_errors

FORMAT, VERSION = "sdm-work", 1
MAX_BYTES = 50_000_000
MAX_PAGE_BYTES = 32_000_000  # only a memory's writes can come near it; the other pages hold under 18 MB together


class SavedWork(NamedTuple):
    views: dict[str, BaseSettings]
    shown: str  # the view that was open


def dumps(views: Iterable[BaseSettings], shown: str) -> str:
    """The file for these settings, which opens on the view ``shown``."""
    lines = ",\n".join(f' "{view_name(settings)}": {settings.model_dump_json()}' for settings in views)
    return f'{{"format": "{FORMAT}", "version": {VERSION}, "shown": "{shown}", "views": {{\n{lines}\n}}}}\n'


def loads(data: bytes | str) -> SavedWork:
    """Read a file that `dumps` wrote, and refuse any other."""
    if len(data) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit for saved work, {MAX_BYTES:,} bytes.")
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError("The file is empty, cut short, or not saved work.") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError("The file is not work that SDM Explorer saved.")
    if saved.get("version") != VERSION:
        raise InputError(f"The file has format version {saved.get('version')!r:.20}, and this release reads {VERSION}.")
    if not isinstance(saved.get("views"), dict) or saved.get("shown") not in list(VIEWS):
        raise InputError("The file is damaged: its list of views is missing or wrong.")
    return SavedWork({name: settings_of(name, fields) for name, fields in saved["views"].items()}, saved["shown"])


def settings_of(view: str, fields: object) -> BaseSettings:
    """A view's settings from their JSON form."""
    if view not in VIEWS:
        raise InputError(f"There is no view called {view[:40]!r}.")
    with plain_errors(f"In the view {view!r}: "):
        kind = VIEWS[view].settings
        return kind.model_validate(kind.migrated(fields) if isinstance(fields, dict) else fields)
