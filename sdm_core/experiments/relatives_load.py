"""Recall against load in SDM, Jaeckel's design, Hopfield's network and attention: at equal storage, and as M grows."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from sdm_core import theory
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.activation import Activation, Coordinates, Radius
from sdm_core.bits import Array
from sdm_core.experiments._shared.four_models import (
    ATTENTION,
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
)
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.halfway import half_recalled_at
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.measures import Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.relatives import Attention, Hopfield

LOADS = 12
EQUAL = BITS  # so many locations have as many counters as Hopfield's network has weights
SIZES = (EQUAL, 1024)  # the numbers of locations that are always tried

_CUES_AT_ONCE = 40
_SPENT = 0.1  # a curve ends once no more than this share is recalled
_ERRORS = 1.5  # standard errors on each side of a share. Two such ranges that just touch differ by about two.
_CURVES: Kept[Array] = Kept(3_000_000)

PRESETS: dict[str, dict[str, Any]] = {
    "Equal storage": {"locations": EQUAL},
    "Many locations": {"locations": 16_000, "words": 3000},
    "Blunt attention": {"beta": 3.4},
    "Heavy noise": {"noise": 0.3},
}


class Settings(SeededSettings):
    """The sizes of the models, and how far to fill them with random words of 256 bits.

    Parameters
    ----------
    locations : int
        The rows of SDM and of Jaeckel's design.
    noise : float
        The share of a cue's bits that are flipped.
    beta : float
        How sharply attention favours nearer words.
    words : int
        The heaviest load.
    shared : int
        About how many rows a noisy cue shares with its word. This decides SDM's radius and Jaeckel's k.
    cues : int
        How many cues are read at each load.
    seed : int
        Decides the locations, the words and the noise.
    """

    locations: int = knob(
        2000, 64, 50_000, "Locations M", "The rows of SDM and of Jaeckel's design.", log=True, is_size=True
    )
    noise: float = noise_knob(0.1)
    beta: float = beta_knob(SHARP_BETA)
    words: int = knob(1000, 10, 3000, "Most words T", "The heaviest load to try.", log=True, is_size=True)
    shared: int = knob(
        6, 1, 50, "Rows shared by cue and word", "The radius and Jaeckel's k are set to give about so many.", log=True
    )
    cues: int = knob(32, 1, 200, "Cues at each load", "More cues give a steadier curve.")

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
        [256, 1024, 2000]
        """
        return sorted({*SIZES, self.locations})


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The share of cues that each model recalls at each load.

    The table has a row for each ``model``, number of ``locations`` (0 for the two that have none) and number of stored
    ``words``. ``storage`` counts its counters, weights or bits. ``recalled`` is the share of cues that reach their word
    exactly within ten reads, and ``recalled_low`` to ``recalled_high`` is its likely range. They are NaN beyond the
    first load at which a tenth or less is recalled. ``held`` is the same all along a curve: the load at which it falls
    through one half, with the likely range ``held_low`` to ``held_high``. That is 0 if the curve never reaches one
    half, and the heaviest load if it never falls below.

    Measures: the words held, as ``sdm_words``, ``jaeckel_words``, ``hopfield_words`` and ``attention_words``; and with
    256 locations, as ``sdm_words_equal`` and ``jaeckel_words_equal``.
    """


class _Design(NamedTuple):
    """One model, with just those settings that it depends on."""

    model: str
    locations: int = 0
    shared: int = 0
    beta: float = 0

    def activation(self, flips: int) -> Activation:
        """The radius or the k at which a cue with so many flips shares most nearly the wanted rows with its word.

        A fixed number of activated rows would not do: with more noise or more locations, a cue shares fewer of them.
        """
        if self.model == JAECKEL:
            shares = {k: math.comb(BITS - flips, k) / math.comb(BITS, k) / 2**k for k in range(1, 17)}
        else:
            shares = _overlaps(flips)
        best = min(shares, key=lambda choice: abs(math.log(self.locations * shares[choice] / self.shared)))
        return Coordinates(best) if self.model == JAECKEL else Radius(best)

    def empty(self, flips: int, seed: int) -> AnyModel:
        if self.locations:
            return Memory(BITS, self.locations, activation=self.activation(flips), seed=seed)
        return Hopfield(BITS) if self.model == HOPFIELD else Attention(BITS, self.beta)


@cache  # there are only 129 numbers of flips
def _overlaps(flips: int) -> dict[int, float]:
    """By radius, the share of all rows that both a word and its cue activate."""
    return {radius: float(theory.overlap(BITS, radius, flips)) for radius in range(92, BITS // 2)}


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
    designs = [_Design(model, size, settings.shared) for size in sizes for model in (SDM, JAECKEL)]
    designs[2:2] = [_Design(HOPFIELD), _Design(ATTENTION, beta=settings.beta)]
    trial = _Trial(tuple(settings.loads().tolist()), settings.cues, round(settings.noise * BITS), settings.seed)
    result_of = partial(_result, settings, designs)
    return result_of(run_grid(partial(_curve, trial), [designs], progress, executor, so_far=result_of))


def _curve(trial: _Trial, design: _Design, progress: Progress) -> Array:
    return _CURVES.get((trial, design), partial(_measure, trial, design, progress))


def _measure(trial: _Trial, design: _Design, progress: Progress) -> Array:
    """Fill one model, and stop at each load to recall some words."""
    model = design.empty(trial.flips, trial.seed)
    words = Stream(trial.seed, "words").words(trial.loads[-1], BITS)
    noise = Stream(trial.seed, "noise").flip(np.zeros((trial.cues, BITS), np.uint8), trial.flips)  # a 1 for each flip
    recalled = np.full(len(trial.loads), np.nan)
    stored = 0
    for index, load in enumerate(trial.loads):
        store(model, words[stored:load])
        stored = load
        targets = words[np.arange(trial.cues) * load // trial.cues]  # spread evenly over the stored words
        cues = targets ^ np.roll(noise, index, axis=1)  # other bits at each load, or one unlucky cue would always fail
        found = 0
        for start in range(0, trial.cues, _CUES_AT_ONCE):
            progress((index + start / trial.cues) / len(trial.loads))
            part = slice(start, start + _CUES_AT_ONCE)
            found += model.recall(cues[part], READS, allow_empty=True).found(targets[part]).sum()
        recalled[index] = found / trial.cues
        if recalled[index] <= _SPENT:
            break  # lost cues are the slowest to follow, and more words would not help
    return recalled


class _Held(NamedTuple):
    """The words that a model holds, and their likely range."""

    words: float
    low: float
    high: float


def _likely_range(share: Array, trials: Array) -> tuple[Array, Array]:
    """Wilson's interval, which has a width even at 0 and at 1."""
    doubt = _ERRORS**2 / trials
    middle, reach = share + doubt / 2, np.sqrt(doubt * share * (1 - share) + doubt**2 / 4)
    return np.minimum((middle - reach) / (1 + doubt), share), np.maximum((middle + reach) / (1 + doubt), share)


