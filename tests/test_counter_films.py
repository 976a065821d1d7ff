"""What plays on the pages Overflow and Forgetting, and what their sweeps show while they run."""

import base64
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from PIL import Image

from sdm_core.experiments import forgetting, history, overflow, overwrite, rehearsal, retention, saturation
from sdm_core.figures import forgetting as figures
from sdm_core.figures import overflow as overflow_figures
from sdm_core.rules import Exact, Wrapping


class Watcher:
    def __init__(self):
        self.previews = []

    def __call__(self, done):
        pass

    def preview(self, so_far):
        self.previews.append(so_far)


def previews_of(experiment, settings):
    watcher = Watcher()
    final = experiment.run(settings, watcher)
    return [so_far() for so_far in watcher.previews], final


def shown_in(panel, frame):
    """The one group that a panel shows in this frame."""
    groups = ElementTree.fromstring(panel.svg()).findall("{*}g")
    (group,) = (g for g in groups if int(g.get("data-from")) <= frame <= int(g.get("data-to", frame)))
    return group


def pixels_of(group):
    png = base64.b64decode(group.find("{*}image").get("href").partition(",")[2])
    return np.array(Image.open(io.BytesIO(png))).astype(int)


def test_each_frame_of_a_history_is_the_end_of_a_shorter_one():
    result = history.run(history.Settings(writes=100, favourite=0.1, locations=600))
    drawing = figures.counters(result)
    assert result.moments[[0, -1]].tolist() == [0, 100]
    for frame, writes in enumerate(result.moments.tolist()):
        shorter = history.run(result.settings.changed(writes=writes))
        np.testing.assert_allclose(result.snapshots[:, frame], shorter.counters)
        np.testing.assert_array_equal(result.errors_by_moment[:, frame], shorter.errors)
        assert drawing.film.captions[frame] == "After " + shorter.summary.partition(".")[0].replace(" so far", "")
        for panel, counters in zip(drawing.panels, shorter.counters, strict=True):
            clear = 31
            np.testing.assert_array_equal(np.sign(pixels_of(shown_in(panel, frame)) - clear), np.sign(counters))
    assert all((counts.sum(axis=1) == 500 * 32).all() for counts in result.histograms)


def test_the_snapshots_of_one_word_count_its_writes_and_wrap():
    result = history.run(history.Settings(rules=(Exact(), Wrapping(bits=4)), writes=16, favourite=1))
    votes = np.outer(result.moments, 2 * result.settings.random_words(1)[0, :32].astype(int) - 1)
    nearest_row = result.snapshots[:, :, 0]
    np.testing.assert_array_equal(nearest_row, [votes, (votes + 8) % 16 - 8])


@pytest.mark.parametrize("repeats", [20, 200])
def test_each_frame_of_a_rehearsal_is_the_read_that_its_caption_names(repeats):
    settings = rehearsal.Settings(rules=(Exact(), Wrapping(bits=4)), repeats=repeats, locations=300)
    drawing = figures.recalled(rehearsal.run(settings))
    assert drawing.film.captions[-1] == f"Read after {repeats} rehearsals"
    for frame in 0, 7, 8, 16, drawing.film.count - 1:
        shorter = rehearsal.run(settings.changed(repeats=int(drawing.film.captions[frame].split()[2])))
        for panel, output in zip(drawing.panels[1:], shorter.outputs, strict=True):
            np.testing.assert_array_equal(pixels_of(shown_in(panel, frame)).ravel(), output)


def test_a_drawing_rests_on_its_last_frame_and_stays_small():
    for drawing in (
        figures.counters(history.run(history.Settings(writes=1000))),
        figures.recalled(rehearsal.run(rehearsal.Settings(repeats=100))),
    ):
        assert len(drawing.html()) < 150_000
        panel = drawing.panels[2]
        (at_rest,) = (g for g in ElementTree.fromstring(panel.svg()).findall("{*}g") if g.get("display") != "none")
        assert at_rest.attrib == shown_in(panel, drawing.film.count - 1).attrib


def test_one_moment_has_nothing_to_play():
    assert figures.counters(history.run(history.Settings(writes=0))).film is None
    assert figures.recalled(rehearsal.run(rehearsal.Settings(repeats=1))).film is None


def test_charts_over_time_can_be_played():
    assert overflow_figures.counters(overflow.run(overflow.Settings())).film
    assert overflow_figures.argument(saturation.run(saturation.Settings())).film
    assert figures.error_by_age(forgetting.run(forgetting.Settings(words=40, runs=1))).film
    assert figures.writes_needed(overwrite.run(overwrite.Settings(rehearsals=3))).film


@pytest.mark.parametrize(
    ("experiment", "draw", "tasks_a_run"),
    [(forgetting, figures.error_by_age, 6), (retention, figures.error_by_step, 12)],
)
def test_a_sweep_shows_its_first_run_point_by_point_and_then_each_further_run(experiment, draw, tasks_a_run):
    settings = experiment.Settings(words=60, runs=2, locations=500)
    previews, final = previews_of(experiment, settings)
    one_run = experiment.run(settings.changed(runs=1)).table()
    assert len(previews) == 2 * tasks_a_run
    for tasks, preview in enumerate(previews[:-1], 1):
        table = preview.table()
        assert len(table) == len(one_run) // tasks_a_run * min(tasks, tasks_a_run)
        assert len(table.merge(one_run)) == len(table)
        assert "one run" in draw(preview).layout["yaxis"]["title"]["text"]
    assert_frame_equal(previews[-1].table(), final.table())
    assert_frame_equal(final.table(), experiment.run(settings).table())
