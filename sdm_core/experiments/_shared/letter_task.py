"""The letter task's hypotheses, prior and stimuli, which its experiments share."""

from itertools import combinations
from math import comb
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import model_validator

from sdm_core import bayes, inference, placement
from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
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
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.scores import correlation
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.experiments._shared.typed_weights import count_labels, parse_edits
from sdm_core.memory import Memory
from sdm_core.model import knob, option

MOST_CUES, MOST_CUE_BITS, MOST_LOCATIONS = 2600, 400_000, 65_536


class LetterSettings(SeededSettings):
    own: PatternSet | None = None  # hypotheses to use in place of the letters
    prior: Literal["English", "own", "flat", "edited", "text"] = option(
        "English", "Prior", "How common each letter is. Own: your patterns' frequencies. Text: counted from your text."
    )
    edits: str = option(
        "E=1 F=30", "Edited weights", "Such as E=1 F=30. The rest keep their usual weight.", max_length=5000
    )
    text: str = option(
        "The quick brown fox jumps over the lazy dog.", "Text to count", "Any text.", multiline=True, max_length=200_000
    )
    exemplars: int = exemplars_knob()
    read_radius: int = knob(
        2, 0, 14, "Read radius (bits)", "Also the noise: a cue is at most this far from its source."
    )
    placement: Placement = placement_option("uniform")

    @model_validator(mode="after")
    def _has_a_prior(self) -> Self:
        if not self._weights().sum() > 0:
            raise InputError("The text has none of the letters." if self.prior == "text" else "All weights are 0.")
        return self

    def ceilings(self) -> dict[str, int]:
        return {"read_radius": self.width}

    def lost_in(self, new: Self) -> str:
        return self.own.loss_in(new.own) if self.own else ""

    def unavailable(self) -> set[str]:
        return {"English" if self.own else "own"}

    def bytes_at(self, locations: int) -> int:
        return self.width * (8 * locations + 4 * self.exemplars) + 50 * MOST_CUES * len(self.labels)

    @property
    def width(self) -> int:
        return self.own.width if self.own else len(segments.SEGMENTS)

    @property
    def labels(self) -> tuple[str, ...]:
        return self.own.labels if self.own else segments.LETTERS

    def patterns(self) -> Bits:
        return self.own.bits if self.own else segments.BITS

    def probabilities(self) -> Array:
        weights = self._weights()
        return weights / weights.sum()

    def _weights(self) -> Array:
        if self.prior == "flat":
            return np.ones(len(self.labels))
        if self.prior == "text":
            counts = count_labels(self.text)
            return np.array([counts[label.upper()] for label in self.labels], float)
        weights = np.array(self.own.weights or [1.0] * len(self.labels)) if self.own else segments.ENGLISH.copy()
        for label, weight in parse_edits(self.edits) if self.prior == "edited" else ():
            if not (matches := [known.upper() == label.upper() for known in self.labels]).count(True):
                raise InputError(f"edits: there is no {label[:40]!r} to give a weight to.")
            weights[matches] = weight
        return weights

    def with_own(self, own: PatternSet | None) -> Self:
        """Wide patterns need locations near them, since no uniform ones would ever be reached."""
        return self.changed(
            own=own, prior="own" if own else "English", placement="near" if own and own.width > 16 else "uniform"
        )

    def likelihood(self, cues: Bits) -> Array:
        return bayes.within(cues, self.patterns(), self.read_radius)

    def draw(self, run: int = 0) -> Array:
        return Stream(self.seed, "exemplars", run).sample(self.probabilities(), self.exemplars)

    def from_exemplars(self, likelihood: Array) -> Array:
        """The posterior mean with the drawn exemplars in place of the prior, which is importance sampling."""
        return bayes.expectation(np.bincount(self.draw(), minlength=len(self.labels)), likelihood, self.patterns())

    def memory(self, locations: int, write_radius: int, progress: Progress = quiet, run: int = 0) -> Memory:
        """Addresses are drawn with replacement, unless there are enough of them to fill the space."""
        words, seed = self.patterns()[self.draw(run)], Stream(self.seed, "run", run).seed()
        if self.placement == "near":
            rows = placement.near(words, locations, min(0.1, 1.4 / self.width), seed, allow_fewer=True)
        elif locations >= 2**self.width:
            rows = placement.whole_space(self.width)
        else:
            rows = placement.uniform(self.width, locations, seed)
        return inference.store(rows, words, words, write_radius, progress)

    def stimuli(self) -> "Stimuli":
        """Every pattern alike, with exactly ``read_radius`` bits flipped: in all ways, or in a sample of them."""
        patterns = self.patterns()[self.probabilities() > 0]
        most = min(MOST_CUES, MOST_CUE_BITS // self.width)
        if len(patterns) * comb(self.width, self.read_radius) <= most:
            places = list(combinations(range(self.width), self.read_radius))
            flips = np.eye(self.width, dtype=np.uint8)[np.array(places, int)].sum(axis=1, dtype=np.uint8)
            cues = (patterns[:, None] ^ flips).reshape(-1, self.width)
        else:
            stream = Stream(self.seed, "cues")
            cues = stream.flip(patterns[np.resize(stream.order(len(patterns)), most)], self.read_radius)
        return Stimuli(cues, bayes.expectation(self.probabilities(), self.likelihood(cues), self.patterns()))

    def baselines(self, stimuli: "Stimuli") -> dict[str, float]:
        """The scores of two answers that infer nothing."""
        return {
            "Cue alone": stimuli.score(stimuli.cues),
            "Prior alone": stimuli.score(self.probabilities() @ self.patterns()),
        }


class LetterMemorySettings(LetterSettings):
    locations: int = locations_knob(4096, MOST_LOCATIONS)
    write_radius: int = write_radius_knob(2, 14)

    def ceilings(self) -> dict[str, int]:
        return super().ceilings() | {"write_radius": self.width}

    def bytes_needed(self) -> int:
        return self.bytes_at(self.locations)


class Stimuli(NamedTuple):
    cues: Bits
    exact: Array  # the posterior mean for each cue

    def score(self, estimates: Array) -> float:
        """The correlation with exact Bayes over the bits, averaged over cues. An empty read scores 0."""
        return float(np.nan_to_num(correlation(self.exact, estimates)).mean())
