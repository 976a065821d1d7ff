"""The lesson as a card above the controls. Everything else stays usable, and each task's set-up can be undone."""

from functools import partial
from html import escape
from typing import Any

from sdm_core.catalogue import name_of
from sdm_core.lesson import TASKS
from sdm_core.ui import components
from sdm_core.ui.components import button, row
from sdm_core.ui.state import Work


def toggle(work: Work) -> None:
    """The lesson comes back at the task where it was left."""
    work.touring = not work.touring
    work.touch("place")
    if work.task is None:
        _set_up(work, 0)


def _set_up(work: Work, index: int, _: Any = None) -> None:
    work.task, work.panel, work.veiled = index, None, TASKS[index].veiled
    work.replace(TASKS[index].start)
    work.show(name_of(TASKS[index].start))


def _reveal(work: Work, _: Any) -> None:
    work.panel, work.veiled = None if work.panel == "answer" else "answer", False


def card(work: Work, view: str) -> None:
    if not work.touring or work.task not in range(len(TASKS)):
        return
    index = work.task or 0
    task, revealed = TASKS[index], work.panel == "answer"
    here = view == name_of(task.start)
    veiled = work.veiled and here
    work.handlers |= {f"task {number}": partial(_set_up, work, number) for number in range(len(TASKS))}
    work.handlers["answer"] = partial(_reveal, work)
    work.handlers["unveil"] = lambda _: setattr(work, "veiled", False)
    work.handlers["to the task"] = lambda _: work.show(name_of(task.start))
    numbers = (button(f"task {number}", str(number + 1), pressed=number == index) for number in range(len(TASKS)))
    buttons = [
        button(f"task {index - 1}", "Back", enabled=index > 0),
        button("answer", "Answer", pressed=revealed),
        button(f"task {index + 1}", "Next", enabled=index < len(TASKS) - 1),
        button("unveil", "Show the picture", primary=True) * veiled,
        button("to the task", "Go to the task") * (not here),
    ]
    lines = (
        {task.title: task.answer()}
        if revealed
        else {"Homework" if task.homework else "Predict": task.predict, "Do": task.do}
    )
    text = "".join(f"<div><b>{escape(name)}:</b> {escape(line)}</div>" for name, line in lines.items())
    opening = f'<section class="sdm-note sdm-tour{" sdm-veil" * veiled}" aria-label="Lesson">'
    components.markup("tour", f'{opening}<nav aria-label="Tasks">{row(numbers)}</nav>{text}{row(buttons)}</section>')
