"""The measures of the views on the memory itself, and Pictures and Capacity under a counter rule."""

import json
import math
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from naive import NaiveMemory
from scipy.stats import binom

from sdm_core._engine.streams import Stream
from sdm_core.datasets import kanerva
from sdm_core.experiments import (
    capacity,
    damage,
    designer,
    geometry,
    introduction,
    load,
    machine,
    overlap,
    pictures,
    prototype,
    sequence,
)
from sdm_core.experiments._shared.one_rule import mixed_order
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.explorer.catalogue import PAGE_OF
from sdm_core.explorer.page_work import untouched
from sdm_core.figures import capacity as capacity_figures
from sdm_core.figures import geometry as geometry_figures
from sdm_core.figures.voters import voters
from sdm_core.rules import Clamped, Exact, Geometric, Leaky, Sarsa, Wrapping

WITH_A_RULE = [pictures, prototype, sequence, damage, capacity, load]
ALL = [introduction, machine, geometry, overlap, designer, *WITH_A_RULE]
RULES = [Exact(), Wrapping(bits=2), Clamped(limit=1), Geometric(ratio=0.61), Sarsa(step=0.37), Leaky(half_life=3.3)]
FORGETFUL = Leaky(half_life=0.5)


def name_of(module):
    return module.__name__.rpartition(".")[2]


def off(words, word):
    return (np.asarray(words) != word).sum(axis=-1)


def own(count, width=64):
    return {"own": PatternSet.of(Stream(0, "own").words(count, width)), "builtin": "none", "picture": 0}


@pytest.mark.parametrize("experiment", ALL, ids=name_of)
def test_the_defaults_have_finite_measures_that_are_documented(experiment):
    result = experiment.run(experiment.Settings())
    assert len(result.measures) >= 2
    for name, measure in result.headline.items():
        assert math.isfinite(measure.value)
        assert name not in experiment.Settings.model_fields
        assert f"``{name}``" in experiment.Result.__doc__.partition("Measures")[2]
        assert len(measure.label) <= 32


@pytest.mark.parametrize("noise", [60, 110])
def test_the_introductions_measures(noise):
    result = introduction.run(introduction.Settings(noise=noise))
    assert result.measures == {
        "final_errors": off(result.path[-1], result.picture),
        "first_read_errors": off(result.path[1], result.picture),
        "shared_rows": (result.distances <= introduction.RADIUS).all(axis=0).sum(),
        "reads": len(result.table()) - 1,
        "recalled": (off(result.recalled, introduction.PICTURES) == 0).sum(),
    }


def test_the_machines_measures_for_many_cues():
    def bits(text):
        return np.array(list(text), int)

    writes = [(bits(address), bits(data)) for address, data in kanerva.WRITES]
    naive = NaiveMemory([bits(address) for address in kanerva.ADDRESSES], 10, Exact(), radius=kanerva.RADIUS)
    for address, data in writes:
        naive.write(address, data)
    seen = set()
    for number in range(0, 1024, 23):
        cue = bits(text := f"{number:010b}")
        gaps = [off(address, cue) for address, _ in writes]
        if gaps[0] == gaps[1]:
            continue
        sums = np.array(naive.sums(cue))
        wrong, ties = off(writes[np.argmin(gaps)][1], sums >= 0), (sums == 0).sum()
        if naive.reached(cue) == 0:
            wrong = ties = np.nan
        expected = {"wrong_bits": wrong, "activated_rows": len(naive.activated(cue)), "cue_distance": min(gaps)}
        np.testing.assert_equal(machine.run(machine.Settings(address=text)).measures, expected | {"ties": ties})
        seen.add(str(np.sign(wrong)))
    assert seen == {"0", "1", "nan"}


def test_a_write_has_only_its_rows():
    measures = machine.run(machine.Settings(step=2)).measures
    np.testing.assert_equal(
        measures, {"wrong_bits": np.nan, "activated_rows": 4, "cue_distance": np.nan, "ties": np.nan}
    )


def test_the_measures_of_clean_up():
    result = pictures.run(pictures.Settings(noise=0.45))
    row = result.table().iloc[3]
    assert result.measures == {
        "recalled": result.table().recalled.sum(),
        "final_errors": row.final_errors,
        "cue_errors": round(0.45 * 256),
        "reads": len(result.film) - 1,
    }


