"""The letter task's hypotheses, prior and stimuli, which its experiments share."""

import re
from itertools import combinations
from math import comb
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from sdm_core import bayes, inference, placement
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits
from sdm_core.datasets import segments
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import (
    Placement,
    exemplars_knob,
    locations_knob,
    placement_option,
    write_radius_knob,
)
from sdm_core.experiments._shared.footprint import scan_bytes
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.own_patterns import OwnPatternSettings
from sdm_core.experiments._shared.pattern_set import AnyPatterns, PatternSet, as_pattern_set
from sdm_core.experiments._shared.scores import score
from sdm_core.experiments._shared.typed_weights import count_labels, parse_edits, places_of
from sdm_core.memory import Memory
from sdm_core.model import knob, option, plain_errors

MOST_CUES = 2600
MOST_CUE_BITS = 400_000  # over all cues
MOST_LOCATIONS = 65_536
WIDEST_FOR_UNIFORM = 16  # bits; wider patterns would hardly ever reach a uniform location
NEAR_FLIP_CHANCE = 0.1  # for each bit of a location that is placed near a pattern
NEAR_FLIPPED_BITS = 1.4  # what that comes to for a letter; wider patterns get no more

_TYPED_IN = {"edited": "edits", "text": "text"}  # the field that each typed prior is read from


class Stimuli(NamedTuple):
    """Corrupted patterns, and the right answer to each.

    Attributes
    ----------
    cues : ndarray, shape (cues, bits)
    exact : ndarray, shape (cues, bits)
        The posterior mean for each cue, by exact Bayes.
    """

    cues: Bits
    exact: Array

    def scores(self, estimates: Array) -> Array:
        """The `score` against exact Bayes for each cue. An empty read scores 0."""
        return score(self.exact, np.asarray(estimates, float))

    def score(self, estimates: Array) -> float:
        """The mean of `scores`."""
        return float(self.scores(estimates).mean())


