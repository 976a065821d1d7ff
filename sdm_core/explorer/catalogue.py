"""The app's pages. Each has a few views, and each view asks one question of one experiment.

Links and saved work use the page paths and the view names, so those never change.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, Protocol, TypeVar

from sdm_core._engine.progress import Progress
from sdm_core.experiments import (
    argument,
    attention_weights,
    capacity,
    classify,
    damage,
    designer,
    forgetting,
    geometry,
    guard,
    history,
    induction,
    introduction,
    letter_cue,
    letter_errors,
    letter_scatter,
    letters,
    load,
    machine,
    number_game,
    number_game_size,
    overflow,
    overlap,
    overwrite,
    people,
    pictures,
    prior,
    prior_change,
    prior_step,
    prototype,
    readings,
    rehearsal,
    relatives_load,
    retention,
    saturation,
    sequence,
    side_by_side,
)
from sdm_core.experiments._shared.results import BaseResult
from sdm_core.experiments._shared.settings import BaseSettings

S = TypeVar("S", bound=BaseSettings)
R = TypeVar("R", bound=BaseResult[Any])
S_contra = TypeVar("S_contra", bound=BaseSettings, contravariant=True)
R_co = TypeVar("R_co", bound=BaseResult[Any], covariant=True)


class Run(Protocol[S_contra, R_co]):
    """An experiment's ``run``."""

    def __call__(self, settings: S_contra, progress: Progress = ...) -> R_co: ...


@dataclass(frozen=True, eq=False)
class View(Generic[S, R]):
    """One experiment as the app presents it. Its types let mypy check the page that draws it."""

    name: str  # in links and saved work; also that of its module in `sdm_core.experiments`
    settings: type[S]
    run: Run[S, R]
    label: str
    question: str
    introduction: str
    opens_on: Mapping[str, Any] = field(default_factory=dict)  # where the app departs from the library's defaults
    paged_by: str = ""  # a whole-number setting whose values are pages of their own, for the browser's Back
    unshared: tuple[str, ...] = ()  # settings that only have the name of one that its page shares
    timed: bool = False  # its numbers are timings, which differ from run to run


@dataclass(frozen=True, eq=False)
class Page:
    """An entry in the navigation, with its views as tabs."""

    path: str
    title: str
    chapter: str  # its heading in the navigation; the introduction has none
    views: tuple[View[Any, Any], ...]
    shared: tuple[str, ...] = ()  # settings that are one and the same in all the views that have them

    @property
    def script(self) -> str:
        """The file that draws it."""
        return f"pages/{self.path or 'introduction'}.py"