def test_the_measures_of_geometry():
    result = geometry.run(geometry.Settings())
    table = result.table()
    assert result.measures == pytest.approx(
        {
            "activated_rows": table.observed[table.distance <= 111].sum(),
            "expected_rows": 2000 * binom.cdf(111, 256, 0.5),
            "nearest_row": table.distance[table.observed > 0].min(),
            "near_end": binom.ppf(0.005, 256, 0.5),
            "far_end": binom.ppf(0.995, 256, 0.5),
        }
    )


def test_the_measures_of_overlap():
    result = overlap.run(overlap.Settings(runs=3))
    table, is_activated = result.table().set_index("distance"), result.distances <= 111
    assert result.measures == pytest.approx(
        {
            "shared_rows": is_activated.all(axis=0).sum(),
            "mean_shared_rows": table.measured[20],
            "expected_shared_rows": table.exact[20],
            "activated_rows": is_activated[0].sum(),
            "beta": np.log(table.softmax[0] / table.softmax[128]),
        }
    )
    assert math.isnan(overlap.run(overlap.Settings(runs=1, radius=0)).measures["beta"])


def test_overlap_draws_as_it_goes_and_takes_an_executor():
    class Previews(list):
        def __call__(self, done):
            pass

        def preview(self, so_far):
            self.append(so_far())

    settings = overlap.Settings(runs=3, locations=1000)
    overlap.run(settings, previews := Previews())
    assert len(previews) == 3
    for runs, preview in enumerate(previews, 1):
        pd.testing.assert_frame_equal(preview.table(), overlap.run(settings.changed(runs=runs)).table())
        json.dumps(geometry_figures.shared_rows(preview, log=True).spec(), allow_nan=False)
    with ThreadPoolExecutor(2) as executor:
        pd.testing.assert_frame_equal(overlap.run(settings, executor=executor).table(), previews[-1].table())


def test_the_measures_of_capacity():
    result = capacity.run(capacity.Settings())
    table, measures = result.table(), result.measures
    assert next(iter(measures)) == "recall_distance"
    assert np.interp(measures["recall_distance"], table.old_distance, table.recalled) == pytest.approx(0.5)
    assert (measures["clean_recalled"], measures["clean_errors"]) == (table.recalled[0], table.new_distance[0])
    critical = measures["critical_distance"]
    assert np.interp(critical, table.old_distance, table.theory) == pytest.approx(critical, abs=1)
    assert math.isnan(capacity.run(capacity.Settings(words=20, cues=5)).measures["critical_distance"])


def test_the_measures_of_load():
    result = load.run(load.Settings())
    table = result.table()
    here, heaviest = table[table.radius == 111], table[table.words == 1000]
    best = heaviest.loc[heaviest.theory.idxmin()]
    assert result.measures == {
        "words_that_fit": here.words[here.words < here.words[here.error > 0.01].min()].max(),
        "error": here.error.iloc[-1],
        "best_radius": best.radius,
        "best_error": best.error,
    }
    assert math.isnan(load.run(load.Settings(words=20, noise=0.5)).measures["words_that_fit"])


def test_the_designers_measures():
    result = designer.run(designer.Settings(words=10, check=True))
    best = result.table().sort_values(["locations", "radius"]).iloc[0]
    recalled = result.measures["recalled"]
    assert result.measures == best.to_dict() | {"recalled": recalled}
    assert f"recalled {round(200 * recalled)} of 200" in result.summary
    assert all(map(math.isnan, designer.run(designer.Settings(address_bits=32, noise=0.3)).measures.values()))


def naive_holding(settings, addresses, data):
    """It takes only the locations from the fast memory."""
    layout = settings.memory(addresses)
    naive = NaiveMemory(layout.addresses, settings.width, settings.rule, nearest=layout.nearest)
    for address, word in zip(addresses, data, strict=True):
        naive.write(address, word)
    return naive


def naive_read(naive, cue, reads=1):
    """None after an empty read."""
    for _ in range(reads):
        if naive.reached(cue) == 0:
            return None
        cue, before = (np.array(naive.sums(cue)) >= 0).astype(int), cue
        if (cue == before).all():
            break
    return cue