class LetterSettings(OwnPatternSettings):
    """The task: from a corrupted pattern, infer the original. The patterns are 14-segment letters by default.

    Parameters
    ----------
    own : array, list of str, or what `load_patterns` returns, optional
        Patterns to use in place of the letters.
    prior : {"English", "own", "flat", "edited", "text"}
        How common each pattern is.
    edits, text : str
        The weights for the prior "edited", and the text to count for the prior "text".
    exemplars : int
        How many samples from the prior are written.
    read_radius : int
        The radius of a read, and the most bits by which a cue is corrupted.
    placement : {"uniform", "near"}
        Whether locations lie anywhere, or near the exemplars.
    seed : int
        Decides the exemplars and the locations.
    """

    own: PatternSet | None = None
    prior: Literal["English", "own", "flat", "edited", "text"] = option(
        "English", "Prior", "How common each letter is. Own: your patterns' frequencies. Text: counted from your text."
    )
    edits: str = option(
        "E=1 F=30",
        "Edited weights",
        "Such as E=1 F=30. Other letters keep their percentage in English, and your patterns their frequency, or 1.",
        max_length=5000,
    )
    text: str = option(
        "The quick brown fox jumps over the lazy dog.",
        "Text to count",
        "Any text. A label of one character counts wherever it occurs, and a longer one as a whole word.",
        multiline=True,
        max_length=200_000,
    )
    exemplars: int = exemplars_knob()
    read_radius: int = knob(
        2, 0, 14, "Read radius (bits)", "Also the noise: a cue is at most this far from its source."
    )
    placement: Placement = placement_option("uniform")

    @model_validator(mode="after")
    def _has_a_prior(self) -> Self:
        if self._weights().any():
            return self
        if self.prior == "text":
            names = f"the labels, which are {listing(self.labels, most=4)}" if self.own else "the letters"
            raise InputError(f"The text has none of {names}.")
        raise InputError("All weights are 0. Give at least one a weight above 0.")

    @classmethod
    def migrated(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Release 0.1.0 read the comma in a weight such as ``1,000`` as a decimal point."""
        if stored.get("prior") != "edited" or not isinstance(stored.get("edits"), str):
            return stored
        return stored | {"edits": re.sub(r"([=:] *[1-9]\d{0,2}),(\d{3})(?!\d)", r"\1.\2", stored["edits"])}

    @classmethod
    def defaults_for(cls, own: PatternSet | None) -> dict[str, Any]:
        """Other patterns bring their own frequencies, and wide ones get locations near them."""
        is_wide = own is not None and own.width > WIDEST_FOR_UNIFORM
        return {"prior": "own" if own else "English", "placement": "near" if is_wide else "uniform"}

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Choosing a typed prior always works: if what was typed is about other patterns, an example replaces it."""
        field = _TYPED_IN.get(str(changes.get("prior")))
        if field is None or field in changes or "own" in changes:
            return {}
        try:
            with plain_errors():
                self.changed(prior=changes["prior"], **{field: getattr(self, field)})
        except InputError:
            return {field: self._example(field)}
        return {}

    def _example(self, field: str) -> str:
        """Edits, or a text, that suit these patterns."""
        if self.own is None:
            return str(type(self).model_fields[field].default)
        named = [label.strip() for label in self.labels if label.strip()]
        if field == "text":
            return " ".join(named)
        return " ".join(f"{label}=1" for label in named[:2] if label.isprintable() and label[0] not in ",;")

    def _is_typed(self, field: str) -> bool:
        """Whether the edits, or the text, are the visitor's own."""
        return not self.is_default(field) and getattr(self, field) != self._example(field)

    def ceilings(self) -> dict[str, int]:
        """The read radius is at most the patterns' width."""
        return {"read_radius": self.width}

    def material(self) -> dict[str, Material]:
        """The visitor's own patterns, weights and text."""
        return {
            "own": Material.several("pattern", self.own.each() if self.own else ()),
            "edits": Material.one("edited weights", self.edits, self._is_typed("edits")),
            "text": Material.one("text to count", self.text, self._is_typed("text")),
        }

    def unavailable(self) -> set[str]:
        """The prior "English" needs the letters, and the prior "own" needs other patterns."""
        return {"English"} if self.own else {"own"}

    def bytes_at(self, locations: int) -> int:
        """About how much a run takes with this many locations."""
        for_memory = self.width * (8 * locations + 4 * self.exemplars)
        for_scan = scan_bytes(locations, max(self.exemplars, MOST_CUES))
        for_likelihoods = 50 * MOST_CUES * len(self.labels)
        return for_memory + for_scan + for_likelihoods

    @property
    def width(self) -> int:
        """The bits in a pattern."""
        return self.own.width if self.own else len(segments.SEGMENTS)

    @property
    def labels(self) -> tuple[str, ...]:
        """The name of each pattern."""
        return self.own.labels if self.own else segments.LETTERS

    @property
    def noun(self) -> str:
        """What a sentence calls one of the patterns."""
        return "pattern" if self.own else "letter"

    def patterns(self) -> Bits:
        """The hypotheses, shaped (patterns, width)."""
        return self.own.bits if self.own else segments.BITS

    def probabilities(self) -> Array:
        """The prior of each pattern."""
        weights = self._weights()
        return weights / weights.sum()

    def _weights(self) -> Array:
        if self.prior == "flat":
            return np.ones(len(self.labels))
        if self.prior == "text":
            return np.array(count_labels(self.text, self.labels), float)
        if self.prior == "edited":
            return self._edited_weights()
        return self._usual_weights()

    def _usual_weights(self) -> Array:
        if self.own is None:
            return segments.ENGLISH.copy()
        return np.array(self.own.weights) if self.own.weights else np.ones(len(self.labels))

    def _edited_weights(self) -> Array:
        weights = self._usual_weights()
        for label, weight in parse_edits(self.edits, self.labels):
            places = places_of(label, self.labels)
            if not places:
                known = f"The labels are {listing(self.labels, most=4)}" if self.own else "The letters are A to Z"
                raise InputError(f"There is no “{label[:40]}” to give a weight to. {known}.")
            weights[places] = weight
        return weights

    def with_own(self, own: AnyPatterns | None) -> Self:
        """A copy that uses these patterns, or the letters again. Wide patterns get locations near them."""
        fields = type(self).model_fields
        untyped = {field: fields[field].default for field in _TYPED_IN.values() if not self._is_typed(field)}
        own = None if own is None else as_pattern_set(own)
        return self.changed(own=own, **LetterSettings.defaults_for(own), **untyped)

    def likelihood(self, cues: Bits) -> Array:
        """p(cue | pattern) up to a constant, shaped (cues, patterns): 1 within the read radius, and 0 outside."""
        return bayes.within(cues, self.patterns(), self.read_radius)

    def draw(self, run: int = 0) -> Array:
        """The exemplars: indices of patterns, sampled from the prior."""
        return Stream(self.seed, "exemplars", run).sample(self.probabilities(), self.exemplars)

    def from_exemplars(self, likelihood: Array) -> Array:
        """The posterior mean with the drawn exemplars in place of the prior, which is importance sampling."""
        times_drawn = np.bincount(self.draw(), minlength=len(self.labels))
        return bayes.expectation(times_drawn, likelihood, self.patterns())

    def addresses(self, locations: int, run: int = 0) -> Bits:
        """The hard addresses. Uniform ones may repeat, until enough fill the whole space."""
        seed = Stream(self.seed, "run", run).seed()
        if self.placement == "near":
            flip = min(NEAR_FLIP_CHANCE, NEAR_FLIPPED_BITS / self.width)
            return placement.near(self.patterns()[self.draw(run)], locations, flip, seed, allow_fewer=True)
        if locations >= 2**self.width:
            return placement.whole_space(self.width)
        return placement.uniform(self.width, locations, seed)

    def memory(self, locations: int, write_radius: int, progress: Progress = quiet, run: int = 0) -> Memory:
        """A memory that holds the exemplars."""
        words = self.patterns()[self.draw(run)]
        return inference.store(self.addresses(locations, run), words, words, write_radius, progress)

    def shortfall(self, asked: int, used: float) -> str:
        """A sentence, with a space before it, if a memory got fewer locations than were asked for."""
        if round(used) >= asked:
            return ""
        if used >= 2**self.width:
            reason = f"{self.width} bits give no more addresses"
        else:
            reason = "no more distinct ones turned up near the exemplars"
        return f" Asked for {asked:,}, the memory has {count_of(used, 'location')}: {reason}."

    @property
    def has_every_cue(self) -> bool:
        """Whether `stimuli` has every way to corrupt a pattern, and not a sample."""
        sources = int(np.count_nonzero(self._weights()))
        return sources * comb(self.width, self.read_radius) <= self._most_cues

    @property
    def _most_cues(self) -> int:
        return min(MOST_CUES, MOST_CUE_BITS // self.width)

    def describe(self, stimuli: Stimuli) -> str:
        """The cues in words, such as ``all 2,366 cues``."""
        if len(stimuli.cues) == 1:
            return "the only cue"
        return f"{'all' if self.has_every_cue else 'a random sample of'} {len(stimuli.cues):,} cues"

    def stimuli(self) -> Stimuli:
        """Every pattern alike, with exactly ``read_radius`` bits flipped: in all ways, or in a sample of them."""
        prior = self.probabilities()
        sources = self.patterns()[prior > 0]
        if self.has_every_cue:
            cues = _flipped_in_all_ways(sources, self.read_radius)
        else:
            stream = Stream(self.seed, "cues")
            taking_turns = np.resize(stream.order(len(sources)), self._most_cues)
            cues = stream.flip(sources[taking_turns], self.read_radius)
        return Stimuli(cues=cues, exact=bayes.expectation(prior, self.likelihood(cues), self.patterns()))

    def baselines(self, stimuli: Stimuli) -> dict[str, float]:
        """The scores of two answers that infer nothing."""
        return {
            "Cue alone": stimuli.score(stimuli.cues),
            "Prior alone": stimuli.score(self.probabilities() @ self.patterns()),
        }


class LetterMemorySettings(LetterSettings):
    """The letter task, given to one memory.

    Parameters
    ----------
    locations : int
        The number of hard locations.
    write_radius : int
        An exemplar is written to the rows at most this far away.
    own, prior, edits, text, exemplars, read_radius, placement, seed
        See `LetterSettings`.
    """

    locations: int = locations_knob(4096, MOST_LOCATIONS)
    write_radius: int = write_radius_knob(2, 14)

    def ceilings(self) -> dict[str, int]:
        """Both radii are at most the patterns' width."""
        return super().ceilings() | {"write_radius": self.width}

    def bytes_needed(self) -> int:
        """Room for the memory, the exemplars and the likelihoods."""
        return self.bytes_at(self.locations)


def _flipped_in_all_ways(patterns: Bits, flips: int) -> Bits:
    """Each pattern in turn, with every choice of so many bits flipped."""
    width = patterns.shape[1]
    choices = np.array(list(combinations(range(width), flips)), int)
    masks = np.zeros((len(choices), width), np.uint8)
    np.put_along_axis(masks, choices, 1, axis=1)
    return (patterns[:, None] ^ masks).reshape(-1, width)
