"""The first lesson: ten tasks for a class of 90 minutes, and two for homework."""

from statistics import fmean
from typing import Any

from sdm_core.experiments import (
    argument,
    capacity,
    damage,
    geometry,
    letter_cue,
    machine,
    overflow,
    overlap,
    pictures,
    prior_change,
    prototype,
)
from sdm_core.explorer.lessons.lesson import ComputedTask, Lesson, run
from sdm_core.rules import Clamped, Exact, Leaky, Sarsa, Wrapping


def _last(result: Any, column: str, **where: Any) -> Any:
    """One column's value in the last row that matches."""
    ((name, value),) = where.items()
    table = result.table()
    return table[column][table[name] == value].iloc[-1]


def _vote(_: machine.Result, after: machine.Result) -> str:
    return (
        f"Row 9 holds {after.counters[9, 0]} for bit 0, since the two writes cancel there. The other three activated "
        f"rows outvote the mix: the sum is {after.sums[0]}, so the bit reads 0. {after.summary}"
    )


def _far(before: geometry.Result, after: geometry.Result) -> str:
    return f"At 10 bits, {before.summary.partition('. ')[0]}. At 10,000 bits, {after.summary.partition('. ')[0]}."


def _sparse(before: geometry.Result, after: geometry.Result) -> str:
    return (
        f"Ten more bits of radius take it from {before.observed} rows to {after.observed}; "
        f"theory expects {before.expected:.0f} and {after.expected:.0f}."
    )


def _shared(before: overlap.Result, after: overlap.Result) -> str:
    return (
        f"At distance 0 all {before.rows[1]} rows are shared. At 26 bits, a tenth of the word, "
        f"only {after.rows[1]} are. The fall is nearly exponential."
    )


def _recall(before: capacity.Result, after: capacity.Result) -> str:
    light, heavy = (
        fmean(run(result.settings.changed(seed=seed)).recall_distance for seed in range(10))
        for result in (before, after)
    )
    return (
        f"No. With 50 words, half of the cues reach their word from {before.recall_distance:.0f} bits off, and with "
        f"100 words only from {after.recall_distance:.0f}. Memories differ: over ten seeds, the means are {light:.0f} "
        f"and {heavy:.0f}. For 100 words, theory's critical distance is {after.critical:.0f} bits, but that only says "
        "where one read stops helping the average cue."
    )


def _damage(_: damage.Result, after: damage.Result) -> str:
    wrong = _last(capacity.run(capacity.Settings(words=1000)), "new_distance", old_distance=0)
    return (
        f"{after.summary} Each picture is held many times over. Load is another matter: with 1,000 words stored, "
        f"even a perfect cue leaves {wrong:.0f} bits wrong."
    )


def _prototype(before: prototype.Result, after: prototype.Result) -> str:
    one, nine = (_last(result, "distance", picture="output") for result in (before, after))
    return (
        f"One copy comes back as it went in, {one:.0f} bits off. From nine, "
        f"the output is only {nine:.0f} bits off a picture that was never stored."
    )


def _collapse(before: pictures.Result, after: pictures.Result) -> str:
    return (
        f"Near locations recall {before.recalled.sum()} of the 10 digits, and uniform ones {after.recalled.sum()}. "
        "Digits are all much alike, so they activate the same uniform rows and blur together."
    )


def _overflow(_: overflow.Result, after: overflow.Result) -> str:
    clamped, sarsa = after.settings.rules[2:]
    turned = after.table().query("value < 0 and votes > 200").groupby("rule").votes.min() - 200
    return (
        f"The integer wraps at vote {after.first_wrap} and reads 0, though every vote was for 1. The bounded rules "
        f"never do that, but they forget: {turned[str(clamped)]} down votes undo 200 up votes under Clamped, and "
        f"{turned[str(sarsa)]} under SARSA."
    )


def _bayes(before: letter_cue.Result, after: letter_cue.Result) -> str:
    english, flat = (result.posterior[result.settings.labels.index("E")] for result in (before, after))
    return (
        "The read radius decides which letters count, and how often each was written decides how much. "
        f"E's posterior is {english:.0%} in English, and {flat:.0%} under a flat prior. The memory follows: "
        "E's bottom stroke fades."
    )


def _size(before: argument.Result, after: argument.Result) -> str:
    once, thrice, weak = (
        _last(result, "bayes", conclusion="horse")
        for result in (before, after, run(after.settings.changed(sampling="weak")))
    )
    return (
        f"Under strong sampling the horse falls from {once:.2f} to {thrice:.2f}: "
        "three cows would be a coincidence if many animals had the property. "
        f"Under weak sampling it stays at {weak:.2f}, however many cows are seen."
    )


