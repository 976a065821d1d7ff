"""The pages Overflow and Forgetting say what is so, and their presets show what they promise."""

import itertools

import numpy as np
import pytest
from claims import DEFAULT, assert_shows, cases, name_of_case

from sdm_core import InputError
from sdm_core.experiments import forgetting, guard, history, overflow, overwrite, rehearsal, retention, saturation
from sdm_core.figures import forgetting as forgetting_figures
from sdm_core.figures import overflow as overflow_figures
from sdm_core.rules import Clamped, Exact, Geometric, Leaky, Sarsa, Wrapping


def by_rule(result, column):
    """A column of the table, by the title of each rule."""
    table = result.table()
    return {rule.title: table[column][table.rule == str(rule)].to_numpy() for rule in result.settings.rules}


def only_wrapping_is_wrong(result, _):
    return result.first_wrap and result.wrong[0].any() and not result.wrong[1:].any()


def bounded_rules_give_in_first(result, _):
    return "16 under Clamped and 14 under SARSA. Exact still reads 1" in result.summary


def only_wrapping_inverts(result, _):
    wrong = (result.outputs != result.picture).mean(axis=1)
    return wrong[1] > 0.9 and not np.delete(wrong, 1).any()


def bounded_rules_lose_the_old(result, _):
    errors = by_rule(result, "error")
    exact, forgetful = errors["Exact"], [errors[name] for name in ("Clamped", "Geometric", "SARSA", "Leaky")]
    return np.ptp(exact) < 0.08 and all(each[0] < exact[0] and each[-1] > exact[-1] for each in forgetful)


def overload_spares_only_the_new(result, usual):
    errors = by_rule(result, "error")
    return errors["Exact"].min() > 0.3 and errors["SARSA"][0] < 0.05 and bounded_rules_lose_the_old(result, usual)


def only_exact_matches_every_vote(result, _):
    needed = by_rule(result, "writes_needed")
    quick = [needed[name] for name in ("Clamped", "Geometric", "SARSA")]
    return needed["Exact"] == result.settings.rehearsals + 1 > needed["Leaky"] and np.max(quick) < 10


def the_guard_is_cheap(result, _):
    times = by_rule(result, "microseconds_per_write")
    return times["Clamped"] < 2 * min(times["Exact"], times["SARSA"])


CLAIMS = {
    overflow: {
        DEFAULT: only_wrapping_is_wrong,
        "64 bits wrap too": only_wrapping_is_wrong,
        "Change of mind": bounded_rules_give_in_first,
        "A million votes": only_wrapping_is_wrong,
    },
    saturation: {DEFAULT: lambda result, _: 9.99 < result.table().value.max() < 10},
    guard: {DEFAULT: the_guard_is_cheap},
    history: {
        DEFAULT: lambda result, _: np.flatnonzero(result.errors > 0).tolist() == [1],  # Wrapping alone fails
        "Early": lambda result, _: (result.errors == 0).all(),
        "Overloaded": lambda result, _: (result.errors > 0).all(),
    },
    rehearsal: {
        DEFAULT: only_wrapping_inverts,
        "Before the wrap": lambda result, _: (result.outputs == result.picture).all(),
    },
    forgetting: {
        DEFAULT: bounded_rules_lose_the_old,
        "A light load": lambda result, _: result.table().error.max() < 0.02,
        "Overload": overload_spares_only_the_new,
    },
    overwrite: {DEFAULT: only_exact_matches_every_vote, "A deep habit": only_exact_matches_every_vote},
    retention: {
        DEFAULT: lambda result, _: len(result.best_steps) == 1 and 0.003 < result.best_step < 1,
        "A light load": lambda result, usual: result.best_step > usual().best_step,
        "A stubborn habit": lambda result, usual: result.best_step > usual().best_step,
    },
}


@pytest.mark.slow
@pytest.mark.parametrize(("experiment", "label", "claim"), list(cases(CLAIMS)), ids=name_of_case)
def test_a_preset_shows_its_point(experiment, label, claim):
    assert_shows(experiment, label, claim)
    if experiment is not guard:  # whose timings vary
        usual = experiment.Settings()
        opening = usual if label == DEFAULT else usual.changed(**experiment.PRESETS[label])
        assert claim(experiment.run(opening), lambda: experiment.run(usual)), "it fails on the seed that visitors get"


def typed_steps(text, votes):
    settings = overflow.Settings(rules=(Exact(),), pattern="typed", typed=text, votes=votes)
    return np.diff(overflow.run(settings).table().value).tolist()


def test_signs_digits_and_numbers_agree():
    notations = ("+", "-"), ("1", "0"), ("1 ", "0 "), ("+1", "-1"), ("+1, ", "−1, "), ("1 ", "-1 ")
    for length in range(1, 5):
        for votes in itertools.product([1, -1], repeat=length):
            for up, down in notations:
                assert typed_steps("".join(up if vote > 0 else down for vote in votes), length) == list(votes)


def test_typed_votes_wrap_where_they_do_by_hand():
    """Each round of ++-+ adds 2. Three make 6, so the 14th vote makes 8, which 4 bits cannot hold."""
    assert overflow.run(overflow.Settings(rules=(Wrapping(bits=4),), pattern="typed", typed="++-+")).first_wrap == 14


