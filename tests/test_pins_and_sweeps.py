"""Pins and sweeps in the app, without a browser."""

import json
import math
import re
import sys
from copy import deepcopy
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from test_pages import AWKWARD, check_figures, start

from sdm_core import InputError
from sdm_core._engine.progress import quiet
from sdm_core._engine.streams import Stream
from sdm_core.experiments import capacity, geometry, history, overlap, pictures, sweep
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.sweeping import table_of
from sdm_core.explorer import exports, jobs, links, saved_work, sweep_findings, sweep_run
from sdm_core.explorer.budget import JOBS, key_of, peak_of
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, default
from sdm_core.explorer.changes import differences
from sdm_core.explorer.comparisons import Comparisons, Pin
from sdm_core.explorer.report import report
from sdm_core.explorer.session import Session
from sdm_core.explorer.sweep_plan import Axis, SweepPlan, second_settings, suggested_axis, sweepable
from sdm_core.explorer.sweep_run import SweepJob
from sdm_core.figures import style
from sdm_core.figures.chart import Chart
from sdm_core.figures.gallery import figures_of
from sdm_core.figures.pins import PinnedFigure, underlaid
from sdm_core.figures.sweep import EVENT, sweep_chart
from sdm_core.rules import Exact, Sarsa

SAMPLES = Path(__file__).parent / "samples/v1"
WITH_TOOLS = [view for view in VIEWS if PAGE_OF[view].chapter]


def pinned(*all_settings, plan=None):
    comparisons = Comparisons(sweep=plan)
    for settings in all_settings:
        comparisons = comparisons.with_pin(settings)
    return comparisons


def plan_of(seeds=1, heatmap=False, **values):
    along, *across = (Axis(setting=setting, values=tuple(each)) for setting, each in values.items())
    return SweepPlan(along=along, across=across[0] if across else None, seeds=seeds, heatmap=heatmap)


def found(settings, plan):
    outcomes = SweepJob(settings, plan, "visitor").run(quiet).outcomes
    return sweep_findings.gather(outcomes, plan, settings, sweep_findings.measures_in(outcomes, {}))


@pytest.mark.parametrize("view", VIEWS)
def test_the_gallery_has_the_figures_of_the_page(view, draw):
    screen = draw(start(view))
    assert [figure.title for figure in figures_of(screen.result)] == [figure.title for figure in screen.figures]


@pytest.mark.slow
@pytest.mark.parametrize("view", WITH_TOOLS)
def test_every_view_draws_and_exports_a_pin_and_a_sweep(view, draw):
    settings = start(view)
    axis = suggested_axis(settings, sweepable(settings)[0], {}, few=True)
    other = next(new for value in axis.values if (new := settings.with_values({axis.setting: value})) != settings)
    comparisons = pinned(other, plan=SweepPlan(along=axis))
    screen = draw(settings, comparisons)
    check_figures(screen)
    (comparison,) = screen.compared
    assert comparison.settings
    assert not screen.pinned[0].problem
    assert len(screen.swept) == len(axis.values)
    page = report(screen.result, screen.figures, screen.compared, screen.swept, screen.sweep_summary)
    assert "From pin A to now" in page
    exec(exports.snippet(settings, comparisons), script := {})
    assert script["pin_a"].settings == other
    if not VIEWS[view].timed:
        pd.testing.assert_frame_equal(script["swept"], table_of(screen.swept), check_exact=True)


@pytest.mark.parametrize("view", WITH_TOOLS)
def test_every_number_and_choice_has_values_to_sweep_that_include_its_own(view):
    settings = default(view)
    for path in sweepable(settings):
        axis = suggested_axis(settings, path, settings.rules_in_use())
        axis.check(settings)
        assert len(axis.values) > 1, path
        assert getattr(settings.owner_of(path), path.rpartition(".")[2]) in axis.values
        for value in axis.values:
            settings.with_values({path: value})


def test_pinned_curves_lie_under_the_live_ones_and_the_line_has_both_runs_numbers(draw):
    old, new = capacity.Settings(words=20), capacity.Settings(words=50)
    screen = draw(new, pinned(old))
    before, after = capacity.run(old), capacity.run(new)
    faint, *_ = next(figure for figure in screen.figures if figure.title == "Share recalled").traces
    assert faint["opacity"] < 0.5
    np.testing.assert_array_equal(np.array(faint["y"], float), before.table().recalled)
    assert (
        screen.compared[0]
        .sentence(1)
        .startswith(
            f"Stored words T: 20 → 50. Recall distance: {before.recall_distance:.0f} → {after.recall_distance:.0f} bits"
        )
    )


