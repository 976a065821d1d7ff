"""The same words and the same cue in SDM, Jaeckel's design, Hopfield's network and attention, read by read."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from sdm_core import placement
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.activation import Coordinates
from sdm_core.bits import Array, Bits, distance
from sdm_core.datasets import glyphs
from sdm_core.experiments._shared.fields import Placement, words_knob
from sdm_core.experiments._shared.four_models import (
    BITS,
    HOPFIELD,
    JAECKEL,
    MODELS,
    READS,
    SDM,
    SHARP_BETA,
    AnyModel,
    beta_knob,
    noise_knob,
    store,
    uniform_activation,
)
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob, option
from sdm_core.reads import Recall
from sdm_core.relatives import Attention, Hopfield

MOST_CUES = 26  # one for each letter; of more words, only the first so many are tried
RANDOM = "random words"
COORDINATES_TRIED = (8, 12, 16, 20, 24, 32)  # for Jaeckel's design near pictures
JAECKEL_FLIP = 0.02  # one wrong coordinate shuts a row out, so its locations lie closer to the pictures than SDM's

_MEMORIES: Kept[Memory] = Kept(4_000_000)
_COORDINATES: Kept[int] = Kept(200_000)

PRESETS: dict[str, dict[str, Any]] = {
    "60 random words": {"stored": RANDOM, "words": 60, "noise": 0.1},
    "Equal storage": {"stored": RANDOM, "words": 20, "locations": BITS, "activated": 8, "noise": 0.1},
    "Half unknown": {"stored": RANDOM, "words": 20, "unknown": 0.5, "noise": 0.0},
    "Pictures in uniform locations": {"stored": "digits", "placement": "uniform"},
}


class Settings(SeededSettings):
    """What is stored, how the cue is spoilt, and the sizes of the models. Words have 256 bits.

    Parameters
    ----------
    stored : {"digits", "letters", "shapes", "random words"}
    words : int
        How many random words are stored. A set of pictures is always stored whole.
    shown : int
        The word whose cue is followed, counting from 0.
    noise : float
        The share of a cue's bits that are flipped.
    unknown : float
        The share of a cue's bits, from its end, that are unknown.
    locations, activated : int
        The rows of SDM and of Jaeckel's design, and about how many a cue activates. Near pictures, Jaeckel's design
        instead takes the number of coordinates that does best on practice cues.
    placement : {"near", "uniform"}
        Where those rows lie if pictures are stored. For random words they are uniform.
    beta : float
        How sharply attention favours nearer words.
    seed : int
        Decides the locations, the random words and the noise.
    """

    stored: Literal["digits", "letters", "shapes", "random words"] = option(
        "digits", "Store", "Pictures are much alike, and random words are not."
    )
    words: int = words_knob(20, high=500)
    shown: int = knob(3, 0, MOST_CUES - 1, "Word shown", "Which stored word's cue is followed, counting from 0.")
    noise: float = noise_knob(0.2)
    unknown: float = knob(0.0, 0, 0.9, "Unknown (share of bits)", "So much of the cue, from the bottom, is left out.")
    locations: int = knob(
        2000, 64, 10_000, "Locations M", "The rows of SDM and of Jaeckel's design.", log=True, is_size=True
    )
    activated: int = knob(
        20, 1, 200, "Activated rows", "About how many rows a cue activates: this sets the radius, and k.", log=True
    )
    placement: Placement = option("near", "For pictures, locations lie", "Near: noisy copies of them. Or anywhere.")
    beta: float = beta_knob(SHARP_BETA)

    def ceilings(self) -> dict[str, int]:
        """The word that is shown has to exist."""
        count = self.words if self.stored == RANDOM else len(glyphs.labels(self.stored))
        return {"shown": max(0, min(count, MOST_CUES) - 1)}

    def bytes_needed(self) -> int:
        """Room for the locations as they are drawn, the counters, Hopfield's weights and attention's words."""
        return BITS * (14 * self.locations + 24 * BITS + 48 * self.words)

    @property
    def is_near(self) -> bool:
        """Whether the locations lie near the stored words."""
        return self.placement == "near" and self.stored != RANDOM


class Path(NamedTuple):
    """What one model made of the cue that is shown.

    Attributes
    ----------
    model : str
    words : ndarray, shape (reads + 1, 256)
        The cue, and then each read.
    empty : bool
        Whether the last of those reads was empty.
    layout, storage : str
        How the model is set up, and what it keeps, in a few words each.
    """

    model: str
    words: Bits
    empty: bool
    layout: str
    storage: str


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """What each model made of a cue for each of the first 26 words, or of all if there are fewer.

    The table has a row for each ``model`` and ``word``: the ``bits_wrong`` after at most ten reads, whether a read was
    ``empty``, and whether the word was ``recalled`` exactly.

    Measures: the shares ``sdm_recalled``, ``jaeckel_recalled``, ``hopfield_recalled`` and ``attention_recalled``.

    Attributes
    ----------
    word, cue, known : ndarray, shape (256,)
        The word that is shown, its cue, and which bits of that are known.
    paths : tuple of Path
        One for each model.
    """

    word: Bits
    cue: Bits
    known: Array
    paths: tuple[Path, ...]


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store the same words in four models, and give them all the same cues.

    If part of a cue is unknown, the first read only fills that in. Later reads may change any bit, since the known
    part may be noisy too.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    References
    ----------
    Kanerva (1988); Jaeckel (1989); Hopfield (1982); Bricken & Pehlevan (2021).

    Examples
    --------
    >>> measures = run(Settings()).measures
    >>> measures["sdm_recalled"], measures["hopfield_recalled"]
    (1.0, 0.0)
    """
    contents = _Contents(settings.stored, settings.words if settings.stored == RANDOM else 0, settings.seed)
    words = contents.words()
    targets = words[:MOST_CUES]
    known = np.arange(BITS) < BITS - round(settings.unknown * BITS)
    cues = Stream(settings.seed, "noise").flip(targets, round(settings.noise * BITS)) & known

    blocks, paths, found = [], [], {}
    for index, name in enumerate(MODELS):
        model = _filled(name, settings, contents, progress)
        progress((index + 0.5) / len(MODELS))
        recall = _recall(model, cues, known)
        recalled = recall.found(targets)
        block: dict[str, Any] = {"model": name, "word": np.arange(len(targets))}
        blocks.append(
            block | {"bits_wrong": distance(recall.output, targets), "empty": recall.empty, "recalled": recalled}
        )
        found[f"{name.lower()}_recalled"] = Measure(f"Recalled by {name}", recalled.mean(), SHARE)
        is_empty = bool(recall.empty[settings.shown])
        film = _until_settled(recall.trajectory[:, settings.shown], is_empty)
        paths.append(Path(name, film, is_empty, *_described(model, len(words))))
        progress((index + 1) / len(MODELS))
    return Result(
        settings=settings,
        summary=_summary(settings, found, len(targets), len(words)),
        records=tidy(blocks),
        headline=found,
        word=targets[settings.shown],
        cue=cues[settings.shown],
        known=known,
        paths=tuple(paths),
    )


