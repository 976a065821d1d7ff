"""The introduction's story is true, and the two circles are drawn where they lie."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from sdm_core import Memory
from sdm_core._engine.streams import Stream
from sdm_core.experiments import introduction, overlap
from sdm_core.experiments.introduction import ENDING, PICTURES, Settings, run
from sdm_core.figures import circles, geometry, style
from sdm_core.figures.drawing import Panel
from sdm_core.figures.introduction import figure


@pytest.mark.parametrize("picture", range(len(PICTURES)))
def test_the_story_is_true_of_every_picture_on_most_seeds(picture):
    def is_true(result):
        table = result.table()
        wrong, shared = table.wrong_bits.tolist(), table.shared_rows.tolist()
        few_outvote_many = 0 < len(result.shared) < len(result.others) and wrong[1] < wrong[0]
        return few_outvote_many and wrong[1] > 0 and shared[1] > shared[0] and wrong[-1] == 0

    holds = [is_true(run(Settings(picture=picture, seed=seed))) for seed in range(20)]
    assert holds[0], "this is the seed that the app shows"
    assert sum(holds) >= 16


def test_every_step_agrees_with_plain_numpy():
    result = run(Settings(picture=2))
    addresses = Memory(256, 4000, 112).addresses
    counters = np.zeros((4000, 256), int)

    def near(word):
        return (addresses != word).sum(axis=1) <= 112

    for word in *PICTURES, *Stream(0, "words").words(16, 256):
        counters[near(word)] += 2 * word.astype(int) - 1
    picture, cue = PICTURES[2], result.path[0]
    assert (cue != picture).sum() == 60
    for before, after in zip(result.path, result.path[1:], strict=False):
        assert np.array_equal(after, counters[near(before)].sum(axis=0) >= 0)
    for word, rows in zip(result.path, result.rows, strict=True):
        a, b = near(picture), near(word)
        assert rows.tolist() == [(a & ~b).sum(), (a & b).sum(), (~a & b).sum(), (~a & ~b).sum()]
    assert np.array_equal(result.shared, counters[near(cue) & near(picture)])
    assert np.array_equal(result.others, counters[near(cue) & ~near(picture)])
    assert np.array_equal(result.counters[0], 2 * picture.astype(int) - 1)
    assert (counters[near(picture)] == result.counters[1]).all(axis=1).any()
    assert (addresses == result.address).all(axis=1).any()


def test_the_opening_loops_through_several_reads_and_a_failure_is_called_one():
    film = figure(run(Settings())).film
    assert (film.starts, film.loops, film.count) == (True, True, 4)
    assert "still has" in run(Settings(noise=128)).summary


def test_nothing_in_the_introduction_is_work_to_undo():
    assert Settings.viewing == set(Settings.model_fields)


@pytest.mark.parametrize("step", range(ENDING + 1))
def test_every_step_draws_small_figures_at_any_noise(step, draw):
    assert draw(Settings(step=step)).said
    for noise in 0, 1, 60, 128:
        html = figure(run(Settings(step=step, noise=noise, location=introduction.LOCATIONS - 1))).html()
        ElementTree.fromstring(html)
        assert len(html) < 150_000


@pytest.mark.parametrize("apart", [0, 1, 20, 128, 256])
def test_the_plane_keeps_both_distances(apart):
    first, second = overlap.run(overlap.Settings(distance=apart, runs=1)).distances
    x, y = circles.plane(first, second, apart)
    assert np.hypot(x, y) == pytest.approx(first)
    assert np.hypot(x - apart, y) == pytest.approx(second)


def test_the_distances_of_shared_rows_give_its_counts():
    result = overlap.run(overlap.Settings())
    a, b = result.distances <= 111
    assert result.rows == ((a & ~b).sum(), (a & b).sum(), (~a & b).sum())
    assert len(geometry.two_cues(result).html()) < 150_000


@pytest.mark.parametrize("rows", [(95, 29, 106, 3770), (120, 1, 110, 3769), (120, 0, 110, 3770), (0, 124, 0, 3876)])
def test_the_sketch_has_a_dot_for_each_row_in_the_right_circles(rows):
    panel = Panel(440, 440)
    circles.sketch(panel, rows, ("word", "cue"))
    shapes = list(ElementTree.fromstring(panel.svg()))
    rims = [[float(shape.get(name)) for name in ("cx", "cy", "r")] for shape in shapes if shape.get("r", "5") != "5"]
    regions = (style.BLUE, [True, False]), (style.ACTIVE, [True, True]), (style.PINK, [False, True])
    for count, (colour, inside) in zip(rows, regions, strict=False):
        (path,) = (shape.get("d") for shape in shapes if shape.get("stroke") == colour and "d" in shape.attrib)
        dots = re.findall(r"M(\d+) (\d+)", path)
        assert len(dots) == count
        for x, y in dots:
            assert [np.hypot(int(x) - cx, int(y) - cy) <= r for cx, cy, r in rims] == inside


@pytest.mark.parametrize("picture", range(len(PICTURES)))
def test_the_vote_is_called_a_win_only_when_it_is_clear(picture):
    assert "rows win" in run(Settings(step=introduction.VOTE, picture=picture)).summary
    assert "rows win" not in run(Settings(step=introduction.VOTE, picture=picture, noise=128)).summary
