"""Every view without a browser: its figures, its exports, and both ends of every control."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Literal, get_args, get_origin
from xml.etree import ElementTree

import pandas as pd
import pytest

from sdm_core._engine.streams import Stream
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer import exports
from sdm_core.explorer.budget import JOBS
from sdm_core.explorer.catalogue import PAGE_OF, VIEWS, default, view_name
from sdm_core.explorer.changes import off_default
from sdm_core.explorer.lessons.shelf import BUILT_IN
from sdm_core.explorer.report import report
from sdm_core.explorer.session import Session
from sdm_core.figures import style
from sdm_core.figures.chart import Chart
from sdm_core.model import hints_of
from sdm_core.rules import Sarsa
from sdm_core.ui.tab import refusal_of

ROOT = Path(__file__).parent.parent
SMALL = {  # so that sweeps are quick
    "letters": {"runs": 2, "locations": (512, 2048), "write_radii": (0, 2)},
    "induction": {"runs": 2, "locations": (128, 1024)},
    "prior_step": {"letters": 2000},
    "guard": {"locations": 100},
}
AWKWARD = PatternSet.of(Stream(0, "own").words(5, 64), ["0011", "=1+1", "<b>x</b>", "$x$\x01\x0b", '"</script>'])


def start(view):
    return VIEWS[view].settings(**SMALL.get(view, {}))


def check_figures(screen):
    for figure in screen.figures:
        if isinstance(figure, Chart):
            json.dumps(figure.spec(), allow_nan=False)
            assert all(figure.layout[axis]["title"]["text"] for axis in ("xaxis", "yaxis"))
            assert any(value is not None for trace in figure.traces for value in trace["y"]), "an empty chart"
        else:
            tree = ElementTree.fromstring(figure.html())
            texts = [
                *tree.itertext(),
                *(value for part in tree.iter() for name, value in part.items() if name != "href"),
            ]
            assert not re.search(r"nan\b|\binf\b", " ".join(texts))
    assert screen.said
    assert not re.search(r"\b(nan|inf)\b", screen.said)


@pytest.mark.parametrize("name", VIEWS)
def test_each_view_draws_exports_and_has_a_snippet_with_the_same_numbers(name, draw):
    screen = draw(start(name))
    assert screen.figures
    check_figures(screen)
    page = report(screen.result, screen.figures)  # this also has Plotly validate each chart
    assert not re.search(r"<(script|link|img)[^>]* (src|href)=", page)
    assert exports.table_csv(screen.result.table()).count(b"\r\n") == len(screen.result.table()) + 1
    exec(exports.snippet(screen.settings), script := {})
    ours, theirs = (
        each.table().drop(columns="microseconds_per_write", errors="ignore")
        for each in (screen.result, script["result"])
    )
    pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def extremes(settings):
    """Both ends of every slider, every choice, and both states of every switch."""
    for name, field in type(settings).model_fields.items():
        if span := hints_of(field).span:
            low, high = span
            yield from ({name: value} for value in (low, min(high, settings.ceilings().get(name, high))))
        elif field.title and get_origin(field.annotation) is Literal:
            yield from ({name: value} for value in get_args(field.annotation) if value not in settings.unavailable())
        elif field.annotation is bool:
            yield {name: not getattr(settings, name)}
    for rule in getattr(settings, "rules", ()):
        for name, field in type(rule).model_fields.items():
            for value in hints_of(field).span or [32]:
                yield {"rules": (type(rule)(**{name: value}),)}


@pytest.mark.slow
@pytest.mark.parametrize("name", VIEWS)
def test_every_control_at_both_ends_of_its_range(name, draw, monkeypatch):
    monkeypatch.setattr(JOBS, "budget", 300_000_000)
    for changes in extremes(start(name)):
        if changes.get("runs", 0) < 1000:  # a thousand runs are only the same run, more often
            screen = draw(start(name).changed(**changes))
            check_figures(screen)
            assert screen.result or re.search("would fit|Raise it", screen.said), changes


@pytest.mark.parametrize("name", VIEWS)
@pytest.mark.slow
def test_every_button_gives_a_view_that_draws(name, draw, monkeypatch):
    monkeypatch.setattr(JOBS, "budget", 300_000_000)
    tab, reached = draw(start(name)).tab, set()
    fields = type(start(name)).model_fields
    for event in [event for event in tab.handlers if re.match(rf"{name}\.(?!paint)(?!\w+\.\w)", event)]:
        if event.partition(".")[2] in fields:  # a slider
            continue
        tab.session = Session()
        tab.session.change(start(name))
        if not refusal_of(tab.handlers[event], None):
            reached.add(tab.session.get(name))
    for settings in reached:
        check_figures(draw(settings))
    assert reached or name == "people"


@pytest.mark.parametrize("name", [name for name in VIEWS if PAGE_OF[name].path in ("memory", "pictures", "letters")])
def test_own_patterns_work_and_their_labels_stay_text(name, draw):
    settings = start(name)
    if name == "machine":
        settings = settings.after_patterns(AWKWARD).changed(step=0, bit=3)
    elif name == "classify":
        settings = settings.changed(labelled=AWKWARD.followed_by(AWKWARD))
    elif PAGE_OF[name].path == "pictures":
        settings = settings.changed(own=AWKWARD, builtin="none", picture=2)
    else:
        settings = settings.with_own(AWKWARD)
    screen = draw(settings)
    check_figures(screen)
    page = report(screen.result, screen.figures)
    assert "<b>x</b>" not in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    exec(exports.snippet(settings), script := {})
    assert script["settings"] == settings


@pytest.mark.parametrize(
    "task", [task for lesson in BUILT_IN.values() for task in lesson.tasks], ids=lambda task: view_name(task.start)
)
def test_each_task_of_the_lesson_draws(task, draw):
    for settings in task.start, task.end:
        assert draw(settings).figures


WARM = """
import sys, threading
from numba.core import event
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.explorer.warm_up import warm_up
from sdm_core import rules
from sdm_core.experiments import machine, overflow