def crowded(experiment, rule, **more):
    """So few locations that the pictures share rows, and the rule matters."""
    return experiment.Settings(**own(8), locations=40, nearest=9, placement="uniform", noise=0.05, rule=rule, **more)


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_clean_up_follows_the_naive_memory(rule):
    result = pictures.run(settings := crowded(pictures, rule))
    naive = naive_holding(settings, result.pictures, result.pictures)
    np.testing.assert_allclose(result.ballot.sums, naive.sums(result.film[0]), atol=1e-12)
    np.testing.assert_allclose(result.ballot.counters, np.array(naive.counters)[result.ballot.rows], atol=1e-12)
    outputs = [naive_read(naive, cue, pictures.READS) for cue in settings.noisy(result.pictures)]
    assert result.measures["recalled"] == sum(map(np.array_equal, outputs, result.pictures))


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_the_prototype_follows_the_naive_memory(rule):
    result = prototype.run(settings := crowded(prototype, rule))
    output = naive_read(naive_holding(settings, result.copies, result.copies), result.cue, 10)
    assert result.measures == {"output_errors": off(output, result.prototype), "copy_errors": 3}


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_the_sequence_follows_the_naive_memory(rule):
    result = sequence.run(settings := crowded(sequence, rule))
    stored = settings.pictures()
    naive = naive_holding(settings, stored, np.roll(stored, -1, axis=0))
    outputs = [naive_read(naive, frame) for frame in result.film[:-1]]
    np.testing.assert_array_equal(result.film[1:], outputs)
    assert result.measures == {"right_reads": sum(map(np.array_equal, outputs, stored[1:])), "cue_errors": 3}


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_damage_follows_the_naive_memory(rule):
    result = damage.run(settings := crowded(damage, rule, deleted=0.25))
    stored = settings.pictures()
    naive, targets = naive_holding(settings, stored, stored), np.tile(stored, (5, 1))

    def recalled():
        outputs = [naive_read(naive, cue, 10) for cue in settings.noisy(targets)]
        return np.mean(list(map(np.array_equal, outputs, targets)))

    undamaged = recalled()
    kept = np.sort(Stream(0, "damage").order(40)[10:])
    naive.addresses, naive.counters = naive.addresses[kept], [naive.counters[row] for row in kept]
    naive.written = {new for new, row in enumerate(kept) if row in naive.written}
    naive.nearest = round(9 * 0.75)
    assert result.measures == {"recalled": recalled(), "recalled_undamaged": undamaged}


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("experiment", [capacity, load], ids=name_of)
def test_capacity_and_load_follow_the_naive_memory(experiment, rule):
    settings = experiment.Settings(address_bits=32, locations=60, radius=14, words=10, own_address=True, rule=rule)
    words = settings.random_words(10)
    naive = NaiveMemory(settings.memory().addresses, 32, rule, radius=14)
    for word in words[mixed_order(10)] if experiment is capacity else words:
        naive.write(word, word)
    wrong = np.mean([off(naive_read(naive, word), word) for word in words])
    measures = experiment.run(settings).measures
    assert (measures["clean_errors"] if experiment is capacity else 32 * measures["error"]) == pytest.approx(wrong)


@pytest.mark.parametrize("experiment", WITH_A_RULE, ids=name_of)
def test_a_limit_that_is_never_reached_changes_no_number(experiment):
    settings = experiment.Settings(**{capacity: {"cues": 10}, load: {"words": 200}}.get(experiment, {"noise": 0.4}))
    roomy = experiment.run(settings.changed(rule=Clamped(limit=1000)))
    pd.testing.assert_frame_equal(roomy.table(), experiment.run(settings).table())
    assert "loses" not in roomy.summary
    assert "breaks" not in roomy.summary


@pytest.mark.parametrize(("count", "cued"), [(100, 16), (1000, 100), (500, 200), (30_000, 100)])
def test_any_stretch_of_words_has_all_ages(count, cued):
    order = mixed_order(count)
    assert sorted(order) == list(range(count))
    for first in 0, count // 3:
        by_quarter, _ = np.histogram(np.argsort(order)[first : first + cued], bins=4, range=(0, count))
        assert np.abs(by_quarter - cued / 4).max() <= 2


@pytest.mark.slow
def test_a_sample_of_cues_does_as_well_as_all_under_a_rule_that_forgets():
    settings = capacity.Settings(words=500, cues=100, rule=Leaky(half_life=20))
    words, memory = settings.random_words(500), settings.memory(rule=settings.rule)
    memory.write(words)
    wrong = off(memory.read(words), words)
    allowed = 3 * wrong.std() / 100**0.5
    assert wrong[:100].mean() - wrong.mean() > allowed  # the oldest would not do
    assert capacity.run(settings).measures["clean_errors"] == pytest.approx(wrong.mean(), abs=allowed)


