"""The second lesson: SDM beside its relatives and on real problems, in 45 minutes."""

from sdm_core.experiments import attention_weights, classify, number_game, relatives_load, sequence, side_by_side
from sdm_core.explorer.lessons.lesson import ComputedTask, Lesson


def _equal_storage(before: side_by_side.Result, after: side_by_side.Result) -> str:
    small, large = before.headline, after.headline
    return (
        f"Hopfield's: it recalls {small['hopfield_recalled']} of the cues, and the SDM {small['sdm_recalled']}. "
        f"With 2,000 locations the SDM recalls {large['sdm_recalled']}, but it then has eight times the counters."
    )


def _growth(before: relatives_load.Result, after: relatives_load.Result) -> str:
    small, large = before.headline, after.headline
    return (
        f"The SDM goes from about {small['sdm_words']} to {large['sdm_words'].number}, and Jaeckel's design from "
        f"{small['jaeckel_words'].number} to {large['jaeckel_words'].number}. Hopfield's network stays at "
        f"{large['hopfield_words'].number}: its size is fixed by the length of a word. Attention beats them all here, "
        "by keeping every word and comparing the cue with each."
    )


def _attention(before: attention_weights.Result, after: attention_weights.Result) -> str:
    return (
        f"Almost exponentially, as in a softmax. The two sets of weights are {before.headline['gap']} apart at β = 10, "
        f"and only {after.headline['gap']} at the β that fits the radius, {after.headline['fitting_beta']}."
    )


def _crossing(before: sequence.Result, after: sequence.Result) -> str:
    return (
        f"A blend of both successors, {before.headline['fork_errors']} off. A second fold also remembers the picture "
        f"two steps back, which tells the sequences apart: the read is then {after.headline['fork_errors']} off."
    )


def _spread(before: classify.Result, after: classify.Result) -> str:
    return (
        f"Worse: {before.headline['accuracy']} becomes {after.headline['accuracy']}. Nearest neighbours get "
        f"{after.headline['neighbours_accuracy']}. The memory classifies best when it is least distributed."
    )


def _locations(before: number_game.Result, after: number_game.Result) -> str:
    return (
        "No. For 16, 8 and 2, with locations drawn from the prior the memory scores "
        f"{before.headline['memory_score']}, and with uniform ones {after.headline['memory_score']}; "
        f"the examples alone score {after.headline['examples_score']}. "
        "Among so many addresses, no random one is anything like a sensible concept."
    )


TASKS = (
    ComputedTask(
        "At equal storage, Hopfield wins",
        side_by_side.Settings(stored="random words", words=20, locations=256, activated=8, noise=0.1),
        "An SDM and a Hopfield network have 65,536 counters each, and store 20 random words. Which recalls more?",
        "Compare the four. Then, under More settings, raise the locations to 2,000, and the activated rows to 20.",
        changes={"locations": 2000, "activated": 20},
        explain=_equal_storage,
        minutes=7,
    ),
    ComputedTask(
        "Capacity grows with the locations",
        relatives_load.Settings(),
        "Which of the four can hold more words without making the words longer?",
        "Raise the locations from 2,000 to 5,000.",
        changes={"locations": 5000},
        explain=_growth,
        minutes=8,
    ),
    ComputedTask(
        "A read is nearly attention",
        attention_weights.Settings(beta=10),
        "How does a stored word's weight in a read fall with its distance: in a step at the radius, or smoothly?",
        "Press “Fit β to the radius”. Then move the radius, and fit again.",
        changes={"beta": attention_weights.Settings().with_fitting_beta().beta},
        explain=_attention,
        minutes=8,
    ),
    ComputedTask(
        "Crossing sequences need a longer look back",
        sequence.Settings(crossing=1),
        "Two sequences pass through the same picture. What does a read from that picture give?",
        "Find the blend. Then raise the folds from 1 to 2.",
        changes={"folds": 2},
        explain=_crossing,
        minutes=7,
    ),
    ComputedTask(
        "A good classifier is nearly nearest neighbours",
        classify.Settings(),
        "Will the memory read digits better or worse if each example is written to many rows?",
        "Draw a digit. Then, under More settings, raise the rows written by each example from 1 to 100.",
        changes={"spread": 100},
        explain=_spread,
        minutes=7,
    ),
    ComputedTask(
        "Inference on long words needs locations from the prior",
        number_game.Settings(),
        "Uniform locations served for Bayesian inference on 14 bits. Will they on 100?",
        "Switch the placement to Uniform. Then click other examples, and compare again.",
        changes={"placement": "uniform"},
        explain=_locations,
        minutes=8,
    ),
)
LESSON = Lesson("Relatives and real problems", TASKS, built_in="second")
