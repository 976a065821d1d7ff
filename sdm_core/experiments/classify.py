"""Classification: the rows that a picture activates vote for its class.

Importing scikit-learn takes about a second, so that waits until the first run.
"""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Field, field_validator

from sdm_core._engine.progress import Progress, nth_of, quiet, stage
from sdm_core._engine.streams import Stream
from sdm_core._engine.waiting import import_scikit_learn
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits, parse_bits
from sdm_core.datasets import handwriting
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import locations_knob
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.pattern_set import MAX_PATTERNS, MAX_WIDTH, PatternSet, as_pattern_set
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.model import knob

if TYPE_CHECKING:
    from sdm_core.classifier import SDMClassifier

GRID = (20, 20)  # on which a digit is drawn
MOST_CLASSES = 100
ADDRESS_BITS = 1024  # a quarter of the classifier's default: quicker, and nearly as accurate here
TRAINING_DIGITS = 1198
FEW_HELD_OUT = 30  # with fewer, chance shows plainly in the scores
MORAL = (
    "On these digits, the better this memory classifies, the nearer it is to nearest neighbours, and the less "
    "distributed: at its best, each example has one row to itself. What it keeps is a fixed size, learning in one "
    "pass, and counters that can follow drifting data."
)
_HELD = slice(1, None, 3)  # of each class
_CURVE = (3, 10, 30, 100, 300)  # locations; and then one for each example
_TASKS: Kept["_Task"] = Kept(12_000_000)
_MODELS: Kept["_Trained"] = Kept(20_000_000)
_SCORES: Kept[float] = Kept(3_000_000)


class Settings(SeededSettings):
    """What to learn, in how large a memory, and what to ask it.

    Parameters
    ----------
    locations : int
        There are never more than training examples.
    spread : int
        How many rows each example is written to.
    example : int
        The held-out example to classify while nothing is drawn. After the last comes the first again.
    sketch : str
        The drawing's bits, row by row.
    labelled : patterns with labels, optional
        In place of the digits. The labels are the classes.
    """

    viewing = frozenset({"example"})

    locations: int = locations_knob(TRAINING_DIGITS, MAX_PATTERNS)
    spread: int = knob(
        1, 1, 500, "Rows written by each example", "More rows make the memory more distributed.", log=True
    )
    example: Annotated[int, Field(ge=0, lt=10**6)] = 0
    sketch: Annotated[str, Field(pattern="^[01]*$", max_length=MAX_WIDTH)] = ""
    labelled: PatternSet | None = None

    @field_validator("labelled")
    @classmethod
    def _has_classes(cls, patterns: PatternSet | None) -> PatternSet | None:
        if patterns is None:
            return None
        sizes = Counter(patterns.labels)
        if patterns.labels == PatternSet.of(patterns.bits).labels:  # they are only numbered
            raise InputError("These patterns have no labels. Give each its class, such as in a column called label.")
        if blank := sum(size for label, size in sizes.items() if not label.strip()):
            raise InputError(f"Every pattern needs its class, but the label is blank in {count_of(blank, 'pattern')}.")
        if len(sizes) == 1:
            raise InputError(f"Every pattern is labelled “{patterns.labels[0]}”. It takes at least two classes.")
        if sum(size > 1 for size in sizes.values()) < 2:
            raise InputError(
                "The labels are the classes, so they must repeat: at least two classes need a pattern to learn and "
                f"another to test. These are {listing(sizes)}."
            )
        if len(sizes) > MOST_CLASSES:
            raise InputError(f"There are {len(sizes):,} different labels, and at most {MOST_CLASSES} can be classes.")
        return patterns

    @property
    def grid(self) -> tuple[int, int]:
        """The rows and columns of the drawing."""
        return self.labelled.shape if self.labelled else GRID

    def drawing(self) -> Bits:
        """The sketch as bits. It is blank unless it has the size of the grid."""
        width = self.grid[0] * self.grid[1]
        return parse_bits(self.sketch) if len(self.sketch) == width else np.zeros(width, np.uint8)

    def with_next_example(self) -> Self:
        """A copy that asks about another held-out example, in place of any drawing."""
        return self.changed(example=(self.example + 1) % 10**6, sketch="")

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """A drawing belongs to the patterns that it was made for, and new patterns start with a row each."""
        return {"sketch": "", "locations": MAX_PATTERNS} if "labelled" in changes else {}

    def ceilings(self) -> dict[str, int]:
        """There are no more rows than training examples."""
        most = TRAINING_DIGITS
        if self.labelled is not None:
            sizes = Counter(as_pattern_set(self.labelled).labels).values()
            most = sum(size - len(range(size)[_HELD]) for size in sizes)
        return {"locations": most, "spread": most}

    def presets(self) -> dict[str, dict[str, Any]]:
        """One-click experiments, in proportion to the training examples."""
        most = self.ceilings()["locations"]
        presets = {
            "A tenth of the rows": {"locations": max(1, round(most / 10))},
            "Only ten rows": {"locations": 10},
            "Widely distributed": {"spread": min(500, most)},
        }
        return {label: changes for label, changes in presets.items() if max(changes.values()) <= most}

    def material(self) -> dict[str, Material]:
        """The imported patterns, and the drawing."""
        return {
            "labelled": Material.several("labelled pattern", self.labelled.each() if self.labelled else ()),
            "sketch": Material.one("drawing", self.sketch, bool(self.drawing().any())),
        }

    def bytes_needed(self) -> int:
        """Room for the addresses, and for the copies of the examples that a code is worked out from."""
        if self.labelled is None:
            return 40_000_000
        return 40_000_000 + self.labelled.width * (70 * len(self.labelled.labels) + 16_000)