@pytest.mark.slow
@pytest.mark.parametrize("view", WITH_TOOLS)
def test_every_preset_can_be_pinned_under_the_default_and_the_other_way_round(view, draw):
    usual = start(view)
    presets = getattr(sys.modules[type(usual).__module__], "PRESETS", {})
    for other in usual, *(usual.changed(**changes) for changes in presets.values()):
        if other.bytes_needed() < 10**8:
            for live, pin in {(usual, other), (other, usual)}:
                screen = draw(live, pinned(pin))
                check_figures(screen)
                assert all(figure.figure() for figure in screen.figures if isinstance(figure, Chart))


def test_a_drag_leaves_the_pinned_figures_as_they_were(draw):
    screen = draw(geometry.Settings(address_bits=100), pinned(geometry.Settings(address_bits=1000)))
    (kept,) = screen.pinned[0].figures
    assert kept.figure.spec() == deepcopy(figures_of(geometry.run(geometry.Settings(address_bits=1000)))[0].spec())
    assert screen.figures[0].layout["xaxis"]["range"] == [-0.5, 1000.5]


def test_a_pinned_drawing_takes_no_clicks_and_its_labels_stay_text(draw):
    own = pictures.Settings(own=AWKWARD, builtin="none", picture=2)
    screen = draw(pictures.Settings(), pinned(own))
    assert screen.figures[1].title.startswith("Pin A")
    assert "&lt;b&gt;x" in screen.figures[1].html()
    machine = draw(default("machine"), pinned(default("machine").changed(radius=4)))
    assert ["data-cells" in figure.html() for figure in machine.figures] == [True, False]


def test_a_pin_that_is_refused_says_so_and_leaves_the_view_drawn(draw):
    screen = draw(capacity.Settings(), pinned(capacity.Settings(address_bits=10_000, locations=2_000_000)))
    assert "the server allows" in screen.compared[0].sentence()
    assert len(screen.figures) == 3


def test_differences_name_rules_and_material():
    old = history.Settings(rules=(Exact(), Sarsa(step=0.1)))
    assert differences(old, history.Settings(rules=(Sarsa(step=0.2),), seed=3)) == [
        "Seed: 0 → 3",
        "Counter rules: without Exact",
        "SARSA step α: 0.1 → 0.2",
    ]
    assert differences(pictures.Settings(), pictures.Settings(canvas="1" * 256)) == ["Canvas: changed"]


def test_three_pins_keep_their_letters_and_each_change_can_be_undone():
    session = Session()
    for words in 10, 20, 20, 30:
        session.compare("capacity", session.comparisons("capacity").with_pin(capacity.Settings(words=words)))
    with pytest.raises(InputError, match="3 pins"):
        session.comparisons("capacity").with_pin(capacity.Settings(words=40))
    three = session.comparisons("capacity")
    session.compare("capacity", three.without_pin("A"))
    assert [(pin.letter, pin.settings.words) for pin in session.comparisons("capacity").pins] == [("B", 20), ("C", 30)]
    session.undo(PAGE_OF["capacity"])
    session.change(capacity.Settings(words=5))
    session.reset("capacity")
    assert session.comparisons("capacity") == three
    session.open([capacity.Settings()], "capacity", "Opening this link")
    assert "3 pins of yours" in session.question.text


def test_a_link_holds_imported_patterns_once_and_a_pin_keeps_those_that_were_removed():
    own = pictures.Settings().with_imported(PatternSet.of(Stream(0, "own").words(90, 256)))
    comparisons = pinned(*(own.changed(noise=noise) for noise in (0.1, 0.3, 0.4)))
    assert len(links.query(own, comparisons)) < len(links.query(own)) + 200
    assert links.read_link(links.link(own, comparisons=comparisons)) == (own, comparisons)
    saved = saved_work.loads(saved_work.dumps([own.without_own()], "pictures", {"pictures": comparisons}))
    assert saved.comparisons == {"pictures": comparisons}