INTRODUCTION = View(
    "introduction",
    introduction.Settings,
    introduction.run,
    label="Start here",
    question="SDM Explorer",
    introduction=(
        "A Sparse Distributed Memory (SDM) restores a picture from a spoilt copy, with no list of pictures to search: "
        "only counters, and a vote."
    ),
    paged_by="step",
)
MACHINE = View(
    "machine",
    machine.Settings,
    machine.run,
    label="The memory",
    question="How does a memory recall a word by a vote?",
    introduction=(
        "An address activates each row whose own address differs from it in few enough bits. A write votes its data, "
        "which need not equal the address, into those rows. A read adds them up."
    ),
    opens_on=machine.OPENING,
)
PICTURES = View(
    "pictures",
    pictures.Settings,
    pictures.run,
    label="Clean up",
    question="Can the memory restore a spoilt picture?",
    introduction=(
        "Each picture is a word, one bit a pixel, stored at its own address. The cue is a spoilt copy, and each read's "
        "output is the next read's cue."
    ),
)
PROTOTYPE = View(
    "prototype",
    prototype.Settings,
    prototype.run,
    label="Prototype",
    question="Can it recall a picture that it never stored?",
    introduction=(
        "Only noisy copies are stored. Their errors differ, so in the rows that they share the errors cancel and the "
        "common part adds up."
    ),
)
SEQUENCE = View(
    "sequence",
    sequence.Settings,
    sequence.run,
    label="Sequence",
    question="Can one picture call up the next?",
    introduction=(
        "Each picture is written at the address of the one before it, so every read gives the cue for the next."
    ),
)
DAMAGE = View(
    "damage",
    damage.Settings,
    damage.run,
    label="Damage",
    question="What is lost when locations are deleted?",
    introduction=(
        "Every picture is held in many rows, so no one row is needed. Here rows are deleted after the writing."
    ),
)
CLASSIFY = View(
    "classify",
    classify.Settings,
    classify.run,
    label="Classify",
    question="Which digit is this?",
    introduction=(
        "Each row lies at a training example and counts votes for each class, such as the digits 0 to 9. Your "
        "drawing, or an example held out of training, activates the nearest rows."
    ),
    unshared=("locations",),
)
GEOMETRY = View(
    "geometry",
    geometry.Settings,
    geometry.run,
    label="Distances",
    question="How far away is everything?",
    introduction=(
        "A cue is the address that a read starts from. Its distance from a location is the number of bits in which they"
        " differ."
    ),
)
OVERLAP = View(
    "overlap",
    overlap.Settings,
    overlap.run,
    label="Shared rows",
    question="How many rows do two cues share?",
    introduction=(
        "A read hears a write only through the rows that both activate. So the number of shared rows is the memory's "
        "measure of similarity."
    ),
)
CAPACITY = View(
    "capacity",
    capacity.Settings,
    capacity.run,
    label="Recall distance",
    question="How noisy may a cue be?",
    introduction=(
        "Reading again and again can clean up a noisy cue. The recall distance is how far off cues may be for half of"
        " them to reach their word."
    ),
)
LOAD = View(
    "load",
    load.Settings,
    load.run,
    label="Load and radius",
    question="How many words fit?",
    introduction=(
        "Each further word adds noise to the rows that it shares with others. A smaller radius shares fewer rows, but "
        "leaves each word fewer votes."
    ),
)
DESIGNER = View(
    "designer",
    designer.Settings,
    designer.run,
    label="Designer",
    question="How large a memory do you need?",
    introduction=(
        "Say what the memory has to do. The advice is for random words stored at their own address, and recalled by "
        "iterated reads."
    ),
)
SIDE_BY_SIDE = View(
    "side_by_side",
    side_by_side.Settings,
    side_by_side.run,
    label="Side by side",
    question="What do four memories make of one cue?",
    introduction=(
        "Jaeckel's design is an SDM whose rows each check only a few bits of the cue. A Hopfield network keeps a weight"
        " for each pair of bits. Attention keeps every word, and blends those most like the cue."
    ),
)
RELATIVES_LOAD = View(
    "relatives_load",
    relatives_load.Settings,
    relatives_load.run,
    label="Load",
    question="Which memory holds the most words?",
    introduction=(
        "All four get the same random words of 256 bits. A Hopfield network's size is fixed by that length. SDM and "
        "Jaeckel's design can have more locations, and attention grows with every word."
    ),
)
ATTENTION_WEIGHTS = View(
    "attention_weights",
    attention_weights.Settings,
    attention_weights.run,
    label="Attention",
    question="Is a read a kind of attention?",
    introduction=(
        "Both blend the stored words. SDM weighs each by the rows that it shares with the cue. Attention uses a "
        "softmax: weights that fall exponentially with distance, more steeply as β grows. Here β starts low, to "
        "match SDM; on the other tabs it starts high, to recall well."
    ),
)
READINGS = View(
    "readings",
    readings.Settings,
    readings.run,
    label="Network and brain",
    question="Is it a neural network, or a cerebellum?",
    introduction=(
        "This is Kanerva's worked example again. Its locations can be seen as a layer of hidden units, or as the "
        "granule cells of the cerebellum, the part of the brain that tunes movement."
    ),
)
OVERFLOW = View(
    "overflow",
    overflow.Settings,
    overflow.run,
    label="One counter",
    question="What happens when a counter runs out of room?",
    introduction=(
        "A counter adds up votes, and its sign is its bit. An integer wraps from top to bottom. Clamped stops at a "
        "limit; Geometric and SARSA take ever smaller steps toward a bound."
    ),
)
SATURATION = View(
    "saturation",
    saturation.Settings,
    saturation.run,
    label="Why counters level off",
    question="Does a geometric series cure overflow?",
    introduction=(
        "The article “Addressing the Up/Down Counter Overflow” proposes counters that level off. Steps 1 to 4 are its"
        " argument, and steps 5 to 8 are what it missed."
    ),
)
GUARD = View(
    "guard",
    guard.Settings,
    guard.run,
    label="Cost of a limit",
    question="Does a limit slow the memory down?",
    introduction=(
        "A guard tests for the limit at every vote, as Clamped does. The article “Addressing the Up/Down Counter "
        "Overflow” expects that to be slow."
    ),
    timed=True,
)
HISTORY = View(
    "history",
    history.Settings,
    history.run,
    label="One history",
    question="What does one history leave under each rule?",
    introduction=(
        "Every memory here has the same locations and gets the same writes: random words, and one word that keeps "
        "coming back. Only the counter rule differs."
    ),
)
REHEARSAL = View(
    "rehearsal",
    rehearsal.Settings,
    rehearsal.run,
    label="Rehearse",
    question="Can rehearsal ruin a memory?",
    introduction=(
        "After 20 random words, one picture is written again and again. That should only make it surer, unless its "
        "counters wrap."
    ),
)
FORGETTING = View(
    "forgetting",
    forgetting.Settings,
    forgetting.run,
    label="Old words",
    question="What does a bounded counter forget?",
    introduction=(
        "After all the words are written, each is read back from its own address. A word's age is the number of writes "
        "that came after it."
    ),
)
OVERWRITE = View(
    "overwrite",
    overwrite.Settings,
    overwrite.run,
    label="Overwrite",
    question="How soon does a memory change its mind?",
    introduction=(
        "One address is given the same data many times, and then its opposite. Counters cannot be erased, so the old "
        "votes have to be outvoted."
    ),
)
RETENTION = View(
    "retention",
    retention.Settings,
    retention.run,
    label="Best step",
    question="Should SARSA retain or adapt?",
    introduction=(
        "A small step retains words that were written once. A large step adapts when an address gets new data. The best"
        " step has the lowest mean error."
    ),
)
LETTER_CUE = View(
    "letter_cue",
    letter_cue.Settings,
    letter_cue.run,
    label="One cue",
    question="Which letter was this?",
    introduction=(
        "Prior (how common a letter is) × likelihood (could noise have made it this cue?), scaled to add up to 1, is "
        "the posterior (how probable it is now). Importance sampling estimates that from random exemplars."
    ),
)
LETTER_SCATTER = View(
    "letter_scatter",
    letter_scatter.Settings,
    letter_scatter.run,
    label="All cues",
    question="How near to Bayes is the memory?",
    introduction=(
        "Letters are corrupted in every way, or in a sample of ways, and each method restores them. Click a point to "
        "open its cue."
    ),
)
LETTERS = View(
    "letters",
    letters.Settings,
    letters.run,
    label="Memory size",
    question="How many locations does inference need?",
    introduction=(
        "Enough that few reads are empty, reaching no written row. This is Figure 3 of Abbott, Hamrick & Griffiths "
        "(2013), computed here, ± 1 standard error. Rings are the published values, when the task is the paper's."
    ),
    unshared=("locations",),
)
LETTER_ERRORS = View(
    "letter_errors",
    letter_errors.Settings,
    letter_errors.run,
    label="Sources of error",
    question="Where does the error come from?",
    introduction=(
        "Three approximations separate a memory from exact Bayes, and the bars add them one by one. The write radius "
        "blurs the likelihood, however many locations there are."
    ),
)
ARGUMENT = View(
    "argument",
    argument.Settings,
    argument.run,
    label="One argument",
    question="These animals have it. Which others do?",
    introduction=(
        "A hypothesis is a set of animals that might have some property. The examples rule out some sets, and the prior"
        " favours sets of close relatives."
    ),
)
INDUCTION = View(
    "induction",
    induction.Settings,
    induction.run,
    label="Many arguments",
    question="How many locations does induction need?",
    introduction=(
        "The memory against exact Bayes on many arguments. With 1,024 locations, every set of animals has its own."
    ),
    unshared=("locations",),
)
PEOPLE = View(
    "people",
    people.Settings,
    people.run,
    label="People's ratings",
    question="Do people reason like this?",
    introduction=(
        "Rate a few arguments, such as “cows and rhinos have it, so horses do”, and see whether you rank them as "
        "Bayes and the memory do. Or load a whole class's ratings."
    ),
)
NUMBER_GAME = View(
    "number_game",
    number_game.Settings,
    number_game.run,
    label="Play",
    question="These numbers fit. Which others do?",
    introduction=(
        "A hypothesis is a set of numbers: a rule or an interval. The prior says how likely each is beforehand, and "
        "exemplars are random draws from it. Small sets that hold all the examples explain them best."
    ),
)
NUMBER_GAME_SIZE = View(
    "number_game_size",
    number_game_size.Settings,
    number_game_size.run,
    label="Memory size",
    question="Does inference scale to 100 bits?",
    introduction=(
        "How many rows does the memory need to match exact Bayes? Their addresses are either uniform, which means "
        "random sets of numbers, or drawn from the prior, so that each is a hypothesis. A score is a correlation."
    ),
)
PRIOR = View(
    "prior",
    prior.Settings,
    prior.run,
    label="Implied prior",
    question="Which counters keep the prior?",
    introduction=(
        "A common letter is written more often, so its counters grow larger: write frequency is the memory's prior. "
        "That lasts only while counters keep counting."
    ),
)
PRIOR_STEP = View(
    "prior_step",
    prior_step.Settings,
    prior_step.run,
    label="A tiny step",
    question="Does a tiny SARSA step save the prior?",
    introduction=(
        "A smaller step fills the counters more slowly. Each curve falls as the prior is learnt, and rises again as the"
        " counters fill."
    ),
)
PRIOR_CHANGE = View(
    "prior_change",
    prior_change.Settings,
    prior_change.run,
    label="A changing prior",
    question="Which counter follows a change?",
    introduction=(
        "Midway, rare letters become common and common ones rare. A leaky memory fades all its rows alike, to half in "
        "one half-life."
    ),
)

