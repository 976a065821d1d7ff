"""Exact Bayes, the importance sampler and the memory, on letters, mammals and a changing prior."""

from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import spearmanr

from sdm_core import InputError, Memory, bayes, inference, placement, rules, theory
from sdm_core._engine.progress import quiet
from sdm_core._engine.streams import Stream
from sdm_core.datasets import mammals, segments
from sdm_core.experiments import (
    argument,
    induction,
    letter_cue,
    letter_errors,
    letter_scatter,
    letters,
    people,
    prior,
    prior_change,
    prior_step,
)
from sdm_core.experiments._shared import letter_stream
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.files.ratings import load_ratings

RATINGS = Path(__file__).parents[2] / "shared/data/osherson1990_arguments.csv"
REFERENCE = {  # 20 runs of an independent calculation, by write radius
    0: (0.164, 0.303, 0.403, 0.485, 0.559, 0.611, 0.656, 0.965),
    1: (0.537, 0.703, 0.787, 0.827, 0.851, 0.866, 0.874, 0.899),
    2: (0.870, 0.889, 0.894, 0.897, 0.899, 0.899, 0.897, 0.899),
    3: (0.815, 0.822, 0.822, 0.822, 0.825, 0.825, 0.824, 0.826),
}


def test_a_case_worked_by_hand():
    """Joint weights are 1/2 × 1/5, 1/4 × 4/5 and 0, so the posterior is 1/3, 2/3 and 0."""
    weights, likelihood, values = np.array([0.5, 0.25, 0.25]), np.array([0.2, 0.8, 0]), np.array([[3.0], [9], [100]])
    assert bayes.posterior(weights, likelihood) == pytest.approx([1 / 3, 2 / 3, 0])
    assert bayes.expectation(weights, likelihood, values) == pytest.approx([7])
    sampled = bayes.importance_sample(np.array([0, 0, 1, 2]), likelihood, values)
    assert (sampled.mean[0], sampled.effective_samples) == pytest.approx((7, 1.2**2 / 0.72))
    assert np.isnan(bayes.posterior(weights, np.zeros(3))).all()


def test_the_whole_space_at_write_radius_0_is_the_importance_sampler():
    settings = letter_cue.Settings(locations=2**14, write_radius=0)
    cues = settings.stimuli().cues
    sums = settings.memory(2**14, 0).sums(cues, radius=2)
    exemplars = segments.BITS[settings.draw()].astype(int)
    near = np.array([(exemplars != cue).sum(axis=1) <= 2 for cue in cues]).astype(int)
    assert np.array_equal(sums, near @ np.column_stack([2 * exemplars - 1, np.ones(1000, int)]))


def test_the_general_form_takes_any_values():
    patterns, values = ["000", "011", "110", "111"], [[-2.5, 1e6], [0.1, 3], [7, 0], [np.pi, 5]]
    found = inference.compare(
        patterns,
        [4, 3, 2, 1],
        lambda words: 0.3 ** words.sum(axis=1),
        values,
        locations=placement.whole_space(3),
        exemplars=50_000,
    )
    joint = np.array([4, 3 * 0.09, 2 * 0.09, 0.027])
    assert found.exact == pytest.approx(joint @ values / joint.sum())
    assert found.sdm == pytest.approx(found.sampled, rel=1e-9)
    spread = np.sqrt(joint @ (values - found.exact) ** 2 / joint.sum())
    assert (np.abs(found.sampled - found.exact) < 4 * spread / found.effective_samples**0.5).all()
    with pytest.raises(ValueError, match="prior"):
        inference.compare(patterns, [1, -1, 0, 0], lambda words: words[:, 0], locations=patterns)


def number_game():
    """Tenenbaum's (1999) concepts over the numbers 1 to 100, and their prior."""
    numbers = np.arange(1, 101)
    kinds = [numbers % 2 == 0, numbers % 2 == 1, np.isin(numbers, numbers**2), np.isin(numbers, numbers**3)]
    kinds += [(numbers[:, None] % numbers == 0).sum(axis=1) == 2]
    kinds += [numbers % factor == 0 for factor in range(3, 13)]
    kinds += [np.isin(numbers, base ** np.arange(1, 7)) for base in range(2, 11)]
    kinds += [numbers % 10 == digit for digit in range(1, 10)]
    intervals = np.array([(low <= numbers) & (numbers <= high) for low in numbers for high in range(low, 101)])
    weights = intervals.sum(axis=1) * np.exp(-intervals.sum(axis=1) / 10)
    return np.vstack([kinds, intervals]).astype(np.uint8), np.append(np.full(33, 1 / 33), weights / weights.sum())