def _changing(before: prior_change.Result, after: prior_change.Result) -> str:
    leaky, exact, sarsa = (_last(before, "distance", rule=str(rule)) for rule in (Leaky(), Exact(), Sarsa()))
    hasty = _last(after, "distance", rule=str(Leaky(half_life=20)))
    return (
        f"Only Leaky, which ends {leaky:.2f} from the new prior. Exact is weighed down by its past ({exact:.2f}), "
        f"and SARSA is flat ({sarsa:.2f}). A half-life of 20 remembers too few letters to count well ({hasty:.2f})."
    )


TASKS = (
    ComputedTask(
        "Recall is a vote",
        machine.Settings().at_step(1),
        "Two different words will both be written to row 9. Can the second still be read back?",
        "Press Later twice, and watch row 9. Then click the first output bit.",
        changes={"step": 0, "address": "0101010110", "bit": 0},
        explain=_vote,
        minutes=14,
    ),
    ComputedTask(
        "In high dimensions everything is far away",
        geometry.Settings(address_bits=10),
        "As words get longer, will more of the locations lie near the cue, or fewer?",
        "Drag the word length from 10 bits to 10,000.",
        changes={"address_bits": 10_000},
        explain=_far,
        minutes=7,
    ),
    ComputedTask(
        "The radius decides how sparse it is",
        geometry.Settings(),
        "How many more rows will be activated if the radius grows by a tenth?",
        "Move the radius from 111 to 121.",
        changes={"radius": 121},
        explain=_sparse,
        minutes=6,
    ),
    ComputedTask(
        "Shared rows are similarity",
        overlap.Settings(distance=0),
        "Two cues agree in nine bits out of ten. Will they share nine rows out of ten?",
        "Move the distance from 0 to 26.",
        changes={"distance": 26},
        explain=_shared,
        minutes=7,
    ),
    ComputedTask(
        "Recall reaches only so far",
        capacity.Settings(words=50),
        "Will reading again and again clean up any cue? What will more words do to that?",
        "Find where the share recalled falls through 50%. Then raise the stored words from 50 to 100.",
        changes={"words": 100},
        explain=_recall,
        minutes=12,
    ),
    ComputedTask(
        "Load hurts; damage barely does",
        damage.Settings(deleted=0),
        "If half of the locations are deleted, how many of the digits are lost?",
        "Delete half of them, and then more. Compare with the button “Overload” on the Capacity page.",
        changes={"deleted": 0.5},
        explain=_damage,
        minutes=8,
    ),
    ComputedTask(
        "A prototype emerges",
        prototype.Settings(copies=1),
        "Can the output be cleaner than everything that was stored?",
        "Raise the number of noisy copies from 1 to 9.",
        changes={"copies": 9},
        explain=_prototype,
        minutes=7,
    ),
    ComputedTask(
        "Similar patterns collapse unless locations follow the data",
        pictures.Settings(),
        "2,000 uniform locations hold about 100 random words. Will they hold ten digits?",
        "Switch the locations from Near to Uniform.",
        changes={"placement": "uniform"},
        explain=_collapse,
        minutes=8,
    ),
    ComputedTask(
        "Overflow inverts a memory; the cure forgets",
        overflow.Settings(rules=(Exact(), Wrapping(), Clamped(), Sarsa(target=80)), votes=100),
        "What will an 8-bit counter read after 200 votes for 1? How soon will the others give in to votes for 0?",
        "Under More settings, raise the votes to 400 and choose Up then down. Then press Play.",
        changes={"votes": 400, "pattern": "up then down"},
        explain=_overflow,
        minutes=10,
    ),
    ComputedTask(
        "Write frequency is the prior, and the read rule is the likelihood",
        letter_cue.Settings(cue="11100010000000", locations=2**14, write_radius=0),
        "The cue looks like an F. Why does the memory add a bottom stroke, and what would stop it?",
        "Compare the memory (SDM) with exact Bayes, and read E's prior and posterior. Then switch the prior to Flat.",
        changes={"prior": "flat"},
        explain=_bayes,
        minutes=11,
    ),
    ComputedTask(
        "The size principle",
        argument.Settings(examples=("cow",), locations=1024),
        "One cow has the property. Do two more cows make it more likely that horses have it, or less?",
        "Click the cow twice more. Then try the same with weak sampling.",
        changes={"examples": ("cow",) * 3},
        explain=_size,
        homework=True,
    ),
    ComputedTask(
        "One counter can learn a changing prior",
        prior_change.Settings(),
        "Which counter can learn a changing prior? Is a shorter memory always better at it?",
        "Compare the curves after the change. Then lower the half-life to 20.",
        changes={"rules": prior_change.Settings().with_rule_tuned(Leaky(half_life=20)).rules},
        explain=_changing,
        homework=True,
    ),
)
LESSON = Lesson("A first lesson on SDM", TASKS, built_in="first")