def test_the_stored_samples_of_pins_and_a_sweep_open_whole():
    linked = links.read_link((SAMPLES / "comparisons-link.txt").read_text().strip())
    saved = saved_work.loads((SAMPLES / "comparisons-work.json").read_bytes())
    assert linked == (saved.views["capacity"], saved.comparisons["capacity"])
    assert [(pin.settings.words, pin.settings.rule) for pin in linked.comparisons.pins] == [
        (20, Exact()),
        (50, Sarsa()),
    ]
    assert linked.comparisons.sweep.axes(linked.settings) == {
        "seed": [0, 1],
        "rule": [Exact(), Sarsa()],
        "words": [10, 100],
    }


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("pins", [1], "up to three pins"),
        ("pins", {"D": {}}, "up to three pins"),
        ("pins", {"A": 3}, "In pin A"),
        ("pins", {"B": {"radius": 999}}, "In pin B: radius"),
        ("sweep", "x", "In the sweep"),
        ("sweep", {"along": {"setting": "<b>", "values": [1]}}, "not a setting that can be swept"),
        ("sweep", {"along": {"setting": "radius", "values": ["<b>"]}}, "not a value of"),
        ("sweep", {"along": {"setting": "radius", "values": [[1]]}}, "not a value of"),
        ("sweep", {"along": {"setting": "radius", "values": [math.nan]}}, "not a value of"),
        ("sweep", {"along": {"setting": "radius", "values": [1, 1]}}, "listed twice"),
        ("sweep", {"along": {"setting": "radius", "values": list(range(17))}}, "at most 16"),
        ("sweep", {"along": {"setting": "radius", "values": [1]}, "seeds": 21}, "at most 20"),
    ],
)
def test_a_link_with_bad_pins_or_a_bad_sweep_is_refused_by_name(part, value, message):
    with pytest.raises(InputError, match=message):
        links.read_link(f"http://localhost/geometry?{part}={quote(json.dumps(value))}")


def test_the_points_are_the_mean_and_spread_of_the_librarys_sweep():
    settings, plan = geometry.Settings(seed=7), plan_of(seeds=4, radius=[105, 111, 300], locations=[500, 2000])
    swept = found(settings, plan)
    table = sweep(settings, locations=[500, 2000], radius=[105, 111, 300], seed=range(7, 11))
    by_point = table.groupby(["locations", "radius"])[table.columns[3]]
    np.testing.assert_allclose(swept.means.ravel(), by_point.mean())
    np.testing.assert_allclose(swept.spreads.ravel(), by_point.std())
    assert list(swept.gaps) == [(0, 2), (1, 2)]
    assert "× at 300: “Radius r (bits)” should be at most 256" in sweep_findings.about_gaps(swept)
    assert re.search(r"highest .* = 111, .* = 2,000; lowest .* = 105, .* = 500", sweep_findings.verdict(swept))
    for heatmap in False, True:
        json.dumps(sweep_chart(swept, heatmap).spec(), allow_nan=False)
        assert sweep_chart(swept, heatmap).figure().data


def test_a_sweep_can_be_drawn_from_any_number_of_its_runs():
    settings, plan = geometry.Settings(), plan_of(seeds=2, radius=[105, 300], locations=[500, 2000])
    outcomes = SweepJob(settings, plan, "visitor").run(quiet).outcomes
    for count in range(len(outcomes)):
        some = outcomes[:count]
        swept = sweep_findings.gather(some, plan, settings, sweep_findings.measures_in(some, {}))
        assert swept.counts.sum() == (count + 1) // 2
        assert all(isinstance(sweep_chart(swept, heatmap), Chart) for heatmap in (False, True))


def test_a_sweep_runs_nothing_twice(monkeypatch):
    settings = capacity.Settings(seed=4321, cues=5)
    JOBS.submit(key_of(settings), 0, lambda _: capacity.run(settings), "visitor").future.result(30)
    made, make = [], capacity.Settings.memory
    monkeypatch.setattr(capacity.Settings, "memory", lambda self, **more: made.append(self.words) or make(self, **more))
    first, second = (SweepJob(settings, plan_of(words=words), "visitor") for words in ([10, 100], [10, 20, 100]))
    first.run(quiet)
    second.run(quiet)
    assert made == [10, 20]
    assert SweepJob(settings.changed(words=77), first.plan, "another").key == first.key
    assert SweepJob(settings.changed(radius=110), first.plan, "visitor").key != first.key


def test_a_point_over_the_budget_is_a_gap_and_the_job_reserves_the_largest_that_fits():
    settings, plan = capacity.Settings(address_bits=1000, cues=2), plan_of(locations=[100, 1000, 2_000_000])
    assert SweepJob(settings, plan, "visitor").needs == peak_of(settings.changed(locations=1000))
    assert "the server allows" in found(settings, plan).gaps[0, 2]


def test_a_sweep_past_the_time_limit_keeps_what_it_has(draw, monkeypatch):
    def too_long(self, job):
        def progress(done):
            if isinstance(job.key[0], str) and "seed" in job.key[0] and done >= 0.5:
                raise jobs.TooLongError("Too long.")

        return progress

    monkeypatch.setattr(jobs.Jobs, "_progress", too_long)
    screen = draw(geometry.Settings(seed=99), pinned(plan=plan_of(radius=[100, 105, 110, 115])))
    assert len(screen.swept) == 2
    assert screen.tab.halted["sweep"].reason == "Too long."