def strong_sampling(words):
    examples = [16], [16, 23, 19, 20], [16, 8, 2, 64], [60], [60, 80, 10, 30], [60, 52, 57, 55], [81, 25, 4, 36]
    sizes = words.sum(axis=1, dtype=float)
    return np.array([words[:, np.subtract(seen, 1)].all(axis=1) / sizes ** len(seen) for seen in examples])


def test_the_default_locations_work_on_100_bits():
    """An independent calculation scores 0.993 with 500 locations and 20,000 exemplars, on similar examples."""
    concepts, weights = number_game()
    scores = []
    for seed in range(5):
        found = inference.compare(concepts, weights, strong_sampling, exemplars=20_000, seed=seed)
        scores += [np.corrcoef(exact, sdm)[0, 1] for exact, sdm in zip(found.exact, found.sdm, strict=True)]
    reference = [[0.5995, 0.1381, 0.2518, 0.3214, 0.0263], [0.0262, 0.1623, 1, 0.0866, 0.0028]]
    assert found.exact[:2, [3, 9, 16, 31, 49]] == pytest.approx(np.array(reference), abs=5e-5)
    assert np.mean(scores) == pytest.approx(0.993, abs=0.005)


def test_with_a_location_for_each_possible_pattern_the_memory_is_the_sampler():
    patterns = Stream(0, "words").words(4, 100)[[0, 0, 1, 2, 3]]
    found = inference.compare(patterns, [1, 1, 2, 3, 0], lambda words: words.sum(axis=1), values=[1, 2, 3, 4, 5])
    assert found.sdm == pytest.approx(found.sampled)


def test_lost_exemplars_are_an_error():
    with pytest.raises(InputError, match="Every exemplar was lost"):
        inference.compare(*number_game(), strong_sampling, locations=placement.uniform(100, 500))
    with pytest.raises(InputError, match="exemplars that fit were lost"):
        inference.compare(["0", "1"], [1, 1], lambda words: words[:, 0], locations=["0"])
    assert np.isnan(inference.compare(["0", "1"], [1, 1], lambda words: np.zeros(len(words))).sdm).all()


def test_the_font_and_the_baselines():
    assert (segments.BITS[:, None] != segments.BITS).sum(axis=2).mean() == pytest.approx(5.4615, abs=5e-5)
    scores = dict(letter_scatter.run(letter_scatter.Settings()).scores)
    assert (scores["Cue alone"], scores["Prior alone"]) == pytest.approx((0.747, 0.411), abs=5e-4)


@pytest.mark.slow
def test_figure_3():
    """The nearest published point is 0.01 inside the 0.06, and one run varies by 0.11: hence so many runs."""
    runs = 200
    table = letters.run(letters.Settings(runs=runs)).table()
    assert (table.correlation - table.published).abs().max() <= 0.06
    error = table.standard_error * np.sqrt(1 + runs / 20)
    assert (np.abs(table.correlation - np.concatenate(list(REFERENCE.values()))) <= 4 * error + 5e-4).all()
    assert table.empty_share[0] > 0.5


def test_near_placement_beats_the_paper():
    table = letters.run(letters.Settings(placement="near", locations=(1024,), write_radii=(0,), runs=100)).table()
    assert table.correlation[0] >= 0.93


@pytest.mark.parametrize(("write", "read"), [(0, 2), (1, 2), (3, 1), (2, 2), (8, 7)])
def test_the_effective_likelihood_counts_shared_rows(write, read):
    memory = Memory.from_addresses(placement.whole_space(8), write)
    memory.write("0" * 8)
    shared = memory.reached(["1" * d + "0" * (8 - d) for d in range(9)], radius=read)
    assert theory.effective_likelihood(8, write, read) == pytest.approx(shared / shared[0])


