"""The lesson as a strip above the page. Everything else stays usable, and each task's set-up can be undone."""

from functools import partial
from html import escape
from typing import Any

from sdm_core.catalogue import name_of
from sdm_core.lesson import TASKS
from sdm_core.ui import components
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import button, row
from sdm_core.ui.state import Work, default


def toggle(work: Work) -> None:
    if work.task is None:
        _go(work, 0)
    else:
        work.task = None
        work.touch("place")


def _go(work: Work, index: int, _: Any = None) -> None:
    start = TASKS[index].start
    view = name_of(start)
    if work.get(view) not in (default(view), *(settings for task in TASKS for settings in (task.start, task.end))):
        work.notice = "note", "The lesson has set this view up. Undo brings back your own settings."
    work.task, work.panel = index, None
    work.replace(start)
    work.show(view)


def _reveal(work: Work, index: int, _: Any) -> None:
    work.panel = None if work.panel == f"answer {index}" else f"answer {index}"


def strip(channel: Channel, view: str) -> None:
    work = channel.work
    if (index := work.task) is None or not 0 <= index < len(TASKS):
        return
    task, revealed = TASKS[index], work.panel == f"answer {index}"
    steps = {"Back": max(0, index - 1), "Set up again": index, "Next": min(len(TASKS) - 1, index + 1)}
    work.handlers |= {f"task.{label}": partial(_go, work, step) for label, step in steps.items()}
    work.handlers["task.answer"] = partial(_reveal, work, index)
    buttons = [
        button("task.Back", "Back", enabled=index > 0),
        button("task.Set up again", "Set up again" if view == name_of(task.start) else "Go to the task"),
        button("task.answer", "Answer", pressed=revealed),
        button("task.Next", "Next", enabled=index < len(TASKS) - 1),
    ]
    lines = {"Predict": task.predict, "Do": task.do} | (
        {"Answer": f"{task.title}. {task.answer()}"} if revealed else {}
    )
    title = f"<b>Task {index + 1} of {len(TASKS)}{' (homework)' * task.homework}</b>"
    text = "".join(f"<div><b>{name}:</b> {escape(line)}</div>" for name, line in lines.items())
    components.markup(
        "tour",
        (
            '<section class="sdm-note sdm-tour" '
            f'aria-label="Lesson"><div>{text}</div><div>{title}{row(buttons)}</div></section>'
        ),
    )