class _Contents(NamedTuple):
    """All that decides the stored words."""

    stored: str
    random_words: int
    seed: int

    def words(self) -> Bits:
        if self.stored == RANDOM:
            return Stream(self.seed, "words").words(self.random_words, BITS)
        return glyphs.load(self.stored)


def _filled(name: str, settings: Settings, contents: _Contents, progress: Progress) -> AnyModel:
    if name not in (SDM, JAECKEL):
        model = Hopfield(BITS) if name == HOPFIELD else Attention(BITS, settings.beta)
        store(model, contents.words())
        return model
    if name == JAECKEL and settings.is_near:
        practice = settings.stored, settings.locations, max(0.1, round(settings.noise, 1))
        count = _COORDINATES.get(practice, partial(_best_coordinates, *practice, progress))
        near = contents, settings.locations
        return _MEMORIES.get((*near, count), lambda: _jaeckel(contents, _close_copies(*near), count))
    design = name, contents, settings.locations, settings.activated, settings.is_near
    return _MEMORIES.get(design, partial(_memory, *design))


def _memory(name: str, contents: _Contents, locations: int, activated: int, is_near: bool) -> Memory:
    words = contents.words()
    if is_near:
        memory = Memory.for_patterns(words, locations, nearest=activated, seed=contents.seed)
    else:
        memory = Memory(BITS, locations, activation=uniform_activation(name, locations, activated), seed=contents.seed)
    store(memory, words)
    return memory.freeze()