def test_the_whole_space_leaves_no_error_to_the_locations():
    result = letter_errors.run(letter_errors.Settings(locations=2**14, write_radius=1))
    scores, table = dict(result.scores), result.table()
    assert scores["+ few locations"] == pytest.approx(scores["+ write radius"])
    assert table.measured.to_numpy() == pytest.approx(table.effective.to_numpy())


def test_a_cue_that_no_letter_explains_says_so():
    result = letter_cue.run(letter_cue.Settings(cue="1" * 14))
    assert result.summary.startswith("No letter explains")
    assert result.table().query("method == 'Exact Bayes'").probability.isna().all()


def test_priors_from_text_and_edits():
    assert letter_cue.Settings(prior="text", text="Éb, e! 42").probabilities()[[1, 4]] == pytest.approx([1 / 3, 2 / 3])
    edited = letter_cue.Settings(prior="edited", edits="a = 1,5; B:3%").probabilities()
    assert edited[:2] / edited[2] == pytest.approx(np.array([1.5, 3]) / 2.782)
    for fields, message in (
        ({"text": "42"}, "none of the letters"),
        ({"edits": "E=-1"}, "Cannot read"),
        ({"edits": "É=1"}, "no “É”"),
    ):
        with pytest.raises(ValueError, match=message):
            letter_cue.Settings(prior="text" if "text" in fields else "edited", **fields)


@pytest.mark.parametrize("width", [15, 64, 784, 4096])
def test_own_hypotheses_bring_their_frequencies(width):
    own = PatternSet.of(Stream(0, "own").words(4, width), weights=np.array([1.0, 2, 3, 4]))
    settings = letter_scatter.Settings().with_own(own)
    assert settings.probabilities() == pytest.approx([0.1, 0.2, 0.3, 0.4])
    scores = dict(letter_scatter.run(settings).scores)
    assert scores["SDM"] > 0.8 > scores["Prior alone"]
    assert min(dict(letter_errors.run(letter_errors.Settings().with_own(own)).scores[:3]).values()) > 0.9


def test_the_mutation_prior_equals_a_sum_over_all_ancestors():
    branches = list(mammals.TREE.all())
    inner, total = [branch for branch in branches if branch.children], np.zeros(1024)
    for ancestors in product((0, 1), repeat=len(inner)):
        state = dict(zip(inner, ancestors, strict=True)) | {
            leaf: mammals.SETS[:, leaf.first] for leaf in branches if not leaf.children
        }
        chance = 0.5
        for parent in inner:
            for child in parent.children:
                flip = (1 - np.exp(-2 * 0.7 * (parent.height - child.height) / 5)) / 2
                chance = chance * np.where(state[parent] == state[child], 1 - flip, flip)
        total += chance
    assert mammals.mutation_prior(0.7)[1:] == pytest.approx(total[1:] / total[1:].sum())
    assert np.count_nonzero(mammals.cluster_prior(5)) == 411


def test_induction_matches_the_reference():
    """Its figures have two decimals, and are taken to be from 20 runs."""
    table = induction.run(induction.Settings(locations=(128, 512, 1024), write_radii=(0, 2), runs=60)).table()
    reference = [0.69, 0.91, 0.99, 0.89, 0.97, 0.98, 0.78, 0.96, 0.99, 0.92, 0.98, 0.99]
    assert (np.abs(table.correlation - reference) <= 3 * table.standard_error * np.sqrt(1 + 60 / 20) + 0.005).all()
    assert table.examples_alone.unique() == pytest.approx([0.83, 0.85], abs=0.005)


def test_the_size_principle_needs_strong_sampling():
    def horse(sampling, cows):
        return argument.run(argument.Settings(sampling=sampling, examples=("cow",) * cows)).table().bayes[0]

    assert horse("weak", 1) == pytest.approx(horse("weak", 3))
    assert horse("strong", 1) > horse("strong", 2) > horse("strong", 3)


