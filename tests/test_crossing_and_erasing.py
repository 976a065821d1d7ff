"""Sequences that cross and their k folds, and cues with an erased part, against plain NumPy."""

import numpy as np
import pytest

from sdm_core import InputError, Memory
from sdm_core._engine.streams import Stream
from sdm_core.experiments import pictures, sequence, sweep
from sdm_core.experiments._shared.folds import replay, stored_in_folds
from sdm_core.experiments._shared.gaps import clean_up
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.figures import pictures as figures
from sdm_core.figures.tiles import GAP
from sdm_core.figures.voters import voters
from sdm_core.rules import RULES


def nearest(addresses, cue, count, known=slice(None)):
    gaps = (addresses != cue)[:, known].sum(axis=1)
    return gaps <= np.sort(gaps)[count - 1]


def counters_of(addresses, pairs, count):
    return sum(np.outer(nearest(addresses, at, count), 2 * word.astype(int) - 1) for at, word in pairs)


def only(count):
    return {"own": PatternSet.of(Stream(0, "own").words(count, 256)), "builtin": "none", "picture": 0}


@pytest.mark.parametrize("placement", ["near", "uniform"])
@pytest.mark.parametrize(("crossing", "folds"), [(0, 3), (1, 1), (1, 2), (2, 2), (2, 4)])
def test_the_folds_vote_as_in_plain_numpy(crossing, folds, placement):
    settings = sequence.Settings(picture=0, crossing=crossing, folds=folds, placement=placement, locations=700)
    result, digits = sequence.run(settings), settings.pictures()
    addresses = settings.memory(digits).addresses
    orders = [["0123456789"], ["01234", "56278"], ["012345", "672389"]][crossing]
    counters = {}
    for j in range(1, folds + 1):
        steps = [(order[i], (2 * order)[i + j]) for order in orders for i in range(len(order) - j if crossing else 10)]
        counters[j] = counters_of(addresses, [(digits[int(a)], digits[int(b)]) for a, b in steps], 30)
    right = 0
    for order, each in zip(orders, result.replays, strict=True):
        assert (each.film[0] != digits[int(order[0])]).sum() == 51
        for t in range(1, len(order) if crossing else 8):
            votes = [counters[j][nearest(addresses, each.film[t - j], 30)].sum(axis=0) for j in counters if j <= t]
            assert np.array_equal(each.votes[t - 1], votes)
            assert np.array_equal(each.film[t], sum(votes) >= 0)
            right += np.array_equal(each.film[t], digits[int(order[t])])
    assert result.measures["right_reads"] == right


def test_the_reference_for_random_words():
    wrong = {1: [], 2: []}
    for seed in range(10):
        words = np.random.default_rng(seed).integers(0, 2, (9, 256), np.uint8)
        both = [words[[0, 1, 2, 3, 4]], words[[5, 6, 2, 7, 8]]]
        for count, shares in wrong.items():
            folds = stored_in_folds(Memory(256, 2000, radius=111, seed=seed), both, count)
            shares += [(replay(folds, each[0], 3).film[3] != each[3]).mean() for each in both]
    assert np.mean(wrong[1]) == pytest.approx(0.25, abs=0.02)  # four standard errors
    assert max(wrong[2]) == 0


@pytest.mark.parametrize("crossing", [1, 2])
def test_a_sweep_shows_that_it_takes_one_fold_more_than_is_shared(crossing):
    table = sweep(sequence.Settings(crossing=crossing), folds=[1, 2, 3, 4])
    assert (table.fork_errors == 0).tolist() == (table.folds > crossing).tolist()
    assert (table.right_reads == 2 * (3 + crossing)).tolist() == (table.folds > crossing).tolist()


def test_a_sweep_from_the_loop_to_a_crossing():
    table = sweep(sequence.Settings(folds=2), crossing=[0, 1, 2])
    np.testing.assert_equal(np.sign(table.fork_errors.to_numpy()), [np.nan, 0, 1])


def test_one_fold_gives_the_ink_of_both_successors_and_the_advice_is_a_second():
    result = sequence.run(sequence.Settings(crossing=1, picture=0))
    digits = result.settings.pictures()
    assert np.array_equal(result.film[3], digits[3] | digits[7])
    assert result.measures["fork_errors"] == (digits[3] != digits[7]).sum() / 2
    assert result.summary.endswith("“3” and “7” both get votes. With 2 folds, 8 of 8 are right.")
    assert figures.chain(result).html().count(">a blend<") == 2


