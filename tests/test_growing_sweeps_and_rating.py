"""Sweeps that draw as they go, Play on iterated reads, and arguments that are rated by clicking."""

import json
from types import SimpleNamespace
from xml.etree import ElementTree

import pandas as pd
import pytest
from scipy.stats import spearmanr

from sdm_core import InputError
from sdm_core._engine.progress import quiet
from sdm_core.experiments import capacity, induction, letters, load, people
from sdm_core.experiments._shared.induction_task import CONCLUSIONS
from sdm_core.explorer import links
from sdm_core.explorer.jobs import Job
from sdm_core.figures import capacity as capacity_figures
from sdm_core.figures import induction as induction_figures
from sdm_core.figures import letters as letter_figures
from sdm_core.figures import rating_form
from sdm_core.ui import running
from sdm_core.ui.tab import Tab


class Previews(list):
    """A progress that keeps every preview."""

    def __call__(self, done):
        pass

    def preview(self, so_far):
        self.append(so_far())


SWEEPS = {
    letters: (
        letters.Settings(locations=(512, 2048), write_radii=(0, 2), runs=2),
        lambda result: [letter_figures.figure_3(result), letter_figures.empty_reads(result)],
    ),
    induction: (induction.Settings(locations=(128, 256), write_radii=(0, 1), runs=2), induction_figures.by_locations),
    load: (
        load.Settings(words=50),
        lambda result: [capacity_figures.error_by_load(result), capacity_figures.radius_by_load(result)],
    ),
}


@pytest.mark.parametrize("experiment", SWEEPS, ids=lambda module: module.__name__)
def test_each_preview_adds_points_that_are_already_final(experiment):
    settings, charts_of = SWEEPS[experiment]
    experiment.run(settings, previews := Previews())
    final = experiment.run(settings).table()
    measure = "error" if experiment is load else "correlation"
    keys = [name for name in ("sampling", "locations", "write_radius", "radius", "words") if name in final]
    counts = []
    for result in previews:
        known = result.table().dropna(subset=measure).set_index(keys)
        pd.testing.assert_frame_equal(known, final.set_index(keys).loc[known.index])
        counts.append(len(known))
        for chart in charts_of(result):
            json.dumps(chart.spec(), allow_nan=False)
    assert len(counts) >= 4
    assert counts == sorted(set(counts))
    assert counts[-1] == len(final)


def test_a_sweep_that_failed_between_two_drawings_is_not_started_again():
    tab = Tab()
    tab.jobs["slot"] = failed = Job("key", 0)
    failed.future.set_exception(InputError("Too slow."))
    with pytest.raises(InputError, match="Too slow"):
        running.result_of(SimpleNamespace(tab=tab), "slot", "key", 0, lambda _: 1 / 0)


def test_iterated_reads_play():
    assert capacity_figures.trajectories(capacity.run(capacity.Settings(words=10, cues=2))).film


def test_every_button_of_the_form_gives_the_rating_that_it_names():
    settings = people.Settings()
    tree = ElementTree.fromstring(rating_form.form(people.run(settings)).html())
    buttons = [part for part in tree.iter() if part.get("data-send") == "rate"]
    assert len(buttons) == 56
    for button in buttons:
        question, rating = rating_form.chosen(int(button.get("data-value")))
        label = button.get("aria-label").lower()
        assert label.endswith(f": {rating}")
        assert all(animal in label for animal in people.QUESTIONS[question][0])
        rated = settings.with_rating(question, rating)
        assert rated.own_ratings[question] == sum(rated.own_ratings) == rating
        assert rated.with_rating(question, rating) == settings


def test_clicked_ratings_agree_with_the_models_as_scipy_finds():
    settings = people.Settings(own_ratings=(2, 7, 3, 5, 6, 1, 0, 6))
    result = people.run(settings)
    bayes, sdm = settings.answers([premises for premises, _ in people.QUESTIONS], quiet)
    for about, rated, conclusion in ("horses", [0, 1, 2, 3], "horse"), ("all ten", [4, 5, 7], "all"):
        given = [settings.own_ratings[question] for question in rated]
        first, second = (spearmanr(given, each[rated, CONCLUSIONS.index(conclusion)])[0] for each in (bayes, sdm))
        found = f"{first:z.3f} with exact Bayes and {second:z.3f} with the memory"
        assert f"About {about}: your ranking correlates (Spearman) {found}" in result.summary
    assert links.open_link(links.link(settings)) == settings


def test_no_agreement_is_given_before_there_is_a_ranking():
    assert people.run(people.Settings()).table().people.isna().all()
    summary = people.run(people.Settings(own_ratings=(4, 4, 4, 0, 1, 0, 0, 0))).summary
    assert "About horses: too few different ratings to rank. About all ten: rate 2 more" in summary


def test_a_file_takes_the_place_of_clicked_ratings():
    loaded = people.Settings(ratings=[(("cow",), "horse", 3), (("chimp",), "horse", 2), (("seal",), "horse", 1)])
    assert people.run(loaded.with_rating(0, 7)).summary == people.run(loaded).summary


@pytest.mark.parametrize("question", [-1, 8])
def test_only_a_question_can_be_rated(question):
    with pytest.raises(InputError, match="question"):
        people.Settings().with_rating(question, 3)
