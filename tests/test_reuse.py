"""Work that is shared between points, rules or runs is done once, and gives what separate memories give."""

import numpy as np
import pandas as pd
import pytest

from sdm_core import Memory, inference
from sdm_core._engine.progress import quiet
from sdm_core._engine.scan import Locations
from sdm_core.experiments import forgetting, history, induction, letters, load, pictures, prior_change, retention
from sdm_core.experiments._shared import reuse
from sdm_core.experiments._shared.induction_task import animals_only, likelihood
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.rule_comparison import COLUMNS, FewColumnsSettings, Replay
from sdm_core.experiments._shared.scores import score, wrong_share
from sdm_core.rules import Clamped, Exact, Leaky, Sarsa, Wrapping


@pytest.fixture
def count_calls(monkeypatch):
    def count_calls(owner, name):
        calls, original = [], getattr(owner, name)

        def counted(*arguments, **keywords):
            calls.append(arguments)
            return original(*arguments, **keywords)

        monkeypatch.setattr(owner, name, counted)
        return calls

    return count_calls


@pytest.mark.parametrize("placement", ["uniform", "near"])
def test_figure_3_scores_as_whole_memories_do(placement):
    sizes = (1, 300, 1000, 20_000) if placement == "uniform" else (20, 60)
    settings = letters.Settings(locations=sizes, write_radii=(0, 2), runs=2, placement=placement)
    stimuli = settings.stimuli()
    for row in letters.run(settings).table().itertuples():
        memories = [settings.memory(row.locations, row.write_radius, run=run) for run in range(2)]
        means = [inference.means(memory.sums(stimuli.cues, radius=2)) for memory in memories]
        assert row.correlation == pytest.approx(np.mean([stimuli.score(each) for each in means]), abs=1e-12)
        assert row.empty_share == pytest.approx(np.isnan(means).mean(), abs=1e-12)
        assert row.locations_used == memories[0].locations


def test_figure_3_fills_each_row_once(count_calls):
    stored = count_calls(inference, "store")
    letters.run(letters.Settings(locations=(100, 200, 300), write_radii=(14,), runs=1))
    assert [len(addresses) for addresses, *_ in stored] == [100, 100, 100]


def test_the_induction_sweep_scores_as_separate_memories_do():
    settings = induction.Settings(arguments="pairs", locations=(3, 200, 700), write_radii=(0, 2), runs=2)
    for row in induction.run(settings).table().itertuples():
        weights = likelihood(settings.premises(), row.sampling)
        answers = np.array([settings.estimate(weights, row.locations, row.write_radius, quiet, run) for run in (0, 1)])
        expected = score(animals_only(settings.exact(weights)), animals_only(answers)).mean()
        assert row.correlation == pytest.approx(expected, abs=1e-12)


def test_more_cells_of_the_induction_sweep_need_no_more_priors(count_calls):
    priors, stored = count_calls(induction.Settings, "probabilities"), count_calls(inference, "store")
    induction.run(induction.Settings(locations=(64,), runs=1))
    few = len(priors)
    priors.clear()
    stored.clear()
    induction.run(induction.Settings(locations=(16, 32, 64), runs=4))
    assert len(priors) == few
    assert len(stored) == 4 * 3  # runs and radii


@pytest.mark.parametrize("room", [0, reuse.SHARED_SCAN_BYTES])
def test_a_replay_reads_as_a_memory_of_its_own_does(monkeypatch, room):
    monkeypatch.setattr(reuse, "SHARED_SCAN_BYTES", room)
    settings = FewColumnsSettings(radius=103)
    words, read = settings.random_words(300), np.arange(0, 300, 3)
    replay = Replay(settings, 2, words, words[:, :COLUMNS], read)
    for rule in Exact(), Wrapping(bits=2), Leaky(half_life=20):
        memory = settings.memory(2, data_bits=COLUMNS, rule=rule)
        memory.write(words, words[:, :COLUMNS], allow_empty=True)
        wrong, empty_share = replay.under(rule, quiet)
        assert np.array_equal(wrong, wrong_share(memory.sums(words[read]), words[read, :COLUMNS]))
        assert 0 < empty_share == np.mean(memory.reached(words[read]) == 0)


def test_a_shared_scan_keeps_no_more_than_its_room(monkeypatch, count_calls):
    settings = FewColumnsSettings()
    monkeypatch.setattr(reuse, "SHARED_SCAN_BYTES", 4000)  # the hit masks of ten cues take over 2,500 bytes
    memory, scans = settings.template(), count_calls(Locations, "within")
    first, second = np.split(settings.random_words(20), 2)
    for cues in first, second, first, second:
        memory.sums(cues)
    assert len(scans) == 3


@pytest.mark.parametrize("experiment", [forgetting, history])
def test_more_rules_need_no_more_scans(experiment, count_calls):
    scans = count_calls(Locations, "within")
    experiment.run(experiment.Settings(rules=(Exact(),)))
    for_one = len(scans)
    experiment.run(experiment.Settings(rules=(Exact(), Sarsa(), Leaky())))
    assert len(scans) == 2 * for_one


def test_all_steps_of_retention_share_their_scans(count_calls):
    scans = count_calls(Locations, "within")
    retention.run(retention.Settings(runs=2))
    assert len(scans) == 2 * 2  # in each run, one for the writes and one for the reads


@pytest.mark.parametrize(
    ("experiment", "start", "change"),
    [
        (load, {"words": 100}, {"radius": 90}),
        (prior_change, {"rules": (Exact(), Clamped(), Leaky())}, {"rules": (Exact(), Clamped(), Leaky(half_life=7))}),
    ],
)
def test_a_change_to_one_curve_fills_one_memory(experiment, start, change, count_calls):
    experiment.run(experiment.Settings(**start))
    writes = count_calls(Memory, "write")
    changed = experiment.run(experiment.Settings(**start | change)).table()
    assert len({memory for memory, *_ in writes}) == 1
    reuse.recent_curves.clear()
    pd.testing.assert_frame_equal(changed, experiment.run(experiment.Settings(**start | change)).table())
    assert not changed.equals(experiment.run(experiment.Settings(**start | change, seed=1)).table())


def test_recent_curves_drop_the_longest_unused():
    curves, measured = Kept(250_000), []
    for key in "abacab":
        curves.get(key, lambda key=key: measured.append(key) or np.zeros(100_000, np.uint8))
    assert "".join(measured) == "abcb"


def test_pictures_are_laid_out_once_while_the_noise_or_the_rule_moves(count_calls):
    settings, layouts = pictures.Settings(seed=987_654), count_calls(Memory, "for_patterns")
    for changes in {}, {"noise": 0.1}, {"rule": Clamped(limit=3)}:
        pictures.run(settings.changed(**changes))
    assert len(layouts) == 1


@pytest.mark.parametrize(
    "changes", [{}, {"seed": 1}, {"locations": 500}, {"nearest": 5}, {"builtin": "letters"}, {"rule": Sarsa()}]
)
def test_a_kept_layout_gives_what_a_fresh_memory_does(changes):
    pictures.run(pictures.Settings())
    settings = pictures.Settings(**changes)
    words = settings.pictures()
    fresh = Memory.for_patterns(
        words, settings.locations, nearest=settings.nearest, rule=settings.rule, seed=settings.seed
    )
    kept = settings.memory(words)
    assert (kept.activation, kept.rule) == (fresh.activation, fresh.rule)
    assert np.array_equal(kept.addresses, fresh.addresses)
    assert not kept.counters.any()
