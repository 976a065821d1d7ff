"""A visitor's part in a course: the lessons that they have opened, their answers, and the lesson that they write."""

import secrets
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from pydantic import Field
from pydantic_core import to_json

from sdm_core._wording import count_of
from sdm_core.errors import InputError
from sdm_core.experiments._shared.material import Material
from sdm_core.explorer import pieces
from sdm_core.explorer.lessons.lesson import LONGEST_TITLE, Lesson, Task
from sdm_core.explorer.lessons.shelf import BUILT_IN
from sdm_core.model import Model, plain_errors

LONGEST_ANSWER = 5000  # characters
MOST_SHEETS = 50


class Words(Model):
    """What a student wrote on one task, and in what order."""

    prediction: str = Field(default="", max_length=LONGEST_ANSWER)
    explanation: str = Field(default="", max_length=LONGEST_ANSWER)
    saw_picture: bool = False  # from then on the prediction stands
    saw_answer: bool = False
    after_answer: bool = False  # the explanation was written or changed after that
    time: int = Field(default=0, ge=0, lt=2**35)  # of the last entry, in seconds since 1970

    def __bool__(self) -> bool:
        return bool(self.prediction or self.explanation)


@dataclass(frozen=True)
class Answer:
    """A student's words, and the view as it was when they were last entered."""

    words: Words = field(default_factory=Words)
    state: Task | None = None  # only its settings, pins and sweep are used

    def changed(self, state: Task | None = None, **changes: Any) -> "Answer":
        """With other words. Given the ``state`` of the view, that is recorded too."""
        with plain_errors():
            words = Words.model_validate(dict(self.words) | changes | ({"time": int(time.time())} if state else {}))
        return Answer(words, state or self.state)


@dataclass(frozen=True)
class Sheet:
    """One lesson, as far as a student has got."""

    lesson: Lesson
    answers: Mapping[int, Answer] = field(default_factory=dict)  # by the task's index
    at: int = 0  # the open task
    id: str = field(default_factory=lambda: secrets.token_hex(8))  # tells two students of one name apart

    @property
    def task(self) -> Task:
        return self.lesson.tasks[self.at]

    @property
    def answered(self) -> int:
        return sum(bool(answer.words) for answer in self.answers.values())

    def answer_to(self, index: int) -> Answer:
        return self.answers.get(index, Answer())

    def as_json(self) -> dict[str, Any]:
        """A built-in lesson is stored by its name, so that its answers stay computed."""
        answers = [
            {"task": index, "words": answer.words.model_dump(), "state": answer.state and answer.state.as_json()}
            for index, answer in self.answers.items()
        ]
        return {"lesson": self.lesson.built_in or self.lesson.as_json, "at": self.at, "id": self.id, "answers": answers}


class _StoredAnswer(Model):
    task: int = Field(ge=0)
    words: Words
    state: dict[str, Any] | None


class _StoredSheet(Model):
    lesson: str | dict[str, Any]
    at: int = Field(ge=0)
    id: str = Field(max_length=40)
    answers: list[_StoredAnswer]

    def sheet(self) -> Sheet:
        lesson = BUILT_IN.get(self.lesson) if isinstance(self.lesson, str) else Lesson.from_json(self.lesson)
        if lesson is None or max([self.at, *(answer.task for answer in self.answers)]) >= len(lesson.tasks):
            raise InputError("There are answers to a lesson or a task that this release does not have.")
        answers = {
            each.task: Answer(each.words, Task.from_json(each.state) if each.state else None) for each in self.answers
        }
        return Sheet(lesson, answers, self.at, self.id)


class _StoredCourse(Model):
    student: str = Field(max_length=LONGEST_TITLE)
    draft: dict[str, Any]
    sheets: list[_StoredSheet] = Field(max_length=MOST_SHEETS)


@dataclass(frozen=True)
class Course:
    """It never changes: each method gives a new one."""

    sheets: tuple[Sheet, ...] = ()  # the open one last
    student: str = ""
    draft: Lesson = field(default_factory=Lesson)

    @property
    def sheet(self) -> Sheet | None:
        """That of the lesson that was opened last."""
        return self.sheets[-1] if self.sheets else None

    def sheet_for(self, lesson: Lesson) -> Sheet:
        """The visitor's sheet for a lesson, on this copy of it; or a blank one."""
        begun = (replace(sheet, lesson=lesson) for sheet in self.sheets if sheet.lesson.key == lesson.key)
        return next(begun, None) or Sheet(lesson)

    def with_sheet(self, new: Sheet) -> Self:
        """With this sheet open. Others stay if anything is written on them."""
        others = [sheet for sheet in self.sheets if sheet.lesson.key != new.lesson.key and sheet.answered]
        if len(others) >= MOST_SHEETS:
            raise InputError(f"One tab keeps answers to {MOST_SHEETS} lessons. Open this one in a new tab.")
        return replace(self, sheets=(*others, new))

    def overlaid_by(self, other: "Course") -> Self:
        """With all that a saved file has."""
        course = replace(self, student=other.student or self.student)
        for sheet in other.sheets:
            is_blank = not sheet.answered and course.sheet_for(sheet.lesson).answered
            course = course if is_blank else course.with_sheet(sheet)
        return replace(course, draft=other.draft) if other.draft.tasks else course

    def states(self) -> Iterator[Task]:
        """Every view that a task or an answer holds."""
        for sheet in self.sheets:
            yield from sheet.lesson.tasks
            yield from (answer.state for answer in sheet.answers.values() if answer.state)

    @cached_property
    def material(self) -> tuple[Material, Material]:
        """The answers, and the tasks of the visitor's own lesson."""
        answers = (
            (sheet.lesson.key, index, answer.words.prediction, answer.words.explanation)
            for sheet in self.sheets
            for index, answer in sheet.answers.items()
            if answer.words
        )
        return Material.several("answer", answers), Material.several("lesson task", self.draft.tasks)

    def lacking_in(self, other: "Course") -> list[Material]:
        """What is here, and not there."""
        lacking = (mine.without(theirs) for mine, theirs in zip(self.material, other.material, strict=True))
        return [made for made in lacking if made]

    def describe(self) -> list[str]:
        """What is worth coming back to: answers, the latest lesson first, and the visitor's own lesson."""
        answered = [sheet for sheet in reversed(self.sheets) if sheet.answered]
        phrases = [f"{count_of(sheet.answered, 'answer')} to “{sheet.lesson.name}”" for sheet in answered]
        if self.draft.tasks:
            phrases.append(f"your lesson “{self.draft.name}” ({count_of(len(self.draft.tasks), 'task')})")
        return phrases

    @cached_property
    def as_json(self) -> dict[str, Any]:
        sheets = [sheet.as_json() for sheet in self.sheets]
        return {"student": self.student, "draft": self.draft.as_json, "sheets": sheets}

    @cached_property
    def in_pieces(self) -> pieces.Pieces:
        """As the browser keeps it."""
        return pieces.split(self.as_json, {})

    @cached_property
    def file_bytes(self) -> int:
        return len(to_json(self.as_json))

    @classmethod
    def from_json(cls, stored: object) -> Self:
        """From what `as_json` gave."""
        with plain_errors("In its lessons and answers: "):
            fields = _StoredCourse.model_validate(stored)
            return cls(tuple(each.sheet() for each in fields.sheets), fields.student, Lesson.from_json(fields.draft))


NO_COURSE = Course()
