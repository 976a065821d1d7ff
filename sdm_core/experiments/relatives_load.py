"""Recall against load in SDM, Jaeckel's design, Hopfield's network and attention: at equal storage, and as M grows."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array
from sdm_core.experiments._shared.four_models import (
    ATTENTION,
    BITS,
    HOPFIELD,
    JAECKEL,
    MODELS,
    READS,
    SDM,
    AnyModel,
    activated_knob,
    beta_knob,
    noise_knob,
    store,
    uniform_activation,
)
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.halfway import half_recalled_at
from sdm_core.experiments._shared.measures import Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.relatives import Attention, Hopfield

LOADS = 15
EQUAL = BITS  # so many locations have as many counters as Hopfield's network has weights
SIZES = (EQUAL, 1024, 4096)  # the numbers of locations that are always tried

_CUES_AT_ONCE = 40

PRESETS: dict[str, dict[str, Any]] = {
    "Equal storage": {"locations": EQUAL},
    "Many locations": {"locations": 16_000},
    "Blunt attention": {"beta": 3.4},
    "Heavy noise": {"noise": 0.3},
}


class Settings(SeededSettings):
    """The sizes of the models, and how far to fill them with random words of 256 bits.

    Parameters
    ----------
    locations, activated : int
        The rows of SDM and of Jaeckel's design, and about how many a cue activates.
    noise : float
        The share of a cue's bits that are flipped.
    beta : float
        How sharply attention favours nearer words.
    words : int
        The heaviest load.
    cues : int
        How many cues are read at each load.
    seed : int
        Decides the locations, the words and the noise.
    """

    locations: int = knob(
        2000, 64, 50_000, "Locations M", "The rows of SDM and of Jaeckel's design.", log=True, is_size=True
    )
    noise: float = noise_knob(0.1)
    beta: float = beta_knob(10.0)
    words: int = knob(1000, 10, 3000, "Most words T", "The heaviest load to try.", log=True, is_size=True)
    activated: int = activated_knob(10)
    cues: int = knob(30, 1, 200, "Cues at each load", "More cues give a steadier curve.")

    def bytes_needed(self) -> int:
        """Room for the largest memory while its counters widen, or for attention's words as floats."""
        return BITS * (5 * max(self.sizes()) + 64 * self.words + 80 * self.cues)

    def loads(self) -> Array:
        """The numbers of stored words at which the models are read, at equal ratios.

        Examples
        --------
        >>> Settings(words=10).loads().tolist()
        [4, 5, 6, 7, 8, 9, 10]
        """
        return np.unique(np.geomspace(4, self.words, LOADS).round().astype(int))

    def sizes(self) -> list[int]:
        """The numbers of locations to try.

        Examples
        --------
        >>> Settings(locations=2000).sizes()
        [256, 1024, 2000, 4096]
        """
        return sorted({*SIZES, self.locations})


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The share of cues that each model recalls at each load.

    The table has a row for each ``model``, number of ``locations`` (0 for the two that have none) and number of stored
    ``words``. ``storage`` counts its counters, weights or bits. ``recalled`` is the share of cues that reach their word
    exactly within ten reads; it is NaN beyond the first load at which none does. ``held`` is the same all along a
    curve: the load at which it falls through one half. That is 0 if it starts below, and the heaviest if it never does.

    Measures: the words held, as ``sdm_words``, ``jaeckel_words``, ``hopfield_words`` and ``attention_words``; and with
    256 locations, as ``sdm_words_equal`` and ``jaeckel_words_equal``.
    """


class _Design(NamedTuple):
    """One model, with just those settings that it depends on."""

    model: str
    locations: int = 0
    activated: int = 0
    beta: float = 0

    def empty(self, seed: int) -> AnyModel:
        if self.locations:
            activation = uniform_activation(self.model, self.locations, self.activated)
            return Memory(BITS, self.locations, activation=activation, seed=seed)
        return Hopfield(BITS) if self.model == HOPFIELD else Attention(BITS, self.beta)


class _Trial(NamedTuple):
    """The words and the cues that every model gets."""

    loads: tuple[int, ...]
    cues: int
    flips: int
    seed: int


@reports_progress
def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> Result:
    """Fill four models with the same words, and find the load at which each stops recalling them.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.
    executor : concurrent.futures.Executor, optional
        Where to do the independent parts. The numbers are the same without one.

    Returns
    -------
    Result

    References
    ----------
    Kanerva (1988); Jaeckel (1989); Hopfield (1982); Bricken & Pehlevan (2021).

    Examples
    --------
    >>> held = run(Settings(words=200)).measures
    >>> held["sdm_words_equal"] < held["hopfield_words"] < held["sdm_words"]
    True
    """
    sizes = sorted(settings.sizes(), key=lambda size: size != settings.locations)  # the chosen one first
    designs = [_Design(model, size, settings.activated) for size in sizes for model in (SDM, JAECKEL)]
    designs[2:2] = [_Design(HOPFIELD), _Design(ATTENTION, beta=settings.beta)]
    trial = _Trial(tuple(settings.loads().tolist()), settings.cues, round(settings.noise * BITS), settings.seed)
    result_of = partial(_result, settings, designs)
    return result_of(run_grid(partial(_curve, trial), [designs], progress, executor, so_far=result_of))


@lru_cache(maxsize=128)
def _remembered(trial: _Trial, design: _Design) -> dict[str, Array]:
    """A place to keep a curve. `_curve` itself cannot be cached, since its progress differs from call to call."""
    return {}


def _curve(trial: _Trial, design: _Design, progress: Progress) -> Array:
    kept = _remembered(trial, design)
    if "curve" not in kept:
        kept["curve"] = _measure(trial, design, progress)
    return kept["curve"]


def _measure(trial: _Trial, design: _Design, progress: Progress) -> Array:
    """Fill one model, and stop at each load to recall some words."""
    model = design.empty(trial.seed)
    words = Stream(trial.seed, "words").words(trial.loads[-1], BITS)
    noise = Stream(trial.seed, "noise").flip(np.zeros((trial.cues, BITS), np.uint8), trial.flips)  # a 1 for each flip
    recalled = np.full(len(trial.loads), np.nan)
    stored = 0
    for index, load in enumerate(trial.loads):
        store(model, words[stored:load])
        stored = load
        targets = words[np.arange(trial.cues) * load // trial.cues]  # spread evenly over the stored words
        found = 0
        for start in range(0, trial.cues, _CUES_AT_ONCE):
            progress((index + start / trial.cues) / len(trial.loads))
            part = slice(start, start + _CUES_AT_ONCE)
            found += model.recall(targets[part] ^ noise[part], READS, allow_empty=True).found(targets[part]).sum()
        recalled[index] = found / trial.cues
        if not found:
            break  # lost cues are the slowest to follow, and more words would not help
    return recalled


def _result(settings: Settings, designs: list[_Design], curves: list[Array]) -> Result:
    """The result once the first designs have been measured."""
    loads = settings.loads()
    blocks: list[Block] = []
    held = {}
    for design, curve in zip(designs, curves, strict=False):
        model, locations = design.model, design.locations
        held[model, locations] = half_recalled_at(loads, curve)
        storage = BITS * (loads if model == ATTENTION else locations or BITS)
        block: dict[str, Any] = {"model": model, "locations": locations, "words": loads, "storage": storage}
        blocks.append(block | {"recalled": curve, "held": held[model, locations]})
    if len(curves) < len(designs):
        return Result(settings, f"Measured so far: {len(curves)} of {len(designs)} curves.", tidy(blocks))

    found = {}
    for model in MODELS:
        size = settings.locations if model in (SDM, JAECKEL) else 0
        found[f"{model.lower()}_words"] = Measure(f"Words held by {model}", held[model, size], "words")
    for model in SDM, JAECKEL:
        label = f"Words held by {model} at equal storage"
        found[f"{model.lower()}_words_equal"] = Measure(label, held[model, EQUAL], "words")
    return Result(settings, _summary(settings, found), tidy(blocks), headline=found)


def _summary(settings: Settings, found: dict[str, Measure]) -> str:
    def amount(name: str) -> str:
        held = found[name]
        if held.value == 0:
            return f"under {settings.loads()[0]}"
        return f"at least {held.number}" if held.value == settings.words else held.number

    equal = {
        SDM: found["sdm_words_equal"].value,
        JAECKEL: found["jaeckel_words_equal"].value,
        HOPFIELD: found["hopfield_words"].value,
    }
    best, second = sorted(equal, key=lambda model: -equal[model])[:2]
    verdict = f"{best} holds the most" if round(equal[best]) > round(equal[second]) else "none is clearly ahead"
    held = listing(f"{model} {amount(f'{model.lower()}_words')}" for model in MODELS)
    return (
        f"Words held, with half of the cues recalled, at M = {settings.locations:,}: {held}. "
        f"With as many counters as Hopfield has weights (M = {EQUAL}), SDM holds {amount('sdm_words_equal')} and "
        f"Jaeckel {amount('jaeckel_words_equal')}, so of those three {verdict}. "
        f"Attention stores {BITS} more bits for every word. "
        f"The two designs aim at {count_of(settings.activated, 'activated row')}; another number may suit them better."
    )
