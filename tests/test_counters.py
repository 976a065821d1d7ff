"""Counter rules, from one cell to a whole memory."""

import os
import subprocess
import sys

import numpy as np
import pytest
from naive import step

from sdm_core import InputError, Memory, rules
from sdm_core.counters import follow
from sdm_core.experiments import forgetting, guard, history, overflow, overwrite, rehearsal, retention, saturation
from sdm_core.model import plain_errors

VOTES = np.random.default_rng(0).choice([1, -1], 600, p=[0.8, 0.2])


@pytest.mark.parametrize("rule", rules.every_rule(), ids=str)
def test_every_rule_keeps_the_contract(rule):
    """One counter, a memory and plain Python agree; the bound holds; and the rule survives being written down."""
    curve, plain = follow(rule, VOTES), [0]
    for vote in VOTES.tolist():
        plain.append(step(rule, plain[-1] * rule.fade if rule.fade != 1 else plain[-1], vote))
    memory = Memory(1, 1, radius=1, rule=rule)
    memory.write(VOTES[:, None])
    assert curve == pytest.approx(plain)
    assert memory.counters[0, 0] == curve[-1]
    assert rule.bound is None or curve.max() <= rule.bound
    assert rules.parse_rule(rule.model_dump()) == rule


def test_closed_forms():
    up, k = np.ones(300, int), np.arange(301)
    assert follow(rules.Geometric(increment=2, ratio=0.9), up) == pytest.approx(2 * (1 - 0.9**k) / 0.1)
    assert follow(rules.Sarsa(step=0.02, target=7), up) == pytest.approx(7 * (1 - 0.98**k))
    assert follow(rules.Leaky(half_life=10), up) == pytest.approx((1 - 2 ** (-k / 10)) / (1 - 2**-0.1))
    assert follow(rules.Wrapping(bits=8), up)[127:129].tolist() == [127, -128]


@pytest.mark.parametrize("bits", [2, 7, 8, 9, 16, 31, 32, 33, 63, 64])
def test_integers_wrap_exactly_at_both_ends(bits):
    top = 2 ** (bits - 1) - 1
    assert follow(rules.Wrapping(bits=bits), [1, 1, -1, -1], top - 1).tolist() == [top - 1, top, -top - 1, top, top - 1]


def test_geometric_and_sarsa_are_one_rule_and_the_target_only_rescales():
    sarsa = follow(rules.Sarsa(step=0.07, target=3), VOTES)
    assert follow(rules.Geometric(increment=0.21, ratio=0.93), VOTES) == pytest.approx(sarsa, abs=1e-12)
    assert follow(rules.Sarsa(step=0.07, target=3000), VOTES) / 1000 == pytest.approx(sarsa, abs=1e-12)


def test_float32_stalls_where_numpy_does():
    curve, plain = follow(rules.Sarsa(step=0.001, precision=32), np.ones(20_000, int)), np.float32(0)
    for _ in range(20_000):
        plain += np.float32(0.001) * (np.float32(1) - plain)
    assert curve[-1] == plain == pytest.approx(0.99997, abs=5e-6)
    assert np.argmax(curve == curve[-1]) == pytest.approx(10_300, abs=100)


@pytest.mark.parametrize(
    ("kind", "fields", "bound"),
    [
        (rules.Wrapping, {"bits": 65}, "at most 64"),
        (rules.Clamped, {"limit": 0}, "at least 1"),
        (rules.Geometric, {"ratio": 1}, "at most 0.999999999"),
        (rules.Sarsa, {"step": 1.5}, "at most 1"),
        (rules.Leaky, {"half_life": float("nan")}, "a finite number"),
    ],
)
def test_settings_outside_a_rules_domain_name_the_bound(kind, fields, bound):
    with pytest.raises(InputError, match=f"^{next(iter(fields))}: should be {bound}, not "), plain_errors():
        kind(**fields)


def test_overwriting_takes_the_reference_numbers_of_writes():
    chosen = rules.Exact(), rules.Clamped(), rules.Geometric(), rules.Sarsa()
    table = overwrite.run(overwrite.Settings(rules=chosen, rehearsals=200)).table()
    assert table.writes_needed.tolist() == [201, 16, 14, 14]


def test_errors_by_age_match_the_reference():
    chosen = rules.Exact(), rules.Wrapping(bits=4), rules.Sarsa(step=0.1)
    table = forgetting.run(forgetting.Settings(rules=chosen, words=3000, runs=20)).table()
    ends = table.groupby("rule", sort=False).error.agg(["first", "last"]).to_numpy()
    assert ends == pytest.approx(np.array([[0.14, 0.13], [0.51, 0.51], [0.005, 0.34]]), abs=0.03)


def test_the_headline_picture():
    result = overflow.run(overflow.Settings())
    assert result.first_wrap == 128
    assert np.flatnonzero(result.wrong[0]).tolist() == list(range(128, 256))
    assert not result.wrong[1:].any()
    assert not overflow.run(overflow.Settings(pattern="alternating", votes=20)).wrong.any()  # a tie is no majority


