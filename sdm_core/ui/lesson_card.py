"""The lesson as a card above the controls. Everything else stays usable, and each task's set-up can be undone."""

from functools import partial
from html import escape
from typing import Any

from sdm_core.explorer.catalogue import view_name
from sdm_core.explorer.lesson import TASKS
from sdm_core.explorer.session import Session
from sdm_core.ui import components
from sdm_core.ui.components import button, row


def toggle(session: Session) -> None:
    """The lesson comes back at the task where it was left."""
    session.touring = not session.touring
    session.touch("place")
    if session.task is None:
        _set_up(session, 0)


def _set_up(session: Session, index: int, _: Any = None) -> None:
    session.task, session.panel, session.veiled = index, None, TASKS[index].veiled
    session.replace(TASKS[index].start)
    session.show(view_name(TASKS[index].start))


def _reveal(session: Session, _: Any) -> None:
    session.panel, session.veiled = None if session.panel == "answer" else "answer", False


def card(session: Session, view: str) -> None:
    if not session.touring or session.task not in range(len(TASKS)):
        return
    index = session.task or 0
    task, revealed = TASKS[index], session.panel == "answer"
    here = view == view_name(task.start)
    veiled = session.veiled and here
    session.handlers |= {f"task {number}": partial(_set_up, session, number) for number in range(len(TASKS))}
    session.handlers["answer"] = partial(_reveal, session)
    session.handlers["unveil"] = lambda _: setattr(session, "veiled", False)
    session.handlers["to the task"] = lambda _: session.show(view_name(task.start))
    numbers = (button(f"task {number}", str(number + 1), pressed=number == index) for number in range(len(TASKS)))
    buttons = [
        button(f"task {index - 1}", "Back", enabled=index > 0),
        button("answer", "Answer", pressed=revealed),
        button(f"task {index + 1}", "Next", enabled=index < len(TASKS) - 1),
    ]
    if veiled:
        buttons.append(button("unveil", "Show the picture", primary=True))
    if not here:
        buttons.append(button("to the task", "Go to the task"))
    lines = (
        {task.title: task.answer()}
        if revealed
        else {"Homework" if task.homework else "Predict": task.predict, "Do": task.do}
    )
    text = "".join(f"<div><b>{escape(name)}:</b> {escape(line)}</div>" for name, line in lines.items())
    opening = f'<section class="sdm-note sdm-tour{" sdm-veil" if veiled else ""}" aria-label="Lesson">'
    components.markup("tour", f'{opening}<nav aria-label="Tasks">{row(numbers)}</nav>{text}{row(buttons)}</section>')