PRESETS = Settings().presets()


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """One vote, and how such votes do on the third of the examples that was held out of training.

    The table has the ``accuracy`` on those, for several numbers of ``locations``.

    Measures: ``accuracy``, ``neighbours_accuracy`` (of the 5 nearest neighbours) and ``winning_share`` (of the votes).

    Attributes
    ----------
    classes : tuple of str
    shape : tuple of int
        A picture's rows and columns.
    cue : ndarray, shape (pixels,)
        What was classified, in shades from 0 to 1.
    truth : str or None
        Its label. A drawing has none.
    rows : ndarray, shape (activated, pixels)
        The examples at which the activated rows lie, nearest first.
    votes : ndarray, shape (activated, classes)
        What those rows hold.
    confusions : ndarray, shape (classes, classes)
        How many held-out examples of each class (row) were read as each class (column).
    cautions : tuple of str
        Reasons to doubt the scores, if there are any.
    """

    classes: tuple[str, ...]
    shape: tuple[int, int]
    cue: Array
    truth: str | None
    rows: Array
    votes: Array
    confusions: Array
    cautions: tuple[str, ...]

    @property
    def answer(self) -> str:
        """The class with the most votes."""
        return self.classes[self.votes.sum(axis=0).argmax()]


class _Task(NamedTuple):
    classes: tuple[str, ...]
    training: tuple[Array, Array]  # shades from 0 to 1, and places in the classes
    held_out: tuple[Array, Array]

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.training, *self.held_out))


