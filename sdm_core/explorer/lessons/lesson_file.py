"""A lesson as a TOML file that can be edited by hand, and as a link."""

import json
import re
import tomllib
from typing import Any
from urllib.parse import urlencode

import tomli_w

from sdm_core._wording import format_bytes
from sdm_core.errors import InputError
from sdm_core.explorer import links
from sdm_core.explorer.lessons.lesson import Lesson, TaskError
from sdm_core.files._readers.text import decode

MAX_BYTES = 5_000_000
_BYTES_PER_BYTE = 150  # of a file that is all short headings
_NOTHING = {"nothing": True}  # TOML has no null, and a pin may have to say that it lacks what its view has
_HEADING = "# A lesson for SDM Explorer. Edit it in any text editor. A setting that is left out gets its default.\n"
_TASK_BEGINS = re.compile(r"\s*\[\[\s*task\s*\]\]")
# The room that tomllib takes grows with the square of the parts in a key.
_ENDLESS_KEY = re.compile(r"""(?m)^[ \t\[]*+(?:(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){50}""")
_NAMED = re.compile(r"(?:In pin (?P<pin>\w): |(?P<sweep>In the sweep: |sweep: ))?(?:(?P<path>[^\s:]+): )?")


def dumps(lesson: Lesson) -> str:
    """The file's text."""
    tasks = []
    for task in lesson.as_json["task"]:
        task = task | {part: _without_nulls(task[part]) for part in ("settings", "sweep") if part in task}
        if "pins" in task:
            task["pins"] = {letter: _swapped(pin, None, _NOTHING) for letter, pin in task["pins"].items()}
        tasks.append(task)
    return _HEADING + tomli_w.dumps(lesson.as_json | {"task": tasks}, multiline_strings=True)


def check_size(lesson: Lesson) -> None:
    """Refuse a lesson whose file could not be opened again."""
    if (size := len(dumps(lesson).encode())) > MAX_BYTES:
        raise InputError(
            f"The lesson would take {format_bytes(size)}, and one takes at most {format_bytes(MAX_BYTES)}."
        )


def bytes_to_load(data: bytes) -> int:
    """The most room that `loads` takes."""
    return _BYTES_PER_BYTE * len(data)


def loads(data: bytes) -> Lesson:
    """Read a lesson that has at least one task. A fault is named with its task and its line."""
    if len(data) > MAX_BYTES:
        raise InputError(f"It is larger than the limit for a lesson, {format_bytes(MAX_BYTES)}.")
    if b'"sdm-work"' in data[:100]:
        raise InputError("It is saved work, and not a lesson. Open it under “Share and save”.")
    if b"sdm-lesson" not in data.replace(b"\0", b""):  # in UTF-16, every other byte is 0
        raise InputError('It is not a lesson: one begins with format = "sdm-lesson".')
    text = re.sub(r"\r\n?", "\n", decode(data, None)[0])
    lines = text.split("\n")
    if endless := _ENDLESS_KEY.search(text):
        line = text.count("\n", 0, endless.start()) + 1
        raise InputError(f"Line {line} begins with a name of over 50 parts.")
    try:
        stored = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(_about_syntax(str(error), lines)) from None
    except (RecursionError, ValueError):
        raise InputError("It has brackets nested too deeply, or a number that is far too long.") from None
    for task in stored["task"] if isinstance(stored.get("task"), list) else ():
        if isinstance(task, dict) and isinstance(pins := task.get("pins"), dict):
            task["pins"] = {letter: _swapped(pin, _NOTHING, None) for letter, pin in pins.items()}
    try:
        return _with_tasks(Lesson.from_json(stored))
    except TaskError as error:
        raise InputError(f"Task {error.index + 1}{_at_line(error.fault, lines, error.index)}: {error.fault}") from None
    except InputError as error:
        place = _at_line(str(error), lines, None)
        raise InputError(f"At the top{place}: {error}" if place else str(error)) from None


def query(lesson: Lesson) -> str | None:
    """What follows the ``?`` in a link that holds the whole lesson, or None if it is too large for one."""
    packed = links.pack(json.dumps(lesson.as_json, separators=(",", ":"), ensure_ascii=False))
    encoded = urlencode({"v": links.VERSION, "lesson.z": packed, "end": 1})
    return encoded if packed and len(encoded) <= links.MAX_LENGTH else None


def from_packed(packed: str) -> Lesson:
    """The lesson in a link's parameter ``lesson.z``."""
    if len(packed) > links.MAX_LENGTH:
        raise InputError(f"The link is longer than the limit of {links.MAX_LENGTH:,} characters.")
    return _with_tasks(Lesson.from_json(links.from_json(links.unpack("lesson", packed))))


def _with_tasks(lesson: Lesson) -> Lesson:
    if not lesson.tasks:
        raise InputError("It has no task. Each one begins with [[task]].")
    return lesson


def _without_nulls(fields: dict[str, Any]) -> dict[str, Any]:
    """Whatever may be None is so by default."""
    return {name: value for name, value in fields.items() if value is not None}


def _swapped(fields: object, old: object, new: object) -> object:
    if not isinstance(fields, dict):
        return fields
    return {name: new if value == old else value for name, value in fields.items()}


def _task_starts(lines: list[str]) -> list[int]:
    return [index for index, line in enumerate(lines) if _TASK_BEGINS.match(line)]


def _about_syntax(message: str, lines: list[str]) -> str:
    fault, _, place = message.rpartition(" (at ")
    number = int(found[1]) if (found := re.match(r"line (\d+)", place)) else len(lines)
    task = sum(start < number for start in _task_starts(lines))
    fault, advice = fault.replace("Illegal character '\\n'", "The line ends within a text"), ""
    if re.search(r"=\s*[“”„‘’]|[”’]\s*$", lines[number - 1]):
        advice = ' Put a text between straight quotation marks ("), and not curly ones.'
    elif re.search(r"(?i)=\s*(true|false|yes|no)\s*$", lines[number - 1]):
        advice = " Write true or false, in small letters."
    elif "\\" in lines[number - 1]:
        advice = " Within a text, write a backslash twice."
    elif "=" in lines[number - 1]:
        advice = ' A text stands between " and ", or between """ and """ if it has several lines or quotation marks.'
    return f"{f'Task {task}' if task else 'At the top'}, line {number}: {fault[:200]}.{advice}"


def _at_line(fault: str, lines: list[str], task: int | None) -> str:
    """``, line 12``: where the setting that a fault begins with is written; or else, where its task begins."""
    starts = [*_task_starts(lines), len(lines)]
    if task is not None and task >= len(starts) - 1:  # the tasks are written in some other way
        return ""
    line, end = (0, starts[0]) if task is None else starts[task : task + 2]
    named = _NAMED.match(fault)
    assert named
    steps = [named["pin"], named["sweep"] and "sweep", *(named["path"] or "").split(".")]
    was_found = False
    for name in filter(None, steps):  # each is looked for from the one before
        written = re.compile(rf"""\s*(\[+[\w.]*\b{re.escape(name)}\b|["']?{re.escape(name)}["']?\s*=)""")
        if (found := next((index for index in range(line, end) if written.match(lines[index])), None)) is not None:
            line, was_found = found, True
    return f", line {line + 1}" if was_found or task is not None else ""
