"""The lesson as a card above the controls. Everything else stays usable, on a copy of the visitor's work."""

from functools import partial
from html import escape

from sdm_core.explorer.catalogue import view_name
from sdm_core.explorer.lessons.first import TASKS
from sdm_core.ui import components
from sdm_core.ui.components import button, row
from sdm_core.ui.tab import Tab

_ON_A_COPY = "This is a copy. Your own work comes back when you close the lesson."


def card(tab: Tab, view: str) -> None:
    """The present task, if the lesson is open."""
    session = tab.session
    if not session.in_lesson or session.task is None:
        return
    index = min(session.task, len(TASKS) - 1)
    task, answered = TASKS[index], tab.panel == "answer"
    is_here = view == view_name(task.start)
    veiled = session.veiled and is_here

    def start(number: int, _: object) -> None:
        tab.panel = None
        tab.forget_refusals()
        tab.session.start_task(number)

    def unveil(_: object) -> None:
        tab.session.veiled = False

    def toggle_answer(_: object) -> None:
        tab.panel = None if tab.panel == "answer" else "answer"
        tab.session.veiled = False

    tab.handlers |= {f"task {number}": partial(start, number) for number in range(len(TASKS))}
    tab.handlers |= {"answer": toggle_answer, "unveil": unveil}
    tab.handlers["to the task"] = lambda _: tab.session.show(view_name(task.start))
    numbers = (button(f"task {number}", str(number + 1), pressed=number == index) for number in range(len(TASKS)))
    buttons = [
        button(f"task {index - 1}", "Back", enabled=index > 0),
        button("answer", "Answer", pressed=answered),
        button(f"task {index + 1}", "Next", enabled=index < len(TASKS) - 1),
        button("lesson", "Close"),
    ]
    if veiled:
        buttons.append(button("unveil", "Show the picture", primary=True))
    if not is_here:
        buttons.append(button("to the task", "Go to the task"))
    if answered:
        lines = {task.title: task.answer()}
    else:
        lines = {"Homework" if task.homework else "Predict": task.predict, "Do": task.do}
    text = "".join(f"<div><b>{escape(name)}:</b> {escape(line)}</div>" for name, line in lines.items())
    opening = f'<section class="sdm-note sdm-lesson{" sdm-veil" if veiled else ""}" aria-label="Lesson">'
    parts = f'<nav aria-label="Tasks">{row(numbers)}</nav>{text}{row(buttons)}<small>{_ON_A_COPY}</small>'
    components.markup("lesson", f"{opening}{parts}</section>")
