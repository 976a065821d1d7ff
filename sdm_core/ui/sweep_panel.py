"""The panel of a sweep: what to measure against what, the chart, and what it shows."""

from collections.abc import Callable
from html import escape
from typing import Any

from sdm_core.errors import InputError
from sdm_core.experiments._shared.measures import Headline
from sdm_core.explorer import sweep_findings
from sdm_core.explorer.changes import title_of
from sdm_core.explorer.sweep_plan import MOST_SEEDS, MOST_VALUES, Axis, SweepPlan, field_at, is_number, second_settings
from sdm_core.explorer.sweep_run import SweepJob
from sdm_core.figures.sweep import EVENT, sweep_chart
from sdm_core.ui import components, running
from sdm_core.ui.components import button, entry, menu, row
from sdm_core.ui.controls import Setting, numbers_in
from sdm_core.ui.screen import Line, Screen

_PATIENCE = 0.08  # seconds. The live result is on the screen by now, and a drag should not wait for the sweep.
_SEEDS = (1, 2, 3, 5, 10, MOST_SEEDS)


def draw(screen: Screen[Any, Any]) -> None:
    """The view's sweep, if it has one. It runs once the live result and the pins are there."""
    tab, channel, settings = screen.tab, screen.channel, screen.settings
    if (plan := screen.comparisons.sweep) is None:
        running.give_up(tab, running.SWEEP_SLOT)
        return
    if tab.sweep is None or (tab.sweep.settings, tab.sweep.plan) != (settings, plan):
        tab.sweep = SweepJob(settings, plan, tab.token)
    job, is_whole = tab.sweep, False
    with screen.above:
        try:
            if not channel.waiting_for:
                screen.swept = running.result_of(
                    channel, running.SWEEP_SLOT, job.key, job.needs, job.run, _PATIENCE
                ).outcomes
                is_whole = running.SWEEP_SLOT not in channel.unfinished
        except running.Stopped:
            pass

    measures = sweep_findings.measures_in(screen.swept, screen.result.headline if screen.result else {})
    swept = sweep_findings.gather(screen.swept, plan, settings, measures)
    chart = sweep_chart(swept, plan.heatmap)
    screen.figures.append(chart)
    screen.on(EVENT, lambda now, point: now.with_values(_values_at(job, point)), cause="Going to this point")
    runs = swept.seeds * swept.means.size
    said = sweep_findings.verdict(swept) if is_whole else f"Measured so far: {len(screen.swept)} of {runs} runs."
    lines: list[Line] = [("note", said)]
    if gaps := sweep_findings.about_gaps(swept):
        lines.append(("problem", gaps))
    screen.sweep_summary = f"{said} {gaps}".strip()
    with screen.sweep_place.container(key="sweep", border=True):
        components.markup("sweep options", _Options(screen, plan).html(measures))
        components.figure("sweep", chart, tab.session.jumps)
        screen.say_of_sweep(*lines)


def _values_at(job: SweepJob, point: str) -> dict[str, Any]:
    """The settings of the point that was clicked."""
    places = [int(place) for place in point.split()][-len(job.plan.swept) :]
    paths = [axis.setting for axis in job.plan.swept]
    if any(place >= len(job.axes[path]) for path, place in zip(paths, places, strict=True)):
        raise InputError("That point is no longer in the sweep.")
    return {path: job.axes[path][place] for path, place in zip(paths, places, strict=True)}


class _Options:
    """The controls of the plan. They read as a sentence: this measure, against these values, for each of those."""

    def __init__(self, screen: Screen[Any, Any], plan: SweepPlan) -> None:
        self.tab, self.view, self.settings, self.plan = screen.tab, screen.name, screen.settings, plan

    def html(self, measures: Headline) -> str:
        plan, labels = self.plan, {name: measure.label for name, measure in measures.items()}
        measure = self._event("measure", lambda now, name: now.changed(measure=name))
        first = [
            menu(measure, "Measure", labels, plan.measure),
            f"<span>against <b>{escape(title_of(self.settings, plan.along.setting))}</b></span>",
            self._values("along", plan.along),
            button(self._event("close", lambda now, _: None), "Close", hint="Close the sweep"),
        ]
        second = [*self._second_setting(), *self._seeds()]
        return f'<section class="sdm-sweep sdm-reveal" aria-label="Sweep">{row(first)}{row(second)}</section>'

    def _second_setting(self) -> list[str]:
        def choose(now: SweepPlan, path: str) -> SweepPlan:
            if not path:
                return now.changed(across=None, heatmap=False)
            return now.changed(across=Setting(self.tab, self.view, path).suggested_axis(few=True))

        plan = self.plan
        chosen = [plan.across.setting] if plan.across else []
        paths = [*second_settings(self.settings, plan.along.setting), *chosen]
        titles = {"": "None"} | {path: title_of(self.settings, path) for path in paths}
        parts = ["<span>Second setting</span>", menu(self._event("second", choose), "Second setting", titles, *chosen)]
        if plan.across:
            flip = self._event("heatmap", lambda now, _: now.changed(heatmap=not now.heatmap))
            parts += [self._values("across", plan.across), button(flip, "Heatmap", pressed=plan.heatmap)]
        return parts

    def _seeds(self) -> list[str]:
        if not self.plan.repeats_seeds(self.settings):
            return []
        counts = {str(count): str(count) for count in sorted({*_SEEDS, self.plan.seeds})}
        event = self._event("seeds", lambda now, count: now.changed(seeds=count))
        return ["<span>Seeds</span>", menu(event, "Seeds", counts, str(self.plan.seeds))]

    def _values(self, side: str, axis: Axis) -> str:
        """A box for a number's values. A choice is tried at all of its own."""
        field, title = field_at(self.settings, axis.setting), title_of(self.settings, axis.setting)
        if field is None or not is_number(field):
            return ""

        def retype(now: SweepPlan, text: str) -> SweepPlan:
            numbers = sorted({_number(word, field.annotation is int) for word in numbers_in(text)})
            if not 1 <= len(numbers) <= MOST_VALUES:
                raise InputError(f"Give 1 to {MOST_VALUES} values of “{title}”, with spaces between them.")
            return now.changed(**{side: Axis(setting=axis.setting, values=tuple(numbers))})

        typed = " ".join(f"{value:.15g}" for value in axis.values)
        return "<span>at</span>" + entry(self._event(f"{side} {axis.setting}", retype), f"Values of {title}", typed)

    def _event(self, name: str, edit: Callable[[SweepPlan, Any], SweepPlan | None]) -> str:
        """Have an event edit the plan, as it is by then."""
        tab, view = self.tab, self.view

        def handle(value: object) -> None:
            if plan := tab.session.comparisons(view).sweep:
                tab.session.compare(view, tab.session.comparisons(view).with_sweep(edit(plan, value)))

        tab.handlers[event := f"sweep {view} {name}"] = handle
        return event


def _number(word: str, whole: bool) -> float:
    try:
        number = float(word)
    except ValueError:
        raise InputError(f"“{word[:20]}” is not a number. List the values with spaces between them.") from None
    if not abs(number) <= 1e15 or (whole and not number.is_integer()):
        raise InputError(f"“{word[:20]}” is not a {'whole ' if whole else ''}number that this setting can have.")
    return int(number) if whole else number