@pytest.mark.skipif(not RATINGS.exists(), reason="the published ratings are not part of the project")
@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ({"prior": "mutation", "sampling": "weak"}, (0.982, 0.925)),
        ({"prior": "clusters", "sampling": "strong"}, (0.968, 0.938)),
    ],
)
def test_agreement_with_people(model, expected):
    result = people.run(people.Settings(ratings=load_ratings(RATINGS, mammals.ANIMALS), **model))
    for kind, value in zip(("specific", "general"), expected, strict=True):
        rows = result.table().groupby("kind").get_group(kind)
        found = spearmanr(rows.people, rows.bayes.round(12)).statistic
        assert found == pytest.approx(value, abs=0.005)
        assert f"{found:.3f}" in result.summary


@pytest.mark.parametrize("rule", rules.every_rule(), ids=str)
def test_26_rows_stand_for_the_whole_space(rule):
    drawn = Stream(0, "letters").sample(segments.ENGLISH, 2000)
    whole = Memory.from_addresses(placement.whole_space(14), 0, data_bits=1, rule=rule)
    whole.write(segments.BITS[drawn], np.ones((2000, 1)))
    assert letter_stream.totals(rule, drawn, np.array([2000]), quiet)[0] == pytest.approx(
        whole.sums(segments.BITS)[:, 0]
    )


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (rules.Exact(), (1.000, 0.985, 0.954)),
        (rules.Clamped(), (0.986, 1.000, 0.983)),
        (rules.Sarsa(), (0.988, 0.999, 0.983)),
        (rules.Leaky(), (0.999, 0.984, 0.999)),
    ],
    ids=str,
)
def test_correlations_after_streaming_match_the_reference(rule, expected):
    """The reference is one run, so it may lie as far from the mean as any of ours."""
    stimuli, scores = letters.Settings().stimuli(), []
    fit = bayes.within(stimuli.cues, segments.BITS, 2)
    priors = letter_stream.ENGLISH, letter_stream.FLAT, letter_stream.REVERSED
    exact = [stimuli._replace(exact=bayes.expectation(each, fit, segments.BITS)) for each in priors]
    for seed in range(8):
        memory, stream, sums = Memory.from_addresses(segments.BITS, 0, rule=rule), Stream(seed, "letters"), []
        for weights, count in (priors[0], 20_000), (priors[2], 2000):
            memory.write(segments.BITS[stream.sample(weights, count)])
            sums.append(memory.sums(stimuli.cues, radius=2))
        scores.append([exact[0].score(sums[0]), exact[1].score(sums[0]), exact[2].score(sums[1])])
    assert (np.abs(np.median(scores, axis=0) - expected) <= 3 * np.std(scores, axis=0) + 5e-4).all()


def test_only_exact_and_leaky_counters_keep_the_prior():
    result = prior.run(prior.Settings(letters=20_000))
    distances = dict(zip(rules.RULES, result.distances, strict=True))
    assert (
        max(distances["Exact"], distances["Leaky"])
        < 0.15
        < 0.3
        < min(distances["Clamped"], distances["Sarsa"], distances["Wrapping"])
    )
    assert set(result.table().query("clipped").rule) == {"Wrapping(8 bits)"}


def test_a_tiny_step_only_delays_the_loss():
    """After n letters, a letter of frequency p is expected to hold 1 − (1 − αp)^n."""
    table = prior_step.run(prior_step.Settings(steps=(0.05, 0.0001), letters=10**6)).table()
    for rule, size in ("SARSA(α=0.05, g=1)", 0.05), ("SARSA(α=0.0001, g=1)", 0.0001):
        rows = table[(table.rule == rule) & (table.letters >= 20_000)]
        held = 1 - (1 - size * letter_stream.ENGLISH) ** rows.letters.to_numpy()[:, None]
        assert rows.distance.to_numpy() == pytest.approx(letter_stream.error(held, letter_stream.ENGLISH), abs=0.02)
        assert rows.distance.iloc[-1] > 0.2


def test_only_leaky_counters_follow_a_change():
    table = prior_change.run(prior_change.Settings(before=20_000, after=2000)).table()
    final = table.groupby("rule").last()
    assert final.index[final.distance < 0.25].tolist() == ["Leaky(h=350)"]
    assert final.largest_counter["Leaky(h=350)"] < rules.Leaky().bound < final.largest_counter["Exact"]
