"""What a student does in a lesson. It runs on the session's copy of their work."""

from dataclasses import replace

from sdm_core.errors import InputError
from sdm_core.explorer.lessons import first
from sdm_core.explorer.lessons.course import Answer, Sheet
from sdm_core.explorer.lessons.lesson import Lesson, Task
from sdm_core.explorer.session import Session


def toggle(session: Session) -> None:
    """The lesson comes back at the task where it was left, and the visitor's own work where they left that."""
    session.in_lesson = not session.in_lesson
    session.show(session.work.shown)
    if session.in_lesson and not session.is_set_up:
        open_lesson(session, session.course.sheet.lesson if session.course.sheet else first.LESSON)


def open_lesson(session: Session, lesson: Lesson, index: int | None = None) -> None:
    """Set up one task of a lesson: by default, where it was left. One that was answered is as it was then."""
    sheet = session.course.sheet_for(lesson)
    sheet = sheet if index is None else replace(sheet, at=index)
    state = sheet.answer_to(sheet.at).state or sheet.task
    session.set_up(state, f"Setting up task {sheet.at + 1}", lambda course: course.with_sheet(sheet))


def preview(session: Session, index: int) -> None:
    """Open the visitor's own lesson at a task, as a student would first see it."""
    sheet = session.course.sheet_for(session.course.draft)
    open_at = replace(sheet, answers={place: each for place, each in sheet.answers.items() if each.words}, at=index)
    session.set_up(open_at.task, f"Setting up task {index + 1}", lambda course: course.with_sheet(open_at))


def open_sheet(session: Session) -> Sheet | None:
    """The sheet on the screen, if a lesson is open."""
    return session.course.sheet if session.in_lesson else None


def is_veiled(session: Session) -> bool:
    """Whether the view on the screen waits for a prediction."""
    sheet = open_sheet(session)
    if sheet is None or not sheet.task.predict or sheet.task.view != session.work.shown:
        return False
    return not sheet.answer_to(sheet.at).words.saw_picture


def present_state(session: Session) -> Task:
    """The view on the screen, as a task without words."""
    view = session.work.shown
    return Task("", session.get(view), comparisons=session.comparisons(view))


def predict(session: Session, index: int, text: str) -> None:
    """Note a prediction, with the task as it is set."""
    sheet, answer = _answer_to(session, index)
    if answer.words.saw_picture:
        raise InputError("The picture has been shown, so your prediction stands. Say more in your explanation.")
    task = sheet.lesson.tasks[index]
    _note(session, index, answer.changed(Task("", task.start, comparisons=task.comparisons), prediction=text.strip()))


def show_picture(session: Session, index: int) -> None:
    """Lift the veil for good."""
    _note(session, index, _answer_to(session, index)[1].changed(saw_picture=True))


def explain(session: Session, index: int, text: str | None = None) -> None:
    """Record the view as it is now, with an explanation or with the one that there is."""
    _, answer = _answer_to(session, index)
    text = answer.words.explanation if text is None else text.strip()
    after_answer = answer.words.saw_answer if text != answer.words.explanation else answer.words.after_answer
    _note(session, index, answer.changed(present_state(session), explanation=text, after_answer=after_answer))


def may_see_answer(sheet: Sheet) -> bool:
    """Homework keeps its answer until the student has given theirs."""
    words = sheet.answer_to(sheet.at).words
    return sheet.task.has_answer and (not sheet.task.homework or bool(words.explanation) or words.saw_answer)


def see_answer(session: Session) -> None:
    """Note that the open task's answer has been seen."""
    if (sheet := open_sheet(session)) is None or not may_see_answer(sheet):
        raise InputError("Explain what you saw first.")
    _note(session, sheet.at, sheet.answer_to(sheet.at).changed(saw_picture=True, saw_answer=True))


def _answer_to(session: Session, index: int) -> tuple[Sheet, Answer]:
    sheet = session.course.sheet
    if sheet is None or index >= len(sheet.lesson.tasks):
        raise InputError("That task is no longer open.")
    return sheet, sheet.answer_to(index)


def _note(session: Session, index: int, answer: Answer) -> None:
    sheet, _ = _answer_to(session, index)
    session.change_course(session.course.with_sheet(replace(sheet, answers={**sheet.answers, index: answer})))
