"""A student's report: one HTML file with no script, which shows their answers and also holds them as data."""

import base64
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from html import escape
from string import Template
from typing import Any, NamedTuple

from pydantic import Field

from sdm_core._engine.progress import Progress, nth_of, stage
from sdm_core.errors import InputError
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.explorer import links, sweep_findings
from sdm_core.explorer.budget import JOBS, check_budget, key_for, peak_of
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, view_name
from sdm_core.explorer.changes import Comparison, differences
from sdm_core.explorer.jobs import TooLongError
from sdm_core.explorer.lessons.course import Sheet, Words
from sdm_core.explorer.lessons.lesson import LONGEST_TITLE, MOST_TASKS, Task
from sdm_core.explorer.report import STYLE, settings_table
from sdm_core.explorer.sweep_run import SweepJob
from sdm_core.figures.chart import Chart
from sdm_core.figures.gallery import Figure, figures_of
from sdm_core.figures.pins import PinnedFigure, with_pins
from sdm_core.figures.sweep import sweep_chart
from sdm_core.model import Model

FORMAT, VERSION = "sdm-report", 1
MARK = "sdm-answers"  # the id of the element that holds the data. It comes last, so a file that is cut short lacks it.
LONGEST_NOTE = 2000  # characters of a result's sentences, or of the changed settings, in the data
_BYTES_PER_FIGURE = 300_000
_PAGE = Template("""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="generator" content="$format">
<title>$student: $lesson</title>
<style>$style
dt { font-weight: 600 } dd { margin: 0 0 0.6em; white-space: pre-wrap; overflow-wrap: anywhere } img { max-width: 100% }
h2 { border-top: 1px solid #ccc; padding-top: 1em }
</style>
<p>SDM Explorer · $lesson</p><h1>$student</h1><p>$progress</p>
$tasks
<data id="$mark" value="$data"></data>
</html>
""")


class ReportedTask(Model):
    """One task in a report's data."""

    title: str = Field(max_length=LONGEST_TITLE)
    words: Words
    result: str = Field(max_length=LONGEST_NOTE)
    changed: str = Field(max_length=LONGEST_NOTE)  # the settings, from those that the task starts with
    link: str = Field(max_length=links.MAX_LENGTH + 100, pattern=r"^([a-z_]*\?[\w%.=&+~-]*)?$")  # on any server


class Reported(Model):
    """All the data in a report."""

    format: str = FORMAT
    version: int = VERSION
    id: str = Field(max_length=40)
    student: str = Field(min_length=1, max_length=LONGEST_TITLE)
    lesson: str = Field(max_length=LONGEST_TITLE)
    tasks: tuple[ReportedTask, ...] = Field(max_length=MOST_TASKS)

    @property
    def time(self) -> int:
        """Of the last entry."""
        return max((task.words.time for task in self.tasks), default=0)


class Seen(NamedTuple):
    """What a view showed."""

    sentences: list[str]
    figures: list[Figure]


@dataclass(frozen=True)
class AllSeen:
    """The same for each answer, by its task's index."""

    by_task: Mapping[int, Seen]

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_FIGURE * sum(len(seen.figures) for seen in self.by_task.values())


class SeenJob:
    """What to submit to the server's jobs, to draw again every view that a sheet has recorded."""

    def __init__(self, sheet: Sheet, visitor: str) -> None:
        self._visitor = visitor
        self._states = {index: answer.state for index, answer in sheet.answers.items() if answer.state and answer.words}
        self.key = (visitor, *self._states.items())
        self.needs = 0
        for state in self._states.values():
            needs = [peak_of(each) for each in (state.start, *(pin.settings for pin in state.comparisons.pins))]
            needs += [SweepJob(state.start, plan, visitor).needs] if (plan := state.comparisons.sweep) else []
            self.needs = max([self.needs, *(each for each in needs if each <= JOBS.largest)])

    def run(self, progress: Progress) -> AllSeen:
        by_task = {}
        for place, (index, state) in enumerate(self._states.items()):
            try:
                by_task[index] = self._seen(state, nth_of(progress, place + 1, len(self._states) + 1))
            except TooLongError:
                raise
            except InputError as refusal:
                by_task[index] = Seen([f"The run was refused. {refusal}"], [])
        return AllSeen(by_task)

    def _seen(self, state: Task, progress: Progress) -> Seen:
        pins, plan = state.comparisons.pins, state.comparisons.sweep
        runs = [state.start, *(pin.settings for pin in pins)]
        results = stage(progress, 0, 0.2 if plan else 1)
        live, *pinned = (self._result(each, nth_of(results, index, len(runs))) for index, each in enumerate(runs))
        seen, pinned_figures = Seen([live.summary], []), []
        for pin, result in zip(pins, pinned, strict=True):
            compared = Comparison.of(pin, result.headline, state.start, live.headline)
            seen.sentences.append(f"From pin {pin.letter}: {compared.sentence()}")
            pinned_figures.append([PinnedFigure(pin.letter, figure) for figure in figures_of(result)])
        for index, figure in enumerate(figures_of(live)):
            shown, beside = with_pins(figure, pinned_figures, is_first=index == 0)
            seen.figures.extend([shown, *(pin.still for pin in beside)])
        if plan:
            outcomes = SweepJob(state.start, plan, self._visitor).run(stage(progress, 0.2, 1)).outcomes
            measures = sweep_findings.measures_in(outcomes, live.headline)
            swept = sweep_findings.gather(outcomes, plan, state.start, measures)
            seen.sentences.append(f"Sweep: {sweep_findings.verdict(swept)} {sweep_findings.about_gaps(swept)}".strip())
            seen.figures.append(sweep_chart(swept, plan.heatmap))
        return seen

    def _result(self, settings: BaseSettings, progress: Progress) -> Any:
        check_budget(settings)
        run = partial(VIEWS[view_name(settings)].run, settings, progress)
        return JOBS.result_within(key_for(settings, self._visitor), run)


