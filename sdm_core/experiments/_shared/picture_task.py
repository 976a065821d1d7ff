"""Settings for experiments that store pictures."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from sdm_core import placement
from sdm_core._engine.streams import Stream
from sdm_core.bits import Bits
from sdm_core.datasets import glyphs
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import Placement, locations_knob, placement_option
from sdm_core.experiments._shared.pattern_set import PatternSet
from sdm_core.experiments._shared.settings import SeededSettings
from sdm_core.memory import Memory
from sdm_core.model import knob, option


class PictureSettings(SeededSettings):
    builtin: Literal["digits", "letters", "shapes", "none"] = option(
        "digits", "Built-in pictures", "Stored with your own."
    )
    own: PatternSet | None = None
    picture: int = knob(3, 0, 10_000, "Picture", "Which stored picture to start from, counting from 0.")
    noise: float = knob(0.2, 0, 0.5, "Noise (share of bits flipped)", "At 0.5 nothing is left of the picture.")
    placement: Placement = placement_option("near")
    locations: int = locations_knob(2000, 100_000)
    nearest: int = knob(30, 1, 1000, "Activated rows", "So many of the nearest rows are activated.", log=True)

    @model_validator(mode="after")
    def _one_shape(self) -> Self:
        if self.own is None and self.builtin == "none":
            raise InputError("There would be nothing to store. Draw or import a picture first.")
        if self.builtin != "none" and self.shape != glyphs.SHAPE:
            raise InputError("The built-in pictures are 16×16, and yours are not. Remove yours first.")
        return self

    def ceilings(self) -> dict[str, int]:
        return {"picture": max(0, len(self.labels) - 1), "nearest": self.locations}

    def lost_in(self, new: Self) -> str:
        return self.own.loss_in(new.own) if self.own else ""

    def unavailable(self) -> set[str]:
        if self.own is None:
            return {"none"}
        return set() if self.shape == glyphs.SHAPE else {"digits", "letters", "shapes"}

    def bytes_needed(self) -> int:
        return 8 * (self.locations + 4 * len(self.labels)) * self.shape[0] * self.shape[1]

    @property
    def shape(self) -> tuple[int, int]:
        return self.own.shape if self.own else glyphs.SHAPE

    @property
    def labels(self) -> tuple[str, ...]:
        return glyphs.labels(self.builtin) + (self.own.labels if self.own else ())

    def pictures(self) -> Bits:
        builtin = [] if self.builtin == "none" else [glyphs.load(self.builtin)]
        return np.concatenate([*builtin, self.own.bits] if self.own else builtin)

    def noisy(self, pictures: Bits, purpose: str = "noise") -> Bits:
        return Stream(self.seed, purpose).flip(pictures, round(self.noise * pictures.shape[-1]))

    def memory(self, patterns: Bits) -> Memory:
        """An empty memory, laid out for these patterns."""
        if self.placement == "uniform":
            return Memory(patterns.shape[1], self.locations, nearest=self.nearest, seed=self.seed)
        rows = placement.near(patterns, self.locations, seed=self.seed, allow_fewer=True)
        share = max(1, len(rows) // (2 * len(patterns)))  # wider, and a picture's write would spill onto its neighbours
        return Memory.from_addresses(rows, nearest=min(self.nearest, share))