PAGES = (
    Page("", "Start here", "", (INTRODUCTION,)),
    Page("memory", "Write and read", "1. The memory", (MACHINE,)),
    Page(
        "pictures",
        "Pictures",
        "1. The memory",
        (PICTURES, PROTOTYPE, SEQUENCE, DAMAGE, CLASSIFY),
        shared=("own", "builtin", "locations", "rule"),
    ),
    Page("geometry", "Geometry", "2. Why it works", (GEOMETRY, OVERLAP), shared=("address_bits", "radius")),
    Page("capacity", "Capacity", "2. Why it works", (CAPACITY, LOAD, DESIGNER), shared=("rule",)),
    Page("relatives", "Relatives", "2. Why it works", (SIDE_BY_SIDE, RELATIVES_LOAD, ATTENTION_WEIGHTS, READINGS)),
    Page("overflow", "Overflow", "3. Counters", (OVERFLOW, SATURATION, GUARD)),
    Page(
        "forgetting",
        "Forgetting",
        "3. Counters",
        (HISTORY, REHEARSAL, FORGETTING, OVERWRITE, RETENTION),
        shared=("rules", "address_bits", "locations", "radius", "seed"),
    ),
    Page(
        "letters",
        "Letters",
        "4. Inference",
        (LETTER_CUE, LETTER_SCATTER, LETTERS, LETTER_ERRORS),
        shared=(
            "own",
            "prior",
            "edits",
            "text",
            "exemplars",
            "locations",
            "write_radius",
            "read_radius",
            "placement",
            "seed",
        ),
    ),
    Page(
        "induction",
        "Property induction",
        "4. Inference",
        (ARGUMENT, INDUCTION, PEOPLE),
        shared=("prior", "rate", "penalty", "exemplars", "sampling", "locations", "write_radius", "ratings", "seed"),
    ),
    Page(
        "number_game",
        "The number game",
        "4. Inference",
        (NUMBER_GAME, NUMBER_GAME_SIZE),
        shared=("exemplars", "seed"),
    ),
    Page("prior", "Learning the prior", "4. Inference", (PRIOR, PRIOR_STEP, PRIOR_CHANGE), shared=("rules", "seed")),
)
VIEWS = {view.name: view for page in PAGES for view in page.views}
PAGE_OF = {view.name: page for page in PAGES for view in page.views}
_NAMES = {view.settings: name for name, view in VIEWS.items()}


def view_name(settings: BaseSettings) -> str:
    """The name of the view that these settings belong to."""
    return _NAMES[type(settings)]


@cache
def default(view: str) -> BaseSettings:
    """The settings that a view opens on."""
    return VIEWS[view].settings(**VIEWS[view].opens_on)


@cache
def shared_by(view: str) -> tuple[str, ...]:
    """The settings that a view has in common with others of its page."""
    own = VIEWS[view].settings.model_fields.keys() - set(VIEWS[view].unshared)
    return tuple(name for name in PAGE_OF[view].shared if name in own)
