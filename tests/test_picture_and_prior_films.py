"""What "Pictures" and "Learning the prior" lay open and play, against plain sums and counts."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from sdm_core._engine.progress import quiet
from sdm_core._engine.streams import Stream
from sdm_core.experiments import pictures, prior, prior_change, prior_step, prototype, sequence
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.figures import pictures as figures
from sdm_core.figures import prior as prior_figures
from sdm_core.figures.voters import voters


def nearest(addresses, cue, count):
    gaps = (addresses != cue).sum(axis=1)
    return gaps <= np.sort(gaps)[count - 1]


def counters_of(addresses, words, count):
    return sum(np.outer(nearest(addresses, word, count), 2 * word.astype(int) - 1) for word in words)


def texts_in(drawing, frame):
    """The texts that the player leaves in sight."""

    def visible(element):
        if int(element.get("data-from", 0)) <= frame <= int(element.get("data-to", frame)):
            yield from [element.text] if element.text else []
            for child in element:
                yield from visible(child)

    return [text for panel in drawing.panels for text in visible(ElementTree.fromstring(panel.svg()))]


@pytest.mark.parametrize("changes", [{}, {"placement": "uniform", "read": 2}, {"nearest": 90}, {"read": 6}])
def test_the_ballot_is_that_of_the_read_on_show(changes):
    settings = pictures.Settings(**changes)
    result = pictures.run(settings)
    ballot, memory = result.ballot, settings.memory(result.pictures)
    cue = result.film[result.read - 1]
    counters = counters_of(memory.addresses, result.pictures, memory.nearest)
    voted = nearest(memory.addresses, cue, memory.nearest)
    assert result.read == min(settings.read, len(result.film) - 1)
    assert ballot.activated.tolist() == np.flatnonzero(voted).tolist()
    assert np.array_equal(ballot.sums, counters[voted].sum(axis=0))
    assert np.array_equal(ballot.sums >= 0, result.film[result.read])
    assert np.array_equal(ballot.voted, voted[ballot.rows])
    assert np.array_equal(ballot.counters, counters[ballot.rows])
    assert np.array_equal(ballot.distances, (ballot.addresses != cue).sum(axis=1))
    assert len(set(ballot.rows)) == len(ballot.rows)


def test_each_location_on_show_opens_and_says_whether_it_voted():
    for opened in 0, 20, 47:
        result = pictures.run(pictures.Settings(opened=opened))
        place = min(opened, len(result.ballot.rows) - 1)
        drawing = voters(result)
        assert re.findall(r'aria-label="Location (\d+)"[^>]*aria-pressed="true"', drawing.html()) == [
            str(result.ballot.rows[place])
        ]
        assert ("Only those within" in drawing.legend) == (opened == 47)


def test_an_empty_read_and_a_memory_in_which_all_vote_are_drawn():
    empty = pictures.run(pictures.Settings(placement="uniform", nearest=1, noise=0.5))
    assert empty.empty
    assert figures.filmstrip(empty).film.captions[-1] == "No activated location was ever written."
    tiny = pictures.Settings(builtin="none", own=PatternSet.of(["1001"]), placement="uniform", locations=10)
    assert "Did not vote" not in voters(pictures.run(tiny)).html()


def test_the_clean_up_plays_in_the_order_of_a_read():
    drawing = figures.filmstrip(pictures.run(pictures.Settings(placement="uniform", read=2)))
    assert drawing.film.stages[:5] == ("Cue", "Read 1", "Select", "Vote", "Read 2")
    assert "Who votes" in texts_in(drawing, 2)
    assert "Vote totals" not in texts_in(drawing, 2)


def test_each_frame_of_the_prototype_is_a_memory_of_so_many_copies():
    result = prototype.run(prototype.Settings())
    addresses = result.settings.memory(result.copies).addresses
    drawing = figures.emergence(result)
    for frame in range(9):
        counters = counters_of(addresses, result.copies[: frame + 1], 30)
        word = result.cue
        for _ in range(10):
            word = counters[nearest(addresses, word, 30)].sum(axis=0) >= 0
        assert np.array_equal(result.outputs[frame], word)
        assert np.array_equal(result.sums[frame] >= 0, word)
        assert f"is {(word != result.prototype).sum()} bits off" in drawing.film.captions[frame]
        texts = texts_in(drawing, frame)
        assert (sum(text.startswith("Copy") for text in texts), texts.count("Output")) == (frame + 1, 1)


def test_the_sequence_gains_a_picture_in_each_frame():
    drawing = figures.chain(sequence.run(sequence.Settings(picture=8)))
    assert drawing.film.captions[2] == "Read 2 is 0 bits off “0”."
    assert [texts_in(drawing, frame).count("exact") for frame in range(8)] == list(range(8))
    broken = figures.chain(sequence.run(sequence.Settings(placement="uniform", nearest=1, noise=0.5)))
    assert broken.film.captions[-1] == "Read 1 reaches no written row."


def test_the_prior_is_learnt_from_the_letters_so_far_and_ends_as_if_never_stopped():
    result = prior.run(prior.Settings())
    letters = Stream(0, "letters").sample(letter_stream.ENGLISH, 5000)
    drawing = prior_figures.implied_priors(result)
    for frame, stop in enumerate(result.stops):
        counts = np.bincount(letters[:stop], minlength=26)
        assert np.array_equal(result.history[0, frame], counts)
        shown = [text for text in texts_in(drawing, frame) if text.startswith("distance")]
        assert (len(shown), shown[0]) == (6, f"distance {np.abs(counts / stop - letter_stream.ENGLISH).sum() / 2:.3f}")
    for rule, history in zip(result.settings.rules, result.history, strict=True):
        assert np.array_equal(history[-1], letter_stream.totals(rule, letters, np.array([5000]), quiet)[0])
    assert len(drawing.html()) < 150_000


def test_the_curves_of_the_steps_arrive_one_by_one():
    previews = []

    class Watching:
        def __call__(self, done):
            pass

        def preview(self, so_far):
            previews.append(so_far())

    final = prior_step.run(prior_step.Settings(letters=500), Watching())
    assert [len(prior_figures.by_step(each).traces) for each in previews] == [1, 2, 3, 4, 5]
    for each in previews:
        pd.testing.assert_frame_equal(each.table(), final.table().head(len(each.table())))


def test_the_charts_over_letters_written_can_be_played():
    assert prior_figures.by_step(prior_step.run(prior_step.Settings(letters=100))).film
    assert prior_figures.through_a_change(prior_change.run(prior_change.Settings(before=50, after=50))).film
