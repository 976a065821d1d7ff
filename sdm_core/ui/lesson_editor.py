"""A lecturer writes a lesson: adds views as tasks, words and orders them, tries it, and gives it out."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

import streamlit as st

from sdm_core.errors import InputError
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.explorer.lessons import lesson_file, playing, shelf
from sdm_core.explorer.lessons.lesson import LONGEST_TEXT, LONGEST_TITLE, Lesson, Task
from sdm_core.explorer.session import Notice
from sdm_core.ui import components
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import button, entry, row, text_box
from sdm_core.ui.tab import Tab
from sdm_core.ui.uploading import LESSON, open_once

_TEXTS = {  # of a task, by field
    "predict": "Question to predict (the picture is hidden until then)",
    "do": "What to do",
    "written_answer": "Answer (optional)",
}


def add_button(tab: Tab, primary: bool = False) -> str:
    """The markup of the button that makes the view on the screen a task, and opens that for its words."""

    def add(_: object) -> None:
        draft, state = tab.session.course.draft, playing.present_state(tab.session)
        _keep(tab, draft.with_task(len(draft.tasks), replace(state, title=VIEWS[state.view].question)))
        tab.panel, tab.edited_task = "write", len(draft.tasks)

    tab.handlers["add task"] = add
    hint = "Make this view, with its settings, pins and sweep, a task in a lesson of your own"
    return button("add task", "Add to my lesson", primary=primary, once=True, hint=hint)


def panel(channel: Channel) -> None:
    """The tasks on the left, and on the right the one that is being worded, or else the ways in and out."""
    tab, draft = channel.tab, channel.tab.session.course.draft
    tasks, other = st.columns(2, gap="medium")
    with tasks:
        tab.handlers["lesson title"] = lambda text: _keep(tab, replace(tab.session.course.draft, title=_title(text)))
        title = row([entry("lesson title", "Title of the lesson", draft.title, LONGEST_TITLE)], "Title of the lesson")
        items = "".join(_item(tab, draft, index) for index in range(len(draft.tasks)))
        advice = "Set up any view, with its pins and its sweep, and add it as a task."
        listed = (
            f'<ol class="sdm-list" aria-label="Tasks of my lesson">{items}</ol>' if items else f"<span>{advice}</span>"
        )
        components.markup("draft", f'<div class="sdm-form">{title}{listed}{row([add_button(tab, primary=True)])}</div>')
    with other:
        if tab.edited_task is not None and tab.edited_task < len(draft.tasks):
            components.markup("task", _form(tab, draft.tasks[tab.edited_task], tab.edited_task))
            return
        if draft.tasks:
            _give_out(tab, draft, components.server_address(channel.page))
        if (
            fold := st.expander("Start from another lesson", not draft.tasks, key="start from", on_change="rerun")
        ).open:
            with fold:
                _start_from(channel)


def _item(tab: Tab, draft: Lesson, index: int) -> str:
    def move(by: int, now: Lesson, _: object) -> Lesson:
        tab.edited_task = None
        return now.with_task_moved(index, index + by)

    def edit(_: object) -> None:
        tab.edited_task = None if tab.edited_task == index else index

    tab.handlers[f"edit task {index}"] = edit
    task, last = draft.tasks[index], len(draft.tasks) - 1
    name = (task.title or VIEWS[task.view].question) + (" (homework)" if task.homework else "")
    buttons = [
        button(_event(tab, index, "up", partial(move, -1)), "↑", enabled=index > 0, hint="Move it up"),
        button(_event(tab, index, "down", partial(move, 1)), "↓", enabled=index < last, hint="Move it down"),
        button(f"edit task {index}", "Edit", pressed=tab.edited_task == index),
    ]
    return f"<li><span>{index + 1}. {escape(name)}</span>{row(buttons)}</li>"


def _form(tab: Tab, task: Task, index: int) -> str:
    """One task's words, and what else can be done to it."""

    def setter(name: str, value_of: Callable[[Task, Any], Any] = lambda _, text: text.strip()) -> str:
        def change(now: Lesson, sent: Any) -> Lesson:
            return now.with_task(index, replace(now.tasks[index], **{name: value_of(now.tasks[index], sent)}))

        return _event(tab, index, name, change)

    def take_view(now: Lesson, _: object) -> Lesson:
        state = playing.present_state(tab.session)
        tab.session.notice = Notice("good", f"Task {index + 1} now has this view. Check that its words still hold.")
        return now.with_task(index, replace(now.tasks[index], start=state.start, comparisons=state.comparisons))

    def go_to_view(_: object) -> None:
        tab.session.open(
            [task.start], task.view, f"Opening task {index + 1}", comparisons={task.view: task.comparisons}
        )

    def remove(_: object) -> None:
        tab.edited_task = None
        _keep(tab, tab.session.course.draft.with_task(index, None), f"Removing task {index + 1}")

    tab.handlers |= {"task's view": go_to_view, "remove task": remove}
    is_on_screen = playing.present_state(tab.session) == Task("", task.start, comparisons=task.comparisons)
    hint = "Its answer is shown only once the student has given an explanation"
    buttons = [
        button(f"edit task {index}", "Done", primary=True),
        button(setter("homework", lambda now, _: not now.homework), "Homework", pressed=task.homework, hint=hint),
        _preview_button(tab, index),
        button("task's view", "Show its view", enabled=not is_on_screen),
        button(_event(tab, index, "take", take_view), "Use the view below", enabled=not is_on_screen),
        button("remove task", "Remove"),
    ]
    title = row([entry(setter("title"), "Title of the task", task.title, LONGEST_TITLE)], f"Title of task {index + 1}")
    boxes = (
        f"<small>{label}</small>{text_box(setter(name), label, getattr(task, name), LONGEST_TEXT, placeholder=False)}"
        for name, label in _TEXTS.items()
    )
    return (
        f'<div class="sdm-form sdm-reveal">{title}{"".join(boxes)}{row(buttons, after="Texts are plain text.")}</div>'
    )