def test_the_pictures_that_are_tried_are_not_just_the_oldest():
    settings = pictures.Settings(**own(400), locations=1200, rule=Leaky(half_life=100))
    stored = settings.pictures()
    memory = settings.memory_holding(stored, pictures.TESTED)
    ages = -100 * np.log2(np.abs(memory.sums(stored)).mean(axis=1))  # but for a constant, as all have like rows
    assert ages.std() > 100  # the ages from 0 to 399 show
    assert ages[: pictures.TESTED].mean() == pytest.approx(ages.mean(), abs=20)  # the oldest would be 100 older


def test_overload_is_blamed_only_if_exact_counters_fail_too():
    wrapping = capacity.Settings(words=50, cues=50, rule=Wrapping(bits=2))
    summary = capacity.run(wrapping).summary
    exact = capacity.run(wrapping.changed(rule=Exact())).headline
    assert summary.startswith("The recall distance is 0")
    assert f"against {exact['clean_recalled']} with exact counters" in summary
    assert "overloaded" not in summary
    assert "radius" not in summary
    assert "Theory is for exact counters" in summary
    assert "overloaded: even with exact counters" in capacity.run(wrapping.changed(words=1000)).summary


def test_load_says_what_exact_counters_give_and_whom_theory_is_for():
    settings = load.Settings(words=100)
    result = load.run(settings.changed(rule=Wrapping(bits=2)))
    assert f"against {load.run(settings).headline['error']} with exact counters" in result.summary
    assert "theory, which is for exact counters," in result.summary
    assert capacity_figures.error_by_load(result).traces[0]["name"] == "Theory, exact counters"


def test_pictures_that_the_rule_lost_are_blamed_on_it():
    settings = pictures.Settings(**own(10, 256), placement="uniform", noise=0)
    assert pictures.run(settings).recalled.all()
    result = pictures.run(settings.changed(rule=FORGETFUL))
    assert result.summary.endswith(
        f"The rule {FORGETFUL} loses {(~result.recalled).sum()} pictures. With exact counters, 10 come back."
    )
    chain = sequence.run(sequence.Settings(**own(10, 256), placement="uniform", noise=0, rule=FORGETFUL))
    first = chain.table().errors.to_numpy().nonzero()[0][0]
    assert chain.summary.endswith(f"breaks the chain at read {first}. With exact counters, 7 of 7 are right.")


def test_placement_is_still_blamed_for_its_own_faults():
    summary = pictures.run(pictures.Settings(placement="uniform", rule=Clamped())).summary
    assert "is not the cause" in summary
    assert "With near locations" in summary


def test_a_prototype_that_was_stored_can_still_be_lost_to_a_wrap():
    result = prototype.run(prototype.Settings(noise=0, copies=2, rule=Wrapping(bits=2)))
    assert result.measures["output_errors"] > 0
    assert "comes back" not in result.summary
    assert "against 0 bits with exact counters" in result.summary


def test_float_counters_get_a_note_that_fits():
    html = voters(pictures.run(pictures.Settings(rule=Sarsa(step=0.0123456)))).html()
    assert ">up to ±0.012<" in html
    assert "add up" not in html


@pytest.mark.slow
@pytest.mark.parametrize("experiment", WITH_A_RULE, ids=name_of)
def test_the_estimate_of_room_covers_wide_counters(experiment, monkeypatch):
    monkeypatch.setattr("sdm_core._engine.threads.count", 1)  # a busy pool may hold the last memory a moment longer
    more = {capacity: {"cues": 5}, load: {"words": 100}}.get(experiment, {"noise": 0.47})
    small = experiment.Settings(rule=Sarsa(), **more)
    experiment.run(small)  # compiles
    settings = small.changed(locations=20_000)
    tracemalloc.start()
    try:
        experiment.run(settings)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak <= settings.bytes_needed() + 2e6  # it leaves out a few megabytes


@pytest.mark.parametrize("views", [("prototype", "pictures", "sequence", "damage"), ("capacity", "load")])
def test_a_pages_views_share_the_rule(views):
    work = untouched(PAGE_OF[views[0]]).with_preset(views[0], {"rule": Sarsa()})
    assert {work.settings(view).rule for view in views} == {Sarsa()}


def test_another_rule_leaves_the_designer_alone():
    checked = designer.Settings(check=True)
    work = untouched(PAGE_OF["designer"]).with_settings(checked).with_settings(capacity.Settings(rule=Sarsa()))
    assert work.settings("designer") == checked
