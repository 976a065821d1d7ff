"""The pages Capacity and Geometry: their numbers against independent ones, and what their presets show."""

from itertools import product

import claims
import numpy as np
import pytest
from claims import DEFAULT

from sdm_core.experiments import capacity, designer, geometry, load, overlap
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.explorer.session import Session


def error_at(result, radius, words):
    return result.table().set_index(["radius", "words"]).error[radius, words]


def best_radius(result):
    return result.table().query("best and words == 1000").radius.item()


def share_near_half(result, within):
    """Of the locations, those whose distance is ``within`` a share of the word length from half of it."""
    table = result.table()
    is_near = abs(table.distance / result.settings.address_bits - 0.5) <= within
    return table.observed[is_near].sum() / result.settings.locations


def shared_part(result):
    first_only, both, _ = result.rows
    return both / (first_only + both)


CLAIMS = {
    capacity: {
        DEFAULT: lambda result, _: 0 < result.recall_distance < result.critical / 2,
        "A light load": lambda result, _: 70 < result.recall_distance < 90 and result.critical is None,
        "Overload": lambda result, _: result.recall_distance == 0 and "overloaded" in result.summary,
        "Counters that stop at ±1": lambda result, usual: result.recall_distance > usual().recall_distance / 2,
        "Kanerva's million": None,  # too large for 20 seeds: see test_kanervas_full_size_memory
    },
    load: {
        DEFAULT: lambda result, _: error_at(result, 111, 10) < 0.01 and error_at(result, 111, 1000) > 0.1,
        "Noisy cues": lambda result, usual: error_at(result, 111, 77) > 0.01 > error_at(usual(), 111, 77),
        "A radius too large": lambda result, _: (
            error_at(result, 124, 1000) > 2 * error_at(result, best_radius(result), 1000)
        ),
    },
    designer: {
        DEFAULT: lambda result, _: designer.run(result.settings.changed(check=True)).passed,
        "10,000 long words": lambda result, usual: result.design.locations > 50 * usual().design.locations,
        "Too much to ask": lambda result, _: result.design is None,
    },
    geometry: {
        DEFAULT: lambda result, _: share_near_half(result, 0.1) > 0.99 and 20 <= result.observed <= 60,
        "10 bits": lambda result, _: share_near_half(result, 0.1) < 0.7,
        "1,000 bits": lambda result, _: share_near_half(result, 0.05) > 0.99 and result.observed > 0,
        "10,000 bits": lambda result, _: share_near_half(result, 0.015) > 0.99 and result.observed > 0,
        "A radius too small": lambda result, _: result.observed == 0,
    },
    overlap: {
        DEFAULT: lambda result, _: 0.3 < shared_part(result) < 0.7,  # though 92% of their bits agree
        "Unrelated cues": lambda result, _: shared_part(result) < 0.05,
        "A radius too large": lambda result, _: (
            result.table().set_index("distance").measured[128] > 0.75 * result.table().measured[0]
        ),
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("experiment", "label", "claim"), [case for case in claims.cases(CLAIMS) if case[2]], ids=claims.name_of_case
)
def test_defaults_and_presets_show_their_point(experiment, label, claim):
    claims.assert_shows(experiment, label, claim)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("locations", "words", "reference", "deviation"),
    [(2000, 20, 80, 2), (2000, 50, 58, 3), (2000, 100, 12, 5), (10_000, 100, 55, 4)],
)
def test_the_recall_distance_is_that_of_an_independent_simulation(locations, words, reference, deviation):
    runs = [capacity.run(capacity.Settings(locations=locations, words=words, seed=seed)) for seed in range(20)]
    assert np.mean([result.recall_distance for result in runs]) == pytest.approx(reference, abs=deviation)


def test_the_recall_distance_is_where_the_share_recalled_falls_through_one_half():
    result = capacity.run(capacity.Settings(words=20))
    table = result.table().dropna()
    assert np.interp(result.recall_distance, table.old_distance, table.recalled) == pytest.approx(0.5)
    assert result.summary.startswith(f"The recall distance is {result.recall_distance:.0f} bits")
    assert "no critical distance" in result.summary


