"""The headline numbers of the experiments on counter rules, against closed forms and their own tables."""

import math

import numpy as np
import pytest

from sdm_core.experiments import forgetting, guard, history, overflow, overwrite, rehearsal, retention, saturation
from sdm_core.rules import Clamped, Exact, Sarsa, Wrapping


def test_overflow_counts_wrong_reads_and_finds_the_first_wrap():
    """Four bits are negative for the second half of every 16 up votes."""
    result = overflow.run(overflow.Settings(rules=(Wrapping(bits=4), Clamped()), votes=40))
    negative = sum(vote % 16 >= 8 for vote in range(1, 41))
    assert result.measures == {"wrong_reads_wrapping": negative, "wrong_reads_clamped": 0, "first_wrap": 8}
    assert f"Wrapping at {negative} of the votes from 8 to 40" in result.summary


def test_a_wrap_that_does_not_happen_is_nan_and_one_that_cannot_is_left_out():
    too_short = overflow.run(overflow.Settings(rules=(Wrapping(bits=8),), votes=127))
    assert math.isnan(too_short.measures["first_wrap"])
    guarded = overflow.run(overflow.Settings(rules=(Clamped(),)))
    assert "first_wrap" not in guarded.measures
    assert too_short.first_wrap is guarded.first_wrap is None


@pytest.mark.parametrize(("votes", "clamped"), [(100, 6), (1, math.nan)])
def test_overflow_counts_the_down_votes_that_turn_a_counter(votes, clamped):
    rules = Wrapping(), Exact(), Clamped(limit=5)
    measures = overflow.run(overflow.Settings(rules=rules, pattern="up then down", votes=votes)).measures
    turns = {name: value for name, value in measures.items() if name.startswith("down_votes")}
    assert turns == pytest.approx({"down_votes_exact": math.nan, "down_votes_clamped": clamped}, nan_ok=True)


def test_tuning_a_rule_changes_no_name_or_label():
    slow, fast = (overwrite.run(overwrite.Settings(rules=(Sarsa(step=step),))).headline for step in (0.05, 0.5))
    assert list(slow) == list(fast) == ["writes_needed_sarsa"]
    assert slow["writes_needed_sarsa"].label == fast["writes_needed_sarsa"].label == "Writes needed, SARSA"
    assert slow["writes_needed_sarsa"].value > fast["writes_needed_sarsa"].value


SUM = 10 * (1 - 0.9**100)
PEAK = 5 * (1 - 0.95**50)
VOTES = np.arange(101)


def up_then_down(limit, kept):
    """The closed form of a counter under 50 up votes and then 50 down votes."""
    return limit * (1 - kept**VOTES) - 2 * limit * (1 - kept ** np.maximum(VOTES - 50, 0))


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("series", {"limit": 10, "final_sum": SUM}),
        ("recurrence", {"final_counter": SUM, "final_sum": SUM}),
        ("no way down", {"final_counter": up_then_down(10, 0.9)[-1], "final_unsigned": SUM}),
        ("SARSA", {"peak": PEAK, "final_counter": up_then_down(5, 0.95)[-1]}),
        ("one rule", {"largest_gap": np.abs(up_then_down(10, 0.9) - up_then_down(5, 0.95)).max()}),
        ("target", {"differing_reads": 0}),
        ("old votes", {"half_life": math.log(0.5, 0.95)}),
    ],
)
def test_saturation_matches_the_closed_forms(part, expected):
    settings = saturation.Settings(part=part, increment=1, ratio=0.9, step=0.05, target=5)
    assert saturation.run(settings).measures == pytest.approx(expected)


def test_a_vote_that_is_forgotten_at_once_has_no_half_life():
    assert math.isnan(saturation.run(saturation.Settings(part="old votes", step=1)).measures["half_life"])


def test_a_32_bit_float_stops_where_numpys_does():
    counter, votes = np.float32(0), 0
    while (following := counter + np.float32(0.0625) * (np.float32(5) - counter)) != counter:
        counter, votes = following, votes + 1
    measures = saturation.run(saturation.Settings(part="float32", step=0.0625, target=5)).measures
    assert measures == {"votes_to_stop": votes, "final_counter": counter}


def test_guard_gives_its_timings_and_their_ratio():
    result = guard.run(guard.Settings(rules=(Exact(), Clamped()), locations=50))
    exact, clamped = result.table().microseconds_per_write
    expected = {"write_time_exact": exact, "write_time_clamped": clamped, "clamped_over_exact": clamped / exact}
    assert result.measures == expected
    assert f"{clamped / exact:,.2f} times as long as an unguarded" in result.summary


def test_history_reads_the_negative_from_counters_that_wrapped():
    """Eight writes turn a 4-bit +8 into −8, and leave −8 as it is. The ninth turns that one too."""
    settings = history.Settings(rules=(Exact(), Wrapping(bits=4)), writes=9, favourite=1)
    expected = {"worst_error": 1, "error_exact": 0, "error_wrapping": 1, "repeated_writes": 9}
    assert history.run(settings).measures == expected


def test_history_has_no_error_for_a_word_that_is_not_stored():
    measures = history.run(history.Settings(rules=(Exact(),), favourite=0)).measures
    expected = {"worst_error": math.nan, "error_exact": math.nan, "repeated_writes": 0}
    assert measures == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("repeats", [5, 12])
def test_rehearsal_gives_the_last_errors_and_the_first_negative(repeats):
    result = rehearsal.run(rehearsal.Settings(rules=(Exact(), Wrapping(bits=4)), repeats=repeats))
    exact, wrapping = (result.outputs != result.picture).mean(axis=1)
    first = result.table().query("error > 0.9").rehearsals.min()
    expected = {"error_exact": exact, "error_wrapping": wrapping, "first_negative_wrapping": first}
    assert result.measures == pytest.approx({"worst_error": max(exact, wrapping), **expected}, nan_ok=True)
    assert math.isnan(first) == (repeats == 5)


def test_forgetting_gives_both_ends_of_each_curve():
    result = forgetting.run(forgetting.Settings(rules=(Exact(), Sarsa(step=0.5)), words=400, runs=2))
    table = result.table()
    oldest, newest = table[table.oldest == 399].error.tolist(), table[table.youngest == 0].error.tolist()
    names = "oldest_error_exact", "oldest_error_sarsa", "newest_error_exact", "newest_error_sarsa"
    assert list(result.measures.items()) == list(zip(names, oldest + newest, strict=True))


def test_overwrite_needs_one_write_more_than_the_counter_holds():
    result = overwrite.run(overwrite.Settings(rules=(Exact(), Clamped(limit=7)), rehearsals=30))
    assert result.measures == {"writes_needed_exact": 31, "writes_needed_clamped": 8}


def test_retention_gives_the_errors_at_the_best_step():
    result = retention.run(retention.Settings(runs=1))
    errors = result.table().pivot(index="step", columns="measure", values="error")
    step = errors.sum(axis=1).idxmin()
    expected = {"retention_error": errors.Retention[step], "adaptation_error": errors.Adaptation[step]}
    assert result.measures == {"best_step": step, **expected}


def test_retention_has_no_numbers_if_most_reads_are_empty():
    result = retention.run(retention.Settings(radius=98, runs=1))
    assert result.summary.startswith("No step can be called best.")
    assert np.isnan(list(result.measures.values())).tolist() == [True] * 3
