"""A lesson and its tasks, and their form as plain lists, dictionaries, numbers and texts."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cache, cached_property
from typing import Any, Self

from pydantic import Field, StrictBool, StrictStr

from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer.catalogue import VIEWS, view_name
from sdm_core.explorer.comparisons import NO_COMPARISONS, Comparisons
from sdm_core.files._progress import report
from sdm_core.model import Model, plain_errors

FORMAT, VERSION = "sdm-lesson", 1
MOST_TASKS = 50
LONGEST_TITLE, LONGEST_TEXT = 100, 2000  # characters


class TaskError(InputError):
    """A fault in one task of a lesson."""

    def __init__(self, index: int, fault: str) -> None:
        super().__init__(f"Task {index + 1}: {fault}")
        self.index, self.fault = index, fault


class _TaskFields(Model):
    """What a stored task may say, besides its pins and its sweep."""

    title: StrictStr = Field(default="", max_length=LONGEST_TITLE)
    predict: StrictStr = Field(default="", max_length=LONGEST_TEXT)
    do: StrictStr = Field(default="", max_length=LONGEST_TEXT)
    answer: StrictStr = Field(default="", max_length=LONGEST_TEXT)
    homework: StrictBool = False
    view: StrictStr
    settings: dict[str, Any] = Field(default_factory=dict)


class _LessonFields(Model):
    title: StrictStr = Field(default="", max_length=LONGEST_TITLE)


@dataclass(frozen=True)
class Task:
    """A view to start from, with a question to predict, something to do, and perhaps an answer."""

    title: str
    start: BaseSettings
    predict: str = ""  # with a question here, the picture is hidden until the student has had a go at it
    do: str = ""
    written_answer: str = ""
    homework: bool = False  # its answer is shown only after the student's explanation
    comparisons: Comparisons = NO_COMPARISONS

    @property
    def view(self) -> str:
        return view_name(self.start)

    @property
    def has_answer(self) -> bool:
        return bool(self.written_answer)

    def answer(self) -> str:
        return self.written_answer

    def as_json(self, with_answer: bool = True) -> dict[str, Any]:
        """Every setting is spelt out, so that a task does not depend on any release's defaults."""
        words = {"title": self.title, "predict": self.predict, "do": self.do}
        if with_answer:
            words["answer"] = self.answer()
        view = {"homework": self.homework, "view": self.view, "settings": self.start.model_dump(mode="json")}
        return words | view | self.comparisons.as_json(self.start)

    @staticmethod
    def from_json(stored: object) -> "Task":
        """From what `as_json` gave, or from less: settings that are left out get their defaults."""
        if not isinstance(stored, dict):
            raise InputError("It should have a view, and texts such as a title.")
        _check_names(stored, [*_TaskFields.model_fields, "pins", "sweep"], "a part of a task")
        with plain_errors():
            fields = _TaskFields(**{name: value for name, value in stored.items() if name not in ("pins", "sweep")})
            if fields.view not in VIEWS:
                raise InputError(f"view: there is no view called {fields.view[:40]!r}.{_guess(fields.view, VIEWS)}")
            kind = VIEWS[fields.view].settings
            _check_names(fields.settings, kind.model_fields, f"a setting of the view {fields.view!r}")
            start = kind.model_validate(kind.migrated(fields.settings))
        comparisons = Comparisons.from_json(stored, start)
        return Task(fields.title, start, fields.predict, fields.do, fields.answer, fields.homework, comparisons)


def _check_names(given: Iterable[str], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"{name[:40]}: is not {what}.{_guess(name, known)}")


def _guess(name: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(name[:40].lower(), list(known), 1))


@dataclass(frozen=True, kw_only=True)
class ComputedTask(Task):
    """A built-in task. Its answer's numbers come from running it, so they cannot drift from what the app shows.

    Its title says what it teaches, and so is shown only with the answer.
    """

    changes: dict[str, Any] = field(compare=False)  # what doing the task changes
    explain: Callable[[Any, Any], str]  # from the results before and after
    minutes: int = 0  # in class

    @property
    def end(self) -> BaseSettings:
        return self.start.changed(**self.changes)

    @property
    def has_answer(self) -> bool:
        return True

    def answer(self) -> str:
        return _computed_answer(self)


@cache
def _computed_answer(task: ComputedTask) -> str:
    return task.explain(run(task.start), run(task.end))


def run(settings: BaseSettings) -> Any:
    """The result of whichever view these settings are for."""
    return VIEWS[view_name(settings)].run(settings)


@dataclass(frozen=True)
class Lesson:
    """Tasks, in order."""

    title: str = ""
    tasks: tuple[Task, ...] = ()
    built_in: str = ""  # the name of a lesson that comes with the app

    @property
    def name(self) -> str:
        return self.title.strip() or "Untitled lesson"

    @cached_property
    def key(self) -> str:
        """What a student's answers are filed under. The copies with and without answers have the same."""
        if self.built_in:
            return self.built_in
        return hashlib.blake2b(json.dumps(self.without_answers().as_json).encode(), digest_size=8).hexdigest()

    @cached_property
    def as_json(self) -> dict[str, Any]:
        tasks = [task.as_json(with_answer=task.has_answer) for task in self.tasks]
        return {"format": FORMAT, "version": VERSION, "title": self.title, "task": tasks}

    def without_answers(self) -> Self:
        """The students' copy."""
        tasks = (Task.from_json(task.as_json(with_answer=False)) if task.has_answer else task for task in self.tasks)
        return replace(self, tasks=tuple(tasks), built_in="")

    @classmethod
    def from_json(cls, stored: object) -> Self:
        """From what `as_json` gave. Anything else is refused, by its task if the fault is in one."""
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            raise InputError(f'It is not a lesson: one begins with format = "{FORMAT}".')
        if stored.get("version") != VERSION:
            raise InputError(f"version: it is {stored.get('version')!r:.20}, and this release reads {VERSION}.")
        with plain_errors():
            fields = _LessonFields(**{name: stored[name] for name in stored.keys() - {"format", "version", "task"}})
        if not isinstance(listed := stored.get("task", []), list):
            raise InputError("task: each one should begin with [[task]], in double brackets.")
        if len(listed) > MOST_TASKS:
            raise InputError(f"A lesson takes at most {MOST_TASKS} tasks, and this has {len(listed):,}.")
        tasks = []
        for index, task in enumerate(listed):
            report()
            try:
                tasks.append(Task.from_json(task))
            except InputError as fault:
                raise TaskError(index, str(fault)) from None
        return cls(fields.title, tuple(tasks))

    def with_task(self, index: int, task: Task | None) -> Self:
        """With a task replaced; added, if the index is past the last; or, with None, removed. The result is checked."""
        if index >= MOST_TASKS:
            raise InputError(f"A lesson takes at most {MOST_TASKS} tasks.")
        new = [Task.from_json(task.as_json())] if task else []
        return replace(self, tasks=(*self.tasks[:index], *new, *self.tasks[index + 1 :]))

    def with_task_moved(self, index: int, to: int) -> Self:
        """With one task at another place."""
        tasks = list(self.tasks)
        tasks.insert(to, tasks.pop(index))
        return replace(self, tasks=tuple(tasks))
