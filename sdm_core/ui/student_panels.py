"""A student's two panels: the lessons to choose from, and handing in."""

import re
from dataclasses import replace
from functools import partial
from html import escape

import streamlit as st

from sdm_core._wording import count_of
from sdm_core.errors import InputError
from sdm_core.explorer.lessons import hand_in, playing, shelf
from sdm_core.explorer.lessons.lesson import LONGEST_TITLE, Lesson
from sdm_core.ui import components, running
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import button, entry, row
from sdm_core.ui.tab import Tab
from sdm_core.ui.uploading import LESSON, open_once


def lessons(channel: Channel) -> None:
    """The server's lessons, those that the visitor has answers to, and a file of their own."""
    tab = channel.tab

    def open_lesson(lesson: Lesson, _: object = None) -> None:
        tab.panel = tab.answer_shown = None
        playing.open_lesson(tab.session, lesson)

    on_offer, course = shelf.offered().values(), tab.session.course
    begun = {sheet.lesson.key: sheet.lesson for sheet in course.sheets if sheet.answered}
    items = []
    for key, lesson in (begun | {each.key: each for each in on_offer if isinstance(each, Lesson)}).items():
        tab.handlers[f"open lesson {key}"] = partial(open_lesson, lesson)
        size, answered = count_of(len(lesson.tasks), "task"), course.sheet_for(lesson).answered
        about = f"{size}, {answered} answered" if answered else size
        items.append(f"<li>{row([button(f'open lesson {key}', lesson.name)], after=about)}</li>")
    listed, upload = st.columns(2, gap="medium")
    with listed:
        components.markup(
            "lessons", f'<b class="sdm-reveal">Open a lesson</b><ul class="sdm-list">{"".join(items)}</ul>'
        )
        if faults := [each for each in on_offer if isinstance(each, str)]:
            components.notes("lesson faults", *(("problem", fault) for fault in faults))
    with upload:
        open_once(channel, "Or open a lesson's file", LESSON, open_lesson)
        components.markup("close lessons", row([tab.panel_button("lessons", "Cancel", is_switch=False)]))


def handing_in(channel: Channel) -> None:
    """Ask for a name, and offer the report."""
    tab, course = channel.tab, channel.tab.session.course
    if (sheet := course.sheet) is None:
        return
    tab.handlers["student"] = partial(_set_name, tab)
    tasks = range(len(sheet.lesson.tasks))
    lacking = [str(index + 1) for index in tasks if not sheet.answer_to(index).words.explanation]
    state = f"Without an explanation yet: task {', '.join(lacking)}." if lacking else "Every task has your explanation."
    name = row(
        [
            entry("student", "Your name", course.student, LONGEST_TITLE),
            tab.panel_button("hand in", "Cancel", is_switch=False),
        ],
        "Your name",
    )
    components.markup(
        "name", f'<div class="sdm-form sdm-reveal"><b>Hand in “{escape(sheet.lesson.name)}”</b>{name}{state}</div>'
    )
    job, seen = hand_in.SeenJob(sheet, tab.token), {}
    try:
        seen = dict(running.result_of(channel, "report", job.key, job.needs, job.run).by_task)
    except running.Stopped:
        components.notes("no figures", ("note", "The report will have your words and links, but no figures."))
    except InputError as refusal:
        components.notes("no figures", ("problem", f"The report will have no figures. {refusal}"))
    server = components.server_address(channel.page)
    page, charts = hand_in.report(sheet, course.student, seen, server) if course.student else ("", [])
    file_name = re.sub(r"\W+", "-", f"{course.student} {sheet.lesson.name}")[:80].strip("-") + ".html"
    data = {"page": page, "charts": [chart.spec() for chart in charts], "name": file_name, "student": course.student}
    components.mount(("plotly", "saving", "hand_in"), "hand in", data | {"library": components.PLOTLY_FILE})


def _set_name(tab: Tab, typed: str) -> None:
    tab.session.change_course(replace(tab.session.course, student=" ".join(typed.split())[:LONGEST_TITLE]))