def _preview_button(tab: Tab, index: int) -> str:
    def preview(_: object) -> None:
        tab.panel = tab.answer_shown = None
        playing.preview(tab.session, index)

    tab.handlers[f"preview {index}"] = preview
    return button(f"preview {index}", "Preview", hint="See it as a student does")


def _give_out(tab: Tab, draft: Lesson, server: str) -> None:
    tab.handlers["link with answers"] = lambda _: setattr(tab, "links_answers", not tab.links_answers)
    students, has_answers = draft.without_answers(), any(task.has_answer for task in draft.tasks)
    with_answers = has_answers and tab.links_answers
    switch = [button("link with answers", "Put the answers in the link", pressed=with_answers)] if has_answers else []
    components.markup("try it", row([_preview_button(tab, 0), *switch]))
    if query := lesson_file.query(draft if with_answers else students):
        caption = f"A link for students, {'with' if with_answers else 'without'} the answers"
        components.copyable("lesson's link", caption, f"{server}/?{query}")
    else:
        components.notes("no link", ("note", "This lesson is too large for a link. Give out its file."))
    name = re.sub(r"\W+", "-", draft.name.lower()).strip("-") or "lesson"
    with st.container(horizontal=True):
        components.download("Students' file, without answers", partial(lesson_file.dumps, students), f"{name}.toml")
        components.download("My file, with answers", partial(lesson_file.dumps, draft), f"{name}-with-answers.toml")


def _start_from(channel: Channel) -> None:
    tab = channel.tab

    def start(lesson: Lesson, _: object = None) -> None:
        """A copy's answers are texts, which can be edited."""
        tab.edited_task = None
        _keep(tab, Lesson.from_json(lesson.as_json), "Starting from another lesson")

    choices = {lesson.name: lesson for lesson in shelf.BUILT_IN.values()}
    if tab.session.course.draft.tasks:
        choices["An empty one"] = Lesson()
    tab.handlers |= {f"start from {name}": partial(start, lesson) for name, lesson in choices.items()}
    components.markup("built in", row(button(f"start from {name}", name) for name in choices))
    open_once(channel, "Or edit a lesson's file", LESSON, start)


def _event(tab: Tab, index: int, name: str, edit: Callable[[Lesson, Any], Lesson]) -> str:
    """Have an event edit one task of the lesson, as that is by then."""

    def handle(value: object) -> None:
        if index >= len(tab.session.course.draft.tasks):
            raise InputError("That task is no longer in the lesson.")
        _keep(tab, edit(tab.session.course.draft, value))

    tab.handlers[event := f"task {index} {name}"] = handle
    return event


def _keep(tab: Tab, draft: Lesson, cause: str = "") -> None:
    """With a ``cause``, the visitor is asked before any task goes."""
    lesson_file.check_size(draft)
    tab.session.change_course(replace(tab.session.course, draft=draft), cause)


def _title(typed: str) -> str:
    return typed.strip()[:LONGEST_TITLE]