def report(sheet: Sheet, student: str, seen: Mapping[int, Seen], server: str) -> tuple[str, list[Chart]]:
    """The file, and its charts. The browser draws those, each in place of an ``<img data-chart>`` in turn."""
    tasks = tuple(_reported(sheet, index, seen.get(index)) for index in range(len(sheet.lesson.tasks)))
    reported = Reported(id=sheet.id, student=student, lesson=sheet.lesson.name, tasks=tasks)
    progress = f"Answered: {sheet.answered} of {len(tasks)}."
    if reported.time:
        progress += f" Last entry: {datetime.fromtimestamp(reported.time, UTC):%Y-%m-%d %H:%M} UTC."
    page = _PAGE.substitute(
        format=FORMAT,
        style=STYLE,
        student=escape(student),
        lesson=escape(reported.lesson),
        progress=progress,
        tasks="\n".join(_section(sheet, index, task, seen.get(index), server) for index, task in enumerate(tasks)),
        mark=MARK,
        data=base64.urlsafe_b64encode(zlib.compress(json.dumps(reported.model_dump()).encode())).decode(),
    )
    figures = (figure for index in sorted(seen) for figure in seen[index].figures)
    return page, [figure for figure in figures if isinstance(figure, Chart)]


def _reported(sheet: Sheet, index: int, seen: Seen | None) -> ReportedTask:
    task, answer = sheet.lesson.tasks[index], sheet.answer_to(index)
    link = changed = ""
    if (state := answer.state) and answer.words:
        if query := links.query(state.start, state.comparisons):
            link = f"{PAGE_OF[state.view].path}?{query}"
        is_same_view = state.view == task.view
        changed = (
            "; ".join(differences(task.start, state.start)) if is_same_view else f"Went to “{VIEWS[state.view].label}”"
        )
    result = " ".join(seen.sentences) if seen else ""
    return ReportedTask(
        title=task.title, words=answer.words, result=result[:LONGEST_NOTE], changed=changed[:LONGEST_NOTE], link=link
    )


def _section(sheet: Sheet, index: int, reported: ReportedTask, seen: Seen | None, server: str) -> str:
    task, words, state = sheet.lesson.tasks[index], reported.words, sheet.answer_to(index).state
    entries = {
        "Predict": task.predict,
        "My prediction": words.prediction or ("None given." if task.predict else ""),
        "Do": task.do,
        "My explanation" + (", written after seeing the answer" if words.after_answer else ""): (
            words.explanation or "None given."
        ),
        "What I changed": reported.changed,
        "What the app showed": "\n".join(seen.sentences) if seen else "",
    }
    html = f"<h2>{index + 1}. {escape(task.title)}{' (homework)' if task.homework else ''}</h2><dl>"
    html += "".join(f"<dt>{name}<dd>{escape(text)}</dd>" for name, text in entries.items() if text) + "</dl>"
    if not (state and words):
        return html
    for figure in seen.figures if seen else ():
        html += f'<p><img data-chart alt="{escape(figure.title)}"></p>' if isinstance(figure, Chart) else figure.html()
    opener = f'<a href="{escape(f"{server}/{reported.link}")}">Open this view as I had it</a>'
    html += f"<p>{opener if reported.link else 'This view is too large for a link.'}</p>"
    return html + f"<details><summary>All its settings</summary>{settings_table(state.start)}</details>"