with event.install_recorder("numba:compile") as warming:
    warm_up(threading.Event())
imported = 'sklearn.neighbors' in sys.modules
with event.install_recorder("numba:compiler_lock") as later:
    for view in VIEWS.values():
        view.run(view.settings(**{"runs": 1} if view.name in ("letters", "induction") else {}))
    for rule in *rules.every_rule(), rules.Wrapping(bits=40), rules.Clamped(limit=500), rules.Leaky(precision=32):
        machine.run(machine.Settings(rule=rule, bit=1).after_write(40_000).at_step(0))
        overflow.run(overflow.Settings(rules=(rule,)))
print(len(warming.buffer), len(later.buffer), imported)
"""


@pytest.mark.slow
def test_a_second_process_compiles_nothing_and_no_view_waits_for_the_compiler():
    outputs = [
        subprocess.run([sys.executable, "-c", WARM], cwd=ROOT, capture_output=True, text=True, check=True)
        for _ in range(2)
    ]
    assert outputs[1].stdout.split() == ["0", "0", "True"]


def test_the_script_says_how_to_install_and_prints_on_a_windows_console():
    script = exports.snippet(default("overflow"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, env=environment, capture_output=True, check=True)
    assert "pip install" in script
    assert "127 becomes −128" in done.stdout.decode()


@pytest.mark.parametrize("name", VIEWS)
def test_no_refusal_speaks_pydantics_language(name):
    for field in VIEWS[name].settings.model_fields:
        for value in (), (1.5, "x") * 20, "x" * 300_000, -1, 10**30, 0.5, None, {"a": 1}:
            refusal = refusal_of(lambda fields: VIEWS[name].settings(**fields), {field: value})
            assert not re.search(r"(?i)tuple|valid|input|instance|dictionary|\bint\b|\bstr\b|discrim", refusal), refusal


def test_folded_settings_that_are_off_their_defaults_are_listed():
    settings = default("history").changed(locations=500).with_rule_tuned(Sarsa(step=0.5))
    assert off_default(settings, ["radius", "locations", "Sarsa.step", "Sarsa.target"]) == [
        "Locations M: 500, not 2,000",
        "SARSA step α: 0.5, not 0.1",
    ]


def test_no_two_rules_have_the_same_dashes():
    assert len({look.dash for look in style.LOOKS}) == len(style.LOOKS)
