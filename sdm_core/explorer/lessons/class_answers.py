"""A class's reports as one table. Only the data in a report is read, and none of its HTML."""

import base64
import io
import json
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
from pydantic import ValidationError

from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import format_bytes
from sdm_core.errors import InputError
from sdm_core.explorer.lessons.hand_in import FORMAT, MARK, VERSION, Reported

MOST_REPORTS = 1000
MAX_REPORT_BYTES = 50_000_000
MAX_TOTAL_BYTES = 1_000_000_000  # of all the reports, unpacked
MAX_DATA_BYTES = 4_000_000  # in one report; fifty tasks with the longest answers, in any script, take less
MAX_ALL_DATA_BYTES = 50_000_000
_DATA = re.compile(rf'id="{MARK}" value="([\w=-]*)"'.encode())
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError, ValueError)


@dataclass(frozen=True)
class ClassAnswers:
    """What was read.

    Attributes
    ----------
    lesson : str
        The title that most reports have.
    students : int
    table : DataFrame
        A row for each student and task.
    problems : list of str
        Each names a file that was left out, and says why.
    """

    lesson: str
    students: int
    table: pd.DataFrame
    problems: list[str]

    @property
    def nbytes(self) -> int:
        return int(self.table.memory_usage(deep=True).sum())


def read_reports(files: Sequence[tuple[str, bytes]], server: str, progress: Progress = quiet) -> ClassAnswers:
    """Read reports, and ZIP archives of them, each given with its name. Links in the table lead to ``server``."""
    problems: list[str] = []
    reports: list[tuple[str, Reported]] = []
    room = MAX_ALL_DATA_BYTES
    for name, data in _unpacked(files, problems, progress):
        try:
            text = _data_in(data)
            reports.append((name, _reported(text)))
            room -= len(text)
        except InputError as fault:
            problems.append(f"{name}: {fault}")
        if room < 0:
            raise InputError(f"The answers take over {format_bytes(MAX_ALL_DATA_BYTES)}. Read fewer reports at a time.")
    titles = Counter(lesson for lesson, _ in {(report.lesson, report.id): None for _, report in reports})
    lesson = max(titles, key=titles.__getitem__, default="")
    problems += [
        f"{name}: it is for another lesson, “{each.lesson}”." for name, each in reports if each.lesson != lesson
    ]
    kept = _one_for_each_student([(name, report) for name, report in reports if report.lesson == lesson], problems)
    return ClassAnswers(lesson, len(kept), _table(kept, server), problems)


def _unpacked(
    files: Sequence[tuple[str, bytes]], problems: list[str], progress: Progress
) -> Iterator[tuple[str, bytes]]:
    """Each file, or each member of an archive. Sizes are checked before anything is unpacked."""
    archives: dict[int, zipfile.ZipFile] = {}
    listed: list[tuple[int, zipfile.ZipInfo | None]] = []
    for index, (name, data) in enumerate(files):
        if not name.lower().endswith(".zip"):
            listed.append((index, None))
            continue
        try:
            archives[index] = zipfile.ZipFile(io.BytesIO(data))
            listed += [(index, member) for member in archives[index].infolist() if _is_handed_in(member)]
        except _ZIP_FAULTS:
            problems.append(f"{name}: the archive is damaged.")
    sizes = [member.file_size if member else len(files[index][1]) for index, member in listed]
    if len(listed) > MOST_REPORTS or sum(size for size in sizes if size <= MAX_REPORT_BYTES) > MAX_TOTAL_BYTES:
        raise InputError(
            f"At most {MOST_REPORTS:,} reports, of {format_bytes(MAX_TOTAL_BYTES)} in all, are read at once."
        )
    for place, ((index, member), size) in enumerate(zip(listed, sizes, strict=True)):
        progress(place / len(listed))
        name = (member.filename if member else files[index][0])[-200:]
        if size > MAX_REPORT_BYTES:
            problems.append(f"{name}: it is larger than a report can be, {format_bytes(MAX_REPORT_BYTES)}.")
            continue
        try:
            data = _member(archives[index], member) if member else files[index][1]
        except _ZIP_FAULTS:
            problems.append(f"{name}: it cannot be unpacked. It is damaged, needs a password, or is packed unusually.")
            continue
        yield name, data


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    """No more is unpacked than the archive says there is. Only these two methods can be held to that."""
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise NotImplementedError
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _is_handed_in(member: zipfile.ZipInfo) -> bool:
    """Folders, and what an operating system hides in them, are not."""
    parts = PurePosixPath(member.filename).parts
    return not member.is_dir() and not any(part.startswith((".", "__MACOSX")) for part in parts)


def _data_in(file: bytes) -> bytes:
    if file.startswith((b"\xff\xfe", b"\xfe\xff")):  # an editor saved it as UTF-16; what is looked for is ASCII
        file = file.replace(b"\0", b"")
    found, unpacker = _DATA.search(file), zlib.decompressobj()
    if not found:
        is_report = FORMAT.encode() in file[:2000]
        raise InputError("it is cut short or damaged." if is_report else "it is not a report from “Hand in”.")
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(found[1]), MAX_DATA_BYTES)
    except (zlib.error, ValueError):
        data = b""
    if not unpacker.eof:
        raise InputError("its answers are damaged.")
    return data


def _reported(data: bytes) -> Reported:
    try:
        stored = json.loads(data)
    except (ValueError, RecursionError):
        stored = None
    if isinstance(stored, dict) and stored.get("version") != VERSION:
        raise InputError(f"it has format version {stored.get('version')!r:.20}, and this release reads {VERSION}.")
    try:
        return Reported.model_validate(stored)
    except ValidationError:
        raise InputError("its answers are damaged.") from None


def _one_for_each_student(reports: list[tuple[str, Reported]], problems: list[str]) -> list[tuple[str, Reported]]:
    """Of two reports with one name and from one sheet, the later. Either alone may belong to two students."""
    kept: dict[tuple[str, str], tuple[str, Reported]] = {}
    for name, report in sorted(reports, key=lambda each: -each[1].time):
        first_name, first = kept.setdefault((report.student.casefold(), report.id), (name, report))
        if first is not report:
            relation = "a duplicate" if first == report else "an earlier version"
            problems.append(f"{name}: it is {relation} of {first_name}.")
    return [kept[student] for student in sorted(kept)]


def _table(reports: list[tuple[str, Reported]], server: str) -> pd.DataFrame:
    rows, names = [], Counter[str]()
    for file, report in reports:
        names[report.student.casefold()] += 1
        namesakes = names[report.student.casefold()]
        for number, task in enumerate(report.tasks, 1):
            rows.append(
                {
                    "student": report.student + (f" ({namesakes})" if namesakes > 1 else ""),
                    "task": number,
                    "title": task.title,
                    "prediction": task.words.prediction,
                    "explanation": task.words.explanation,
                    "after_seeing_the_answer": task.words.after_answer,
                    "changed": task.changed,
                    "result": task.result,
                    "time_utc": np.datetime64(task.words.time or "NaT", "s"),
                    "link": f"{server}/{task.link}" if task.link else "",
                    "file": file,
                }
            )
    return pd.DataFrame(rows)