def _held(loads: Array, recalled: Array) -> float:
    """Where a curve passes one half. More words never help, so it is first sorted: a chance dip then ends nothing."""
    return half_recalled_at(loads, np.sort(np.nan_to_num(recalled))[::-1])


def _result(settings: Settings, designs: list[_Design], curves: list[Array]) -> Result:
    """The result once the first designs have been measured."""
    loads = settings.loads()
    trials = np.minimum(loads, settings.cues)  # cues for the same word tend to share its fate
    blocks: list[Block] = []
    held = {}
    for design, curve in zip(designs, curves, strict=False):
        model, locations = design.model, design.locations
        low, high = _likely_range(curve, trials)
        found = held[model, locations] = _Held(*(_held(loads, shares) for shares in (curve, low, high)))
        storage = BITS * (loads if model == ATTENTION else locations or BITS)
        block: dict[str, Any] = {"model": model, "locations": locations, "words": loads, "storage": storage}
        block |= {"recalled": curve, "recalled_low": low, "recalled_high": high}
        blocks.append(block | {"held": found.words, "held_low": found.low, "held_high": found.high})
    if len(curves) < len(designs):
        return Result(settings, f"Measured so far: {len(curves)} of {len(designs)} curves.", tidy(blocks))

    chosen = {model: held[model, settings.locations if model in (SDM, JAECKEL) else 0] for model in MODELS}
    equal = {SDM: held[SDM, EQUAL], JAECKEL: held[JAECKEL, EQUAL], HOPFIELD: held[HOPFIELD, 0]}
    measures = {
        f"{model.lower()}_words": Measure(f"Words held by {model}", chosen[model].words, "words") for model in MODELS
    }
    for model in SDM, JAECKEL:
        label = f"Words held by {model} at equal storage"
        measures[f"{model.lower()}_words_equal"] = Measure(label, equal[model].words, "words")
    return Result(settings, _summary(settings, chosen, equal), tidy(blocks), headline=measures)


def _summary(settings: Settings, chosen: dict[str, _Held], equal: dict[str, _Held]) -> str:
    lightest = settings.loads()[0]

    def amounts(held: dict[str, _Held]) -> str:
        return listing(f"{model} {amount(each)}" for model, each in held.items())

    def amount(held: _Held) -> str:
        if held.words == 0:
            return f"under {lightest}"
        return f"at least {settings.words:,}" if held.words == settings.words else f"{held.words:,.0f}"

    is_cut_short = settings.words in (chosen[SDM].words, chosen[JAECKEL].words)
    advice = " To see where the two designs fail, raise the most words, under More settings." if is_cut_short else ""
    return (
        f"Words held, with half of the cues recalled, at M = {settings.locations:,}: {amounts(chosen)}. "
        f"{_verdict(chosen)} At equal storage (M = {EQUAL}): {amounts(equal)}. {_verdict(equal)} "
        f"Bars show the likely range of each point.{advice}"
    )


def _verdict(held: dict[str, _Held]) -> str:
    """Name a winner only if its likely range lies above all the others."""
    floor = max(each.low for each in held.values())
    leaders = [model for model, each in held.items() if each.high >= floor]
    if len(leaders) == 1:
        return f"{leaders[0]} holds the most."
    return f"At that size, this run cannot tell which of {listing(leaders)} holds the most."