def test_unrelated_data_has_to_be_exact_after_one_read():
    table = capacity.run(capacity.Settings(words=20, own_address=False, cues=1)).table().dropna()
    assert (table.recalled == (table.new_distance == 0)).all()


def test_a_lone_word_in_every_row_is_recalled_from_anywhere():
    result = capacity.run(capacity.Settings(words=1, radius=256))
    assert (result.table().recalled == 1).all()
    assert "every distance tried, up to 128 bits" in result.summary


@pytest.mark.slow
def test_the_designers_advice_passes_its_check_across_a_grid():
    grid = product((20, 64, 256, 700), (1, 2, 4, 5, 7, 16, 60), (0, 0.08, 0.2, 0.27, 0.35))
    jobs = [
        designer.Settings(address_bits=bits, words=words, noise=noise, seed=seed, check=True)
        for seed, (bits, words, noise) in enumerate(grid)
    ]
    results = [designer.run(job) for job in jobs if 0 < job.bytes_needed() < 20_000_000]
    assert len(results) > 70
    assert [result.settings for result in results if not result.passed] == []


@pytest.mark.parametrize(("bits", "words", "noise"), [(56, 1557, 0.08), (93, 2762, 0.03)])
def test_the_advice_allows_for_the_pull_of_many_short_words(bits, words, noise):
    assert designer.run(designer.Settings(address_bits=bits, words=words, noise=noise, check=True)).passed


def test_the_check_says_whether_it_passed(monkeypatch):
    settings = designer.Settings(words=5, noise=0.2, check=True)
    assert "The check passed" in designer.run(settings).summary
    monkeypatch.setattr(designer, "designs", lambda _: [designer.Design(locations=100, radius=115)])
    result = designer.run(settings)
    assert result.passed is False
    assert "The check failed" in result.summary


def test_a_check_too_large_to_run_leaves_the_advice_on_the_page(draw):
    screen = draw(designer.Settings(words=100_000, check=True))
    assert screen.said.startswith("Use 32,000,000 locations")
    assert "The check was not run" in screen.said
    assert screen.figures


UNIFORM_VIEWS = [name for name, view in VIEWS.items() if issubclass(view.settings, UniformMemorySettings)]


def edit(session, view, name, *values):
    for value in values:
        session.change(session.edited(view, name, value))
        session.answer(yes=True)


@pytest.mark.parametrize("view", UNIFORM_VIEWS)
@pytest.mark.parametrize("share", [None, 0, 0.39, 1])
def test_the_radius_comes_back_with_the_word_length(view, share):
    session = Session()
    width = session.get(view).address_bits
    if share is not None:
        edit(session, view, "radius", round(share * width))
    radius = session.get(view).radius
    shortest = VIEWS[view].settings.model_json_schema()["properties"]["address_bits"]["minimum"]
    edit(session, view, "address_bits", 200, 64, 35, shortest + 1, shortest)
    edit(session, view, "seed", 3)
    edit(session, view, "address_bits", shortest + 2, 45, 1000, 300, width)
    assert session.get(view).radius == radius


def test_it_comes_back_from_another_view_of_the_page_and_after_undo():
    session = Session()
    edit(session, "geometry", "radius", 100)
    edit(session, "geometry", "address_bits", 30, 12, 10)
    session.undo(next(iter(session.work.histories)))
    edit(session, "overlap", "address_bits", 256)
    assert (session.get("geometry").radius, session.get("overlap").distance) == (100, 20)


def test_a_radius_set_on_the_way_is_the_one_that_follows():
    session = Session()
    edit(session, "geometry", "address_bits", 64)
    edit(session, "geometry", "radius", 32)
    edit(session, "geometry", "address_bits", 11, 256)
    assert session.get("geometry").radius == 128


def test_the_default_radius_comes_back_without_a_session():
    settings = geometry.Settings()
    for width in 100, 30, 10, 16, 256:
        settings = settings.changed(address_bits=width)
    assert settings.radius == 111