def test_a_slow_view_starts_with_fewer_seeds(monkeypatch):
    assert sweep_run.affordable_seeds(geometry.Settings(), 9, "visitor") == 5
    monkeypatch.setattr(JOBS, "seconds_for", lambda key: 3)
    assert sweep_run.affordable_seeds(geometry.Settings(), 9, "visitor") == 1


def test_a_click_on_a_point_goes_to_its_settings(draw):
    tab = draw(history.Settings(), pinned(plan=plan_of(**{"Sarsa.step": [0.01, 0.5], "writes": [50, 60]}))).tab
    tab.handlers[EVENT]("0 1")
    assert tab.session.get("history") == history.Settings(writes=50).with_rule_tuned(Sarsa(step=0.5))


def test_a_pins_letter_is_on_a_point_that_no_live_curve_has():
    live, pinned = (Chart("", "x", "y").line("a", [0, 1, x], [0, 5, 10], style.MEASURED) for x in (2, 3))
    letters = underlaid(live, [PinnedFigure("A", pinned)]).traces[-1]
    assert (letters["x"], letters["y"], letters["text"]) == ([3], [10], ["A"])


def test_a_pin_at_another_distance_adds_only_its_mark_to_the_shared_rows():
    live, pinned = (figures_of(overlap.run(overlap.Settings(distance=d)))[-1] for d in (33, 71))
    both = underlaid(live, [PinnedFigure("A", pinned)])
    assert both.traces == live.traces
    assert [mark["x0"] for mark in both.layout["shapes"]] == [33, 71]


def test_letters_keep_clear_of_one_another():
    live = Chart("", "x", "y").line("a", [0, 50, 100], [9, 9, 9], style.MEASURED)
    first, second = (Chart("", "x", "y").line("a", [0, 50, 100], [0, y, 100], style.MEASURED) for y in (50, 51))
    second.points("b", [50], [52], style.MEASURED)  # has no clear place, and its pin has a letter already
    letters = underlaid(live, [PinnedFigure("A", first), PinnedFigure("B", second)]).traces[-1]
    assert (letters["x"], letters["y"], letters["text"]) == ([50, 0], [50, 0], ["A", "B"])


def test_the_pins_copies_of_a_curve_are_one_trace_that_tells_them_apart():
    live, first, second = (Chart("", "x", "y").line("a", [0, 1], [0, top], style.MEASURED) for top in (1, 2, 3))
    second.line("b", [0, 1], [4, 5], style.MEASURED)
    both, alone, *_ = underlaid(live, [PinnedFigure("A", first), PinnedFigure("B", second)]).traces
    assert (both["x"], both["y"]) == ([0, 1, None, 0, 1, None], [0, 2, None, 0, 3, None])
    assert both["hovertext"] == ["Pin A"] * 3 + ["Pin B"] * 3
    assert (alone["name"], alone["y"]) == ("Pin B: b", [4, 5])


def test_a_pinned_cloud_is_thinned_evenly_and_the_live_one_is_whole():
    live, pinned = (Chart("", "x", "y").points("a", range(400), np.arange(400) * up, style.MEASURED) for up in (1, 2))
    faint, whole, _ = underlaid(live, [PinnedFigure("A", pinned)]).traces
    assert (faint["x"], faint["y"]) == (list(range(0, 400, 4)), list(range(0, 800, 8)))
    assert len(whole["x"]) == 400


def test_the_table_has_the_pins_rows_under_their_letters_and_settings():
    live, pin = (geometry.run(geometry.Settings(address_bits=10, radius=radius)) for radius in (3, 4))
    table = exports.with_pins(live, {Pin("B", pin.settings): pin.table()})
    assert table.iloc[:, :2].drop_duplicates().to_dict("list") == {"pin": ["now", "B"], "setting_radius": [3, 4]}
    pd.testing.assert_frame_equal(table[table.pin == "B"].iloc[:, 2:].reset_index(drop=True), pin.table())


def test_a_choice_of_rule_is_not_offered_with_one_rules_parameter():
    settings = capacity.Settings(rule=Sarsa())
    assert {"rule", "Sarsa.step"} <= set(second_settings(settings, "words"))
    assert "Sarsa.step" not in second_settings(settings, "rule")
    assert "rule" not in second_settings(settings, "Sarsa.step")


def test_the_verdict_says_when_seeds_matter_as_much_as_the_setting():
    idle, telling = (found(geometry.Settings(), plan_of(5, locations=[2000, most])) for most in (2100, 20_000))
    assert ["differ as much" in sweep_findings.verdict(swept) for swept in (idle, telling)] == [True, False]