@pytest.mark.parametrize("bits", [3, 8, 12, 19])
@pytest.mark.parametrize("votes", [300_001, 10**6])
def test_thinning_hides_no_wrap(bits, votes):
    rule = rules.Wrapping(bits=bits)
    result = overflow.run(overflow.Settings(rules=(rule,), votes=votes))
    table, wraps = result.table()[result.drawn], np.arange(2 ** (bits - 1), votes + 1, 2**bits)
    stretch = np.ceil(votes / overflow.BUCKETS)
    assert len(table) <= 2 * overflow.BUCKETS + 4
    for value in rule.bound, -rule.bound - 1:  # both ends of every jump are drawn, within a stretch of where it is
        drawn = table.votes[table.value == value].to_numpy()
        assert np.abs(wraps[:: max(1, len(wraps) // 500), None] - drawn).min(axis=1).max() <= stretch


def test_a_64_bit_wrap_is_told_exactly():
    result = overflow.run(overflow.Settings(rules=(rules.Wrapping(bits=64),), near_limit=True))
    assert result.table().integer[100:102].tolist() == [2**63 - 1, -(2**63)]
    assert "9,223,372,036,854,775,807 becomes −9,223,372,036,854,775,808" in result.summary
    assert "292 years" in result.summary


@pytest.mark.parametrize("typed", ["++-", "1 1 0", "+1, +1, −1"])
def test_typed_votes_repeat(typed):
    settings = overflow.Settings(rules=(rules.Exact(),), pattern="typed", typed=typed, votes=5)
    assert overflow.run(settings).table().value.tolist() == [0, 1, 2, 1, 2, 3]


def test_the_argument():
    def curves(settings):
        return saturation.run(settings).table().pivot(index="votes", columns="curve", values="value")

    apart = saturation.Settings(part="one rule")
    assert curves(apart).diff(axis=1).abs().max().max() > 1
    assert curves(apart.matched()).diff(axis=1).abs().max().max() < 1e-12
    weights = curves(saturation.Settings(part="old votes", step=0.1)).SARSA
    assert weights.to_numpy() == pytest.approx(0.9 ** weights.index.to_numpy())


def test_rehearsal_returns_the_negative_under_wrapping_alone():
    result = rehearsal.run(rehearsal.Settings(repeats=12))
    for rule, output in zip(result.settings.rules, result.outputs, strict=True):
        assert np.array_equal(output, 1 - result.picture if rule.name == "Wrapping" else result.picture)


def test_a_history_is_the_same_under_every_rule():
    settings = history.Settings(rules=(rules.Exact(), rules.Wrapping(bits=4)), writes=900)
    result = history.run(settings)
    assert np.array_equal((result.counters[0] + 8) % 16 - 8, result.counters[1])
    assert result.table().groupby("rule")["count"].sum().tolist() == [500 * 32] * 2


def test_the_best_step_trades_retention_for_adaptation():
    result = retention.run(retention.Settings())
    errors = result.table().pivot(index="step", columns="measure", values="error")
    assert errors.Retention.iloc[0] < errors.Retention.iloc[-1]
    assert errors.Adaptation.iloc[0] > errors.Adaptation.iloc[-1]
    assert errors.index[0] < result.best_step == errors.mean(axis=1).idxmin() < errors.index[-1]


def test_the_guard_experiment_reports_real_storage():
    table = guard.run(guard.Settings(rules=(rules.Clamped(), rules.Sarsa(precision=32)), locations=100)).table()
    assert table.bytes_per_counter.tolist() == [1, 4]


NEW_RULE = """
from sdm_core import Memory, rules
from sdm_core.experiments import history
from sdm_core.figures import forgetting

GAIN = {gain}

class Latest(rules.Rule):
    dtype = property(lambda self: rules.smallest_integer(1))
    update = staticmethod(lambda counter, vote, constants: {update})

memory = Memory(2, 1, radius=2, rule=Latest())
memory.write(["11", "11", "10"])
result = history.run(history.Settings(rules=rules.every_rule()))
print(memory.counters.tolist(), "Latest" in forgetting.counters(result).html())
"""


@pytest.mark.slow
def test_a_new_rule_needs_only_its_class_and_an_edit_is_not_served_from_the_cache(tmp_path):
    for update, gain, first in ("GAIN * vote", 1, 1), ("GAIN * vote", 2, 2), ("-GAIN * vote", 2, -2):
        (tmp_path / "new.py").write_text(NEW_RULE.format(update=update, gain=gain))
        environment = os.environ | {"PYTHONPATH": os.getcwd()}
        output = subprocess.run(
            [sys.executable, tmp_path / "new.py"], env=environment, capture_output=True, text=True, check=True
        )
        assert output.stdout.strip() == f"[[{first}, {-first}]] True"