class _Trained(NamedTuple):
    model: "SDMClassifier"
    confusions: Array  # on the held-out examples

    @property
    def accuracy(self) -> float:
        return float(self.confusions.trace() / self.confusions.sum())

    @property
    def nbytes(self) -> int:
        parts = self.model.memory_, self.model.examples_, self.model.code_.directions, self.confusions
        return sum(part.nbytes for part in parts)


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Train an `SDMClassifier` on two thirds of the examples, test it on the rest, and classify one picture.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    Examples
    --------
    >>> run(Settings()).measures["accuracy"] > 0.95
    True
    """
    import_scikit_learn()
    from sdm_core.classifier import votes_in

    labelled, locations, seed = settings.labelled, settings.locations, settings.seed
    source = labelled and hashlib.blake2b(labelled.model_dump_json().encode()).digest(), seed  # a small key
    task = _TASKS.get(source, partial(_task, labelled, seed))
    most = len(task.training[1])
    sizes = sorted({size for size in _CURVE if size < most} | {locations, most})

    def train(size: int, progress: Progress) -> _Trained:
        return _trained(task, size, settings.spread, seed, progress)

    def accuracy(size: int, progress: Progress) -> float:
        return (chosen if size == locations else train(size, progress)).accuracy

    chosen = _MODELS.get((source, locations, settings.spread), partial(train, locations, stage(progress, 0, 0.3)))
    accuracies = []
    for index, size in enumerate(sizes):
        part = nth_of(stage(progress, 0.3, 1), index, len(sizes))
        accuracies.append(_SCORES.get((source, size, settings.spread), partial(accuracy, size, part)))
    neighbours = _SCORES.get((source, "neighbours"), partial(_neighbours_accuracy, task))
    progress(1)
    model = chosen.model

    cue, truth = _cue(settings, task)
    trace = model.memory_.trace(model.code_.encode(cue[None])[0])
    rows = trace.rows[np.argsort(trace.distances[trace.rows], kind="stable")]
    votes = votes_in(model.memory_.counters_at(rows))
    totals = votes.sum(axis=0)
    found = {
        "accuracy": Measure("Held-out examples read correctly", chosen.accuracy, SHARE, 1),
        "neighbours_accuracy": Measure("Read correctly by nearest neighbours", neighbours, SHARE, 1),
        "winning_share": Measure("Votes for the winner", totals.max() / totals.sum(), SHARE),
    }
    winners = [task.classes[place] for place in np.flatnonzero(totals == totals.max())]
    return Result(
        settings=settings,
        summary=f"{_verdict(found, winners, truth)} {_record(found, task, locations)}",
        records=tidy([{"locations": sizes, "accuracy": accuracies}]),
        headline=found,
        classes=task.classes,
        shape=labelled.shape if labelled else handwriting.SHAPE,
        cue=cue,
        truth=truth,
        rows=model.examples_[rows],
        votes=votes,
        confusions=chosen.confusions,
        cautions=_cautions(task) if labelled else (),
    )


def _task(labelled: PatternSet | None, seed: int) -> _Task:
    """Hold out every third example of each class, starting with its second."""
    pictures: Array
    if labelled is None:
        counts, names = handwriting.load()
        pictures = counts / handwriting.DARKEST
    else:
        pictures, names = labelled.bits, np.array(labelled.labels)
    classes, labels = np.unique(names, return_inverse=True)
    order = Stream(seed, "held out").order(len(labels))
    pictures, labels = pictures[order].astype(np.float32), labels[order]
    is_held = np.zeros(len(labels), bool)
    for label in range(len(classes)):
        is_held[np.flatnonzero(labels == label)[_HELD]] = True
    training, held_out = (pictures[~is_held], labels[~is_held]), (pictures[is_held], labels[is_held])
    return _Task(tuple(map(str, classes)), training, held_out)


def _neighbours_accuracy(task: _Task) -> float:
    from sklearn.neighbors import KNeighborsClassifier

    return float(KNeighborsClassifier(_neighbours_in(task)).fit(*task.training).score(*task.held_out))


def _neighbours_in(task: _Task) -> int:
    from sdm_core.classifier import voters_among

    return voters_among(len(task.training[1]), len(task.classes))


def _trained(task: _Task, locations: int, spread: int, seed: int, progress: Progress) -> _Trained:
    from sdm_core.classifier import SDMClassifier

    progress(0)
    model = SDMClassifier(locations, spread=spread, address_bits=ADDRESS_BITS, random_state=seed).fit(*task.training)
    progress(0.8)
    pictures, labels = task.held_out
    confusions = np.zeros((len(task.classes), len(task.classes)), int)
    np.add.at(confusions, (labels, model.predict(pictures)), 1)
    return _Trained(model, confusions)


def _cautions(task: _Task) -> tuple[str, ...]:
    """What makes the scores on imported patterns hard to trust."""
    (known, classes), (tested, labels) = task.training, task.held_out
    cautions = []
    if len(labels) < FEW_HELD_OUT:
        cautions.append(
            f"Only {len(labels)} examples are held out, so each moves a score by {100 / len(labels):.0f} points. "
            "Differences between the methods, and along the curve, may be mere chance."
        )
    distances = tested.sum(axis=1, keepdims=True) + known.sum(axis=1) - 2 * tested @ known.T  # in bits
    is_nearest, is_own = distances == distances.min(axis=1, keepdims=True), classes == labels[:, None]
    torn = np.count_nonzero((is_nearest & is_own).any(axis=1) & (is_nearest & ~is_own).any(axis=1))
    if torn >= len(labels) / 10:
        cautions.append(
            f"For {torn:,} of the {len(labels):,} held-out examples, another class is exactly as near as their own. "
            "If your file held measurements, cutting them into 0 and 1 at one level has merged classes: import it "
            "with another threshold, or give SDMClassifier the numbers themselves, in Python."
        )
    return tuple(cautions)


def _cue(settings: Settings, task: _Task) -> tuple[Array, str | None]:
    drawing = settings.drawing()
    if not drawing.any():
        pictures, labels = task.held_out
        place = settings.example % len(labels)
        return pictures[place], task.classes[labels[place]]
    if settings.labelled:
        return drawing.astype(np.float32), None
    return handwriting.normalised(drawing.reshape(GRID)) / handwriting.DARKEST, None


def _verdict(found: Headline, winners: list[str], truth: str | None) -> str:
    subject = "Your drawing" if truth is None else "This example"
    text = f"{subject} is read as “{winners[0]}”, with {found['winning_share']} of the votes"
    if len(winners) > 1:
        text += f", in a tie with {listing(f'“{name}”' for name in winners[1:])}"
    if truth is None:
        return f"{text}."
    return f"{text}. That is right." if winners[0] == truth else f"{text}. That is wrong: it is “{truth}”."


def _record(found: Headline, task: _Task, locations: int) -> str:
    trained, held = len(task.training[1]), len(task.held_out[1])
    closest = count_of(_neighbours_in(task), "closest example")
    return (
        f"Of {held:,} examples held out of training, this memory of {count_of(locations, 'row')} reads "
        f"{found['accuracy']} correctly. Nearest neighbours, which keeps all {trained:,} training examples and asks "
        f"the {closest}, gets {found['neighbours_accuracy']}."
    )