def _close_copies(contents: _Contents, locations: int) -> Bits:
    return placement.near(contents.words(), locations, JAECKEL_FLIP, contents.seed, allow_fewer=True)


def _jaeckel(contents: _Contents, addresses: Bits, count: int) -> Memory:
    memory = Memory.from_addresses(addresses, activation=Coordinates(count))
    store(memory, contents.words())
    return memory.freeze()


def _best_coordinates(stored: str, locations: int, noise: float, progress: Progress) -> int:
    """No formula gives their number for pictures, so several are tried. Every seed shares this practice."""
    contents = _Contents(stored, 0, Stream(0, "practice").seed())
    addresses = _close_copies(contents, locations)
    targets = np.resize(contents.words(), (2 * MOST_CUES, BITS))
    cues = Stream(contents.seed, "noise").flip(targets, round(noise * BITS))

    def score(count: int) -> int:
        progress(MODELS.index(JAECKEL) / len(MODELS))
        recall = _jaeckel(contents, addresses, count).recall(cues, READS, allow_empty=True)
        return int(recall.found(targets).sum())

    return max(COORDINATES_TRIED, key=score)


def _recall(model: AnyModel, cues: Bits, known: Array) -> Recall:
    if known.all():
        return model.recall(cues, READS, allow_empty=True)
    filled = model.recall(cues, 1, known=known, allow_empty=True)
    later = model.recall(filled.output, READS - 1, allow_empty=True)
    trajectory = np.concatenate([cues[None], later.trajectory])
    trajectory[:, filled.empty] = cues[filled.empty]  # an empty read ends its path
    return Recall(trajectory, later.converged & ~filled.empty, later.empty | filled.empty)


def _until_settled(words: Bits, is_empty: bool) -> Bits:
    """One cue's path up to its last change, or up to the empty read after that. It has at least one read."""
    changed = np.flatnonzero((words[1:] != words[:-1]).any(axis=1))
    reads = changed[-1] + 1 if len(changed) else 0
    return words[: max(1, reads + is_empty) + 1].copy()


def _described(model: AnyModel, words: int) -> tuple[str, str]:
    """A model's layout and its storage."""
    if isinstance(model, Attention):
        return f"softmax, β = {model.beta:g}", f"{words * BITS:,} bits"
    if not isinstance(model, Memory):
        return "all pairs of bits", f"{BITS**2:,} weights"
    storage = f"{model.locations * BITS:,} counters"
    if isinstance(model.activation, Coordinates):
        return f"{count_of(model.activation.count, 'bit')} checked a row", storage
    return f"nearest {count_of(model.nearest, 'row')}" if model.nearest else f"radius {model.radius}", storage


def _summary(settings: Settings, found: Headline, cues: int, words: int) -> str:
    shares = {name: found[f"{name.lower()}_recalled"] for name in MODELS}
    scores = listing(f"{name} {share}" for name, share in shares.items())
    if cues < words:
        sentences = [f"To be quick, only the first {cues} of the {words} stored words get a cue."]
    else:
        sentences = ["Each stored word gets one cue."]
    sentences.append(f"Recalled exactly: {scores}.")
    if settings.is_near:
        sentences.append("SDM and Jaeckel's design have a head start: their locations lie near the pictures.")
    elif settings.stored != RANDOM:
        sentences.append("In uniform locations, pictures that are much alike share most of their rows.")
    ratio = settings.locations / BITS
    times = "as much storage as" if ratio == 1 else f"{ratio:.2g} times the storage of"
    sentences.append(f"Each of the two designs has {times} Hopfield's network.")
    return " ".join(sentences)