@pytest.mark.parametrize("placement", ["near", "uniform"])
@pytest.mark.parametrize("rule", RULES.values(), ids=lambda rule: rule.__name__)
def test_a_crossing_is_drawn_under_every_rule(rule, placement):
    settings = sequence.Settings(**only(10), crossing=2, folds=3, rule=rule(), placement=placement, locations=600)
    html = figures.chain(sequence.run(settings)).html()
    assert (html.count(">shared<"), html.count(">fold 3<"), html.count(">Fold 3<")) == (2, 2, 2)


@pytest.mark.parametrize("crossing", [1, 2])
def test_the_fewest_pictures_that_can_cross(crossing):
    fewest = sequence.run(sequence.Settings(**only(4 + crossing), crossing=crossing, folds=4))
    assert fewest.measures["right_reads"] == 2 * (1 + crossing)
    with pytest.raises(InputError, match=f"at least {4 + crossing} pictures, and there are only {3 + crossing}"):
        sequence.run(sequence.Settings(**only(3 + crossing), crossing=crossing))


def test_a_replay_that_never_reaches_the_crossing():
    result = sequence.run(sequence.Settings(crossing=1, placement="uniform", nearest=1, noise=0.5))
    assert np.isnan(result.measures["fork_errors"])
    assert "There are none: read 1 was empty." in figures.chain(result).html()


@pytest.mark.parametrize("gap_is_white", [False, True])
@pytest.mark.parametrize("placement", ["near", "uniform"])
def test_only_the_first_read_leaves_out_the_gap(placement, gap_is_white):
    settings = pictures.Settings(erase="top", noise=0.3, placement=placement, gap_is_white=gap_is_white)
    result, digits = pictures.run(settings), settings.pictures()
    addresses = settings.memory(digits).addresses
    counters = counters_of(addresses, zip(digits, digits, strict=True), 30)
    counted = slice(0 if gap_is_white else 80, None)
    cues = settings.noisy(digits) * (np.arange(256) >= 80)
    for cue, digit, row in zip(cues, digits, result.table().itertuples(), strict=True):
        word = counters[nearest(addresses, cue, 30, counted)].sum(axis=0) >= 0
        for _ in range(pictures.READS - 1):
            word = counters[nearest(addresses, word, 30)].sum(axis=0) >= 0
        assert row.cue_errors == (cue != digit)[counted].sum()
        assert row.empty or row.final_errors == (word != digit).sum()
    ballot = result.ballot
    assert np.array_equal(ballot.activated, np.flatnonzero(nearest(addresses, cues[3], 30, counted)))
    assert np.array_equal(ballot.distances, (ballot.addresses != cues[3])[:, counted].sum(axis=1))
    assert np.array_equal(ballot.sums >= 0, result.film[1])

    wrong, drawing = (cues[3] != digits[3])[counted].sum(), figures.filmstrip(result)
    assert f">{wrong} bits off<" in drawing.html()
    assert f"is {wrong} bits off “3”" in result.summary
    says_unknown = {GAP in drawing.legend, "80 unknown" in result.summary, "176 known" in voters(result).legend}
    assert says_unknown == {not gap_is_white}


def test_later_reads_and_drawings_have_no_gap():
    second = pictures.run(pictures.Settings(erase="top", placement="uniform", read=2))
    assert second.read == 2
    assert np.array_equal(second.ballot.distances, (second.ballot.addresses != second.film[1]).sum(axis=1))
    drawn = pictures.run(pictures.Settings(erase="top", canvas="10" * 128, from_canvas=True))
    assert drawn.known is None
    assert "unknown bit" not in drawn.summary


def test_an_empty_first_read_ends_only_its_own_path():
    memory = Memory.from_addresses(["00000", "11111"], nearest=1)
    memory.write("00000")
    cues, known = np.array([[0, 0, 0, 1, 1], [1, 1, 1, 0, 0]], np.uint8), np.arange(5) >= 3
    both = clean_up(memory, cues, known, 6)
    assert (both.empty.tolist(), both.output.tolist()) == ([True, False], [[0, 0, 0, 1, 1], [0, 0, 0, 0, 0]])
    assert clean_up(memory, cues[0], known, 6).empty


def test_a_white_gap_that_misleads_is_advised_against():
    whole = Stream(0, "own").words(1, 256)[0] | (np.arange(256) < 80)
    lookalike = whole * (np.arange(256) >= 110)
    settings = pictures.Settings(builtin="none", own=PatternSet.of(np.array([whole, lookalike])), erase="top", noise=0)
    assert pictures.run(settings).recalled.all()
    assert pictures.run(settings.changed(gap_is_white=True)).summary.endswith("gap treated as unknown, 2 come back.")
