"""The lesson as a card above the controls: predict, look, explain. It runs on a copy of the visitor's work."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

from sdm_core.explorer.lessons import playing
from sdm_core.explorer.lessons.course import LONGEST_ANSWER, Sheet
from sdm_core.explorer.lessons.lesson import ComputedTask
from sdm_core.explorer.session import Session
from sdm_core.ui import components
from sdm_core.ui.components import button, row, text_box
from sdm_core.ui.tab import Tab

_ON_A_COPY = "Your own work comes back when you close the lesson."


def card(tab: Tab) -> None:
    """The present task, if a lesson is open."""
    if (sheet := playing.open_sheet(tab.session)) is None:
        return
    task, index, count = sheet.task, sheet.at, len(sheet.lesson.tasks)
    answered = tab.answer_shown == (sheet.lesson.key, index)

    def start(number: int, _: object) -> None:
        tab.answer_shown = None
        tab.forget_refusals()
        playing.open_lesson(tab.session, sheet.lesson, number)

    def toggle_answer(_: object) -> None:
        playing.see_answer(tab.session)
        tab.answer_shown = None if tab.answer_shown else (sheet.lesson.key, index)

    tab.handlers |= {f"task {number}": partial(start, number) for number in range(count)}
    tab.handlers |= {"answer": toggle_answer, "to the task": lambda _: tab.session.show(task.view)}
    numbers = (button(f"task {number}", str(number + 1), pressed=number == index) for number in range(count))
    moves = [
        button(f"task {index - 1}", "Back", enabled=index > 0),
        button(f"task {index + 1}", "Next", enabled=index < count - 1),
        button("lesson", "Close", hint=_ON_A_COPY),
        tab.panel_button("hand in", "Hand in…"),
    ]
    if task.has_answer:
        hint = "Homework shows its answer once you have given your explanation" if task.homework else "Show the answer"
        moves.insert(1, button("answer", "Answer", pressed=answered, enabled=playing.may_see_answer(sheet), hint=hint))

    name = sheet.lesson.name + (": homework" if task.homework else "")
    others = row([tab.panel_button("lessons", "Other lessons…")])
    parts = [
        f"<header><small>{escape(name)}</small>{others}</header>",
        f'<nav aria-label="Tasks">{row(numbers)}</nav>',
    ]
    if task.title and (answered or not isinstance(task, ComputedTask)):
        parts.append(f"<b>{escape(task.title)}</b>")
    if answered:
        parts.append(_line("Answer", task.answer()))
    elif task.predict and not sheet.answer_to(index).words.saw_picture:
        parts += _predicting(tab, sheet)
    else:
        parts += _explaining(tab, sheet)
    if tab.session.work.shown != task.view:
        parts.append(row([button("to the task", "Go to the task")]))
    components.markup(
        "lesson", f'<section class="sdm-note sdm-lesson" aria-label="Lesson">{"".join(parts)}{row(moves)}</section>'
    )


def veil() -> None:
    """What stands in for a view until its prediction is made."""
    components.markup("veil", '<div class="sdm-veil">Make your prediction, and then press “Show the picture”.</div>')


def _predicting(tab: Tab, sheet: Sheet) -> list[str]:
    predict = _event(tab, sheet, "predict", playing.predict)
    show = _event(tab, sheet, "show", lambda session, index, _: playing.show_picture(session, index))
    return [
        _line("Predict", sheet.task.predict),
        text_box(predict, "Your prediction", sheet.answer_to(sheet.at).words.prediction, LONGEST_ANSWER, rows=4),
        row([button(show, "Show the picture", primary=True, hint="Your prediction then stands")]),
    ]


def _explaining(tab: Tab, sheet: Sheet) -> list[str]:
    answer, task = sheet.answer_to(sheet.at), sheet.task
    explain = _event(tab, sheet, "explain", playing.explain)
    asked = _line("Question", task.predict) + _line("You predicted", answer.words.prediction or "nothing")
    parts = [
        f"<details><summary>Your prediction</summary>{asked}</details>" if task.predict else "",
        _line("Do", task.do),
        text_box(explain, "Your explanation", answer.words.explanation, LONGEST_ANSWER, rows=2),
    ]
    if not answer.words.explanation:
        return parts
    if answer.state == playing.present_state(tab.session):
        return [*parts, "<small>✓ Recorded, with this view as it is now.</small>"]
    again = _event(tab, sheet, "record", lambda session, index, _: playing.explain(session, index))
    return [*parts, row([button(again, "Record this view instead")], "✓ Recorded earlier.")]


def _event(tab: Tab, sheet: Sheet, name: str, act: Callable[[Session, int, Any], None]) -> str:
    """An event is named after its task, so that words which arrive late still go to the right one."""
    tab.handlers[event := f"{name} {sheet.lesson.key} {sheet.at}"] = lambda value: act(tab.session, sheet.at, value)
    return event


def _line(name: str, text: str) -> str:
    return f'<div class="sdm-words"><b>{name}:</b> {escape(text)}</div>' if text else ""