@pytest.mark.parametrize("text", ["+-1", "+1-", "- 1", "-11", "+0", "-1 0", "1+", "11 -1"])
def test_ambiguous_votes_are_refused_but_work_that_holds_them_opens(text):
    overflow.run(overflow.Settings(typed=text))
    with pytest.raises(InputError, match="more than one way"):
        typed_steps(text, 5)


def readings(**settings):
    result = overflow.run(overflow.Settings(**settings))
    return result, overflow_figures.counters(result).traces[-1]


def test_a_wrong_bar_starts_at_the_wrap():
    result, bars = readings(rules=(Wrapping(bits=8),))
    assert (bars["base"], bars["x"]) == ([1, 128, 256], [127, 128, 45])
    assert bars["hovertext"][1] == "Wrapping, votes 128 to 255: reads 0, wrong"
    assert result.summary.endswith("Wrapping at votes 128 to 255.")


def test_four_bits_are_wrong_in_the_second_half_of_every_16_votes():
    result, bars = readings(rules=(Wrapping(bits=4),), votes=6400)
    table = result.table()
    assert table.votes.tolist() == list(range(6401))
    assert table.wrong.tolist() == [vote % 16 >= 8 for vote in range(6401)] == (table.reads == 0).tolist()
    assert [text for text in bars["hovertext"] if "wrong" in text] == [
        f"Wrapping, votes {first:,} to {first + 7:,}: reads 0, wrong" for first in range(8, 6400, 16)
    ]


def test_a_long_run_counts_what_it_leaves_out():
    result, bars = readings(rules=(Wrapping(bits=4),), votes=160_000)
    table = result.table()
    assert len(table) + table.rows_left_out.sum() == 160_001
    assert f"The table to download has {len(table):,} of the 160,001 values" in result.summary
    assert table.wrong_so_far.iloc[-1] == 80_000
    assert bars["hovertext"] == [
        "Wrapping, votes 1 to 160,000:<br>wrong at 80,000 of them, first at 8 and last at 159,999"
    ]


def test_a_long_run_lists_both_ends_of_a_wrong_spell():
    table = readings(rules=(Wrapping(bits=16),), votes=70_001)[0].table().set_index("votes")
    assert table.wrong[[32_767, 32_768, 65_535, 65_536]].tolist() == [False, True, True, False]


@pytest.mark.parametrize("rescaled", [False, True])
def test_every_bound_is_shown_however_far_off(rescaled):
    rules = Exact(), Wrapping(bits=8), Clamped(limit=900), Geometric(ratio=0.75), Sarsa(target=7), Leaky(half_life=1)
    result = overflow.run(overflow.Settings(rules=rules, votes=3, rescaled=rescaled))
    np.testing.assert_allclose(result.table().bound[::4], [np.nan, 127, 900, 4, 7, 2])
    for trace, words in zip(
        overflow_figures.counters(result).traces, ["no bound", "−128 to 127", "±900", "±4", "±7", "±2"], strict=False
    ):
        assert words in trace["name"]


def test_the_argument_lists_every_vote():
    table = saturation.run(saturation.Settings(part="float32", step=0.01)).table()
    assert table.votes.tolist() == 2 * list(range(2201))


def test_a_float_that_reaches_its_target_is_not_said_to_stall():
    assert "reaches its target after 1 vote." in saturation.run(saturation.Settings(part="float32", step=1)).summary


def test_each_press_of_the_timer_is_another_trial():
    assert len({guard.Settings().afresh().trial for _ in range(20)} - {0}) == 20


@pytest.mark.parametrize("experiment", [guard, rehearsal, forgetting, overwrite, retention], ids=name_of_case)
def test_nothing_is_measured_where_the_radius_reaches_nothing(experiment):
    with pytest.raises(InputError, match="No row lies within radius 0"):
        experiment.run(experiment.Settings(radius=0))


def test_every_step_that_makes_no_error_is_among_the_best():
    result = retention.run(retention.Settings(words=1))
    worst = result.table().groupby("step").error.max()
    assert len(result.best_steps) > 1
    assert list(result.best_steps) == worst.index[worst == 0].tolist()
    assert "tie for best" in result.summary


def test_no_step_is_best_when_most_reads_reach_nothing():
    result = retention.run(retention.Settings(locations=1))
    assert result.best_step is None
    assert result.summary.startswith("No step can be called best.")
    assert not forgetting_figures.error_by_step(result).layout["shapes"]


@pytest.mark.parametrize(("rehearsals", "wrapped"), [(7, False), (8, True), (100, True)])
def test_a_wrapped_integer_is_not_ranked(rehearsals, wrapped):
    result = overwrite.run(overwrite.Settings(rules=(Exact(), Wrapping(bits=4)), rehearsals=rehearsals))
    assert result.table().wrapped.tolist() == [False, wrapped]
    assert ("under Wrapping" not in result.summary) == wrapped
    assert forgetting_figures.writes_needed(result).traces[0]["x"][1] == (0 if wrapped else 8)


@pytest.mark.parametrize(("locations", "words"), [(2000, "500 of the 2,000 rows"), (20, "the whole memory")])
def test_the_histogram_says_how_many_rows_it_counts(locations, words):
    result = history.run(history.Settings(rules=(Exact(),), locations=locations))
    table = result.table()
    assert table["count"].sum() == 32 * table.rows_counted[0]
    assert words in forgetting_figures.counters(result).html()
