"""Saved work: the settings of every view, with its pins and its sweep, and lessons and answers, as one JSON file."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pydantic_core import to_json

from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import VIEWS, view_name
from sdm_core.explorer.comparisons import Comparisons
from sdm_core.explorer.lessons.course import NO_COURSE, Course
from sdm_core.files._progress import report
from sdm_core.model import plain_errors

FORMAT, VERSION = "sdm-work", 1
MAX_BYTES = 50_000_000
MAX_PAGE_BYTES = 32_000_000  # only a memory's writes can come near it


class SavedWork(NamedTuple):
    views: dict[str, BaseSettings]
    shown: str  # the view that was open
    comparisons: dict[str, Comparisons]  # by view
    course: Course


def dumps(
    views: Iterable[BaseSettings],
    shown: str,
    comparisons: Mapping[str, Comparisons] | None = None,
    course: Course = NO_COURSE,
) -> str:
    """The file for these settings, which opens on the view ``shown``."""
    by_name = {view_name(settings): settings for settings in views}
    lines = ",\n".join(f' "{view}": {settings.model_dump_json()}' for view, settings in by_name.items())
    compared = to_json({view: each.as_json(by_name[view]) for view, each in (comparisons or {}).items()}).decode()
    opening = f'"format": "{FORMAT}", "version": {VERSION}, "shown": "{shown}"'
    closing = f'"comparisons": {compared},\n"course": {to_json(course.as_json).decode()}'
    return f'{{{opening}, "views": {{\n{lines}\n}},\n{closing}}}\n'


def bytes_to_load(data: bytes) -> int:
    """The most room that `loads` takes: some copies of the text, and an object for each item in it."""
    return 10 * len(data) + 150 * sum(data.count(mark) for mark in (b"[", b"{", b",", b":"))


def loads(data: bytes | str) -> SavedWork:
    """Read a file that `dumps` wrote, and refuse any other."""
    if len(data) > MAX_BYTES:
        raise InputError(f"The file is larger than the limit for saved work, {MAX_BYTES:,} bytes.")
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError):
        if 'format = "sdm-lesson"' in str(data[:300]):
            raise InputError("It is a lesson. Open it under “Lesson”, with “Other lessons…”.") from None
        raise InputError("The file is empty, cut short, or not saved work.") from None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError("The file is not work that SDM Explorer saved.")
    if saved.get("version") != VERSION:
        raise InputError(f"The file has format version {saved.get('version')!r:.20}, and this release reads {VERSION}.")
    if not isinstance(saved.get("views"), dict) or saved.get("shown") not in list(VIEWS):
        raise InputError("The file is damaged: its list of views is missing or wrong.")
    views = {name: settings_of(name, fields) for name, fields in saved["views"].items()}
    if not isinstance(compared := saved.get("comparisons", {}), dict) or not compared.keys() <= views.keys():
        raise InputError("The file is damaged: it has pins or a sweep for a view that it does not list.")
    comparisons = {}
    for view, stored in compared.items():
        report()
        with plain_errors(f"In the view {view!r}: "):
            comparisons[view] = Comparisons.from_json(stored, views[view])
    course = Course.from_json(saved["course"]) if "course" in saved else NO_COURSE
    return SavedWork(views, saved["shown"], comparisons, course)


def settings_of(view: str, fields: object) -> BaseSettings:
    """A view's settings from their JSON form."""
    if view not in VIEWS:
        raise InputError(f"There is no view called {view[:40]!r}.")
    report()
    with plain_errors(f"In the view {view!r}: "):
        kind = VIEWS[view].settings
        return kind.model_validate(kind.migrated(fields) if isinstance(fields, dict) else fields)
