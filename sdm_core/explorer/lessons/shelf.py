"""The lessons that a server offers: the built-in ones, and those in the folder that its host has named."""

import os
from functools import lru_cache
from pathlib import Path

from sdm_core.errors import InputError
from sdm_core.explorer.lessons import first, lesson_file, second
from sdm_core.explorer.lessons.lesson import Lesson

FOLDER_VARIABLE = "SDM_LESSONS"
BUILT_IN = {lesson.built_in: lesson for lesson in (first.LESSON, second.LESSON)}
_MOST_FILES = 100


def host_folder() -> Path | None:
    """The folder of the host's lessons, if one was named."""
    if not (named := os.environ.get(FOLDER_VARIABLE)):
        return None
    if not (folder := Path(named).expanduser()).is_dir():
        raise InputError("The folder of lessons that the host named does not exist.")
    return folder


def offered() -> dict[str, Lesson | str]:
    """By the name that a link uses: each lesson, or what is wrong with its file. The host's come first."""
    folder = host_folder()
    files = sorted(path for path in folder.iterdir() if _is_lesson(path))[:_MOST_FILES] if folder else []
    hosted = {path.stem: _read(path, path.stat().st_mtime_ns) for path in files}
    return hosted | {name: lesson for name, lesson in BUILT_IN.items() if name not in hosted}


def named(name: str) -> Lesson:
    """One of those on offer. The name is only looked up, and never used as a path."""
    lesson = offered().get(name)
    if not isinstance(lesson, Lesson):
        raise InputError(lesson or f"This server has no lesson called {name[:40]!r}.")
    return lesson


def _is_lesson(path: Path) -> bool:
    return path.suffix.lower() == ".toml" and not path.name.startswith(".") and path.is_file()


@lru_cache(maxsize=_MOST_FILES)
def _read(path: Path, modified: int) -> Lesson | str:
    """A file is read again once it has been ``modified``."""
    try:
        with path.open("rb") as file:
            return lesson_file.loads(file.read(lesson_file.MAX_BYTES + 1))
    except InputError as fault:
        return f"{path.name} has a fault. {fault}"
    except OSError as error:
        return f"{path.name} cannot be read: {error.strerror}."
