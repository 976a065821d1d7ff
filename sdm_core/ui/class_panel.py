"""A lecturer drops a class's reports, and gets one table."""

from functools import partial
from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from sdm_core._wording import count_of
from sdm_core.explorer import exports
from sdm_core.explorer.budget import JOBS
from sdm_core.explorer.lessons.class_answers import MAX_ALL_DATA_BYTES, MAX_REPORT_BYTES, read_reports
from sdm_core.ui import components, running
from sdm_core.ui.channel import Channel
from sdm_core.ui.components import menu, row

_MOST_ROWS = 3000  # on the screen
_HEADINGS = ("Student", "Task", "Prediction", "Explanation", "What they changed and saw")


def panel(channel: Channel) -> None:
    """The reports are held only while this panel is open."""
    tab = channel.tab
    uploads = st.file_uploader("The class's reports, or a ZIP of them", accept_multiple_files=True, key="reports")
    if not uploads:
        st.caption("Students make theirs with “Hand in…” in a lesson. The server stores none of them.")
        return
    files = [(upload.name, upload.getvalue()) for upload in uploads]
    key = tab.token, "reports", *(upload.file_id for upload in uploads)
    run = partial(read_reports, files, components.server_address(channel.page))
    found = running.result_of(
        channel, "reports", key, min(JOBS.largest, 2 * MAX_REPORT_BYTES + 4 * MAX_ALL_DATA_BYTES), run
    )

    read = (
        f"Read {count_of(found.students, 'report')} on “{found.lesson}”." if found.students else "No report was read."
    )
    left_out = "".join(f"<li>{escape(problem)}</li>" for problem in found.problems)
    if left_out:
        count = count_of(len(found.problems), "file")
        left_out = f'<div class="sdm-note problem">Left out, {count}:<ul class="sdm-earlier">{left_out}</ul></div>'
    components.markup("reports read", f'<p class="sdm-note" role="status">{escape(read)}</p>{left_out}')
    if found.table.empty:
        return
    titles = dict(zip(found.table.task, found.table.title, strict=True))
    choices = {"": "All tasks"} | {str(number): f"{number}. {title}" for number, title in sorted(titles.items())}
    chosen = tab.reviewed_task if tab.reviewed_task in choices else ""
    tab.handlers["review"] = lambda task: setattr(tab, "reviewed_task", task)
    with st.container(horizontal=True, vertical_alignment="center"):
        components.download("Answers as CSV", lambda: exports.table_csv(found.table), "class-answers.csv")
        components.markup(
            "review", f'<div class="sdm-form">{row([menu("review", "Task to show", choices, chosen)])}</div>'
        )
    components.markup("answers", _html(found.table[found.table.task == int(chosen)] if chosen else found.table))


def _html(table: pd.DataFrame) -> str:
    headings = "".join(f"<th>{heading}" for heading in _HEADINGS)
    rows = "".join(map(_row, table.head(_MOST_ROWS).itertuples()))
    html = f'<table aria-label="Answers"><thead><tr>{headings}<tbody>{rows}</table>'
    if len(table) > _MOST_ROWS:
        html += f"<p>These are the first {_MOST_ROWS:,} of {len(table):,} rows. Choose a task, or take the CSV.</p>"
    return f'<div class="sdm-table" tabindex="0">{html}</div>'


def _row(answer: Any) -> str:
    late = "<small>Written after seeing the answer.</small>" if answer.after_seeing_the_answer else ""
    link = f' <a href="{escape(answer.link)}" target="_blank" rel="noopener">Open their view</a>' if answer.link else ""
    result = f"<details><summary>The result</summary>{escape(answer.result)}</details>" if answer.result else ""
    cells = (
        escape(answer.student),
        f"{answer.task}. {escape(answer.title)}",
        escape(answer.prediction) or "–",
        (escape(answer.explanation) or "–") + late,
        f"{escape(answer.changed)}{link}{result}",
    )
    return "<tr>" + "".join(f"<td>{cell}" for cell in cells)
