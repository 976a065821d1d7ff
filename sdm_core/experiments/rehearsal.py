"""Write one picture again and again, and read it back after every write."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core._engine.streams import Stream
from sdm_core._wording import listing
from sdm_core.bits import Array, Bits
from sdm_core.datasets import glyphs
from sdm_core.errors import InputError
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.rule_comparison import RuleComparisonSettings
from sdm_core.model import knob
from sdm_core.reads import threshold

BACKGROUND = 20  # random words that are written first


class Settings(RuleComparisonSettings):
    repeats: int = knob(28, 1, 1000, "Rehearsals", "How many times the picture is written.", log=True)

    def bytes_needed(self) -> int:
        return self.memory_bytes(256, 8)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    picture: Bits
    outputs: Array  # (rules, 256), after the last rehearsal


def run(settings: Settings, progress: Progress = quiet) -> Result:
    picture = glyphs.load("letters")[glyphs.labels("letters").index("R")]
    address, *others = settings.random_words(BACKGROUND + 1)
    background = Stream(settings.seed, "data").words(BACKGROUND, len(picture))
    blocks: list[dict[str, Any]] = []
    outputs = []
    for rule in settings.rules:
        memory, sums = settings.memory(rule=rule, data_bits=len(picture)), []
        memory.write(others, background, allow_empty=True)
        for repeat in range(settings.repeats):
            if not memory.write(address, picture, allow_empty=True):
                raise InputError(f"No row lies within radius {settings.radius} of the picture's address. Raise it.")
            sums.append(memory.sums(address))
            progress((len(blocks) + (repeat + 1) / settings.repeats) / len(settings.rules))
        reads = threshold(np.array(sums))
        outputs.append(reads[-1])
        blocks.append(
            {"rule": str(rule), "rehearsals": np.arange(len(reads)) + 1, "error": (reads != picture).mean(axis=1)}
        )
    inverted = [
        f"{block['rule']} from rehearsal {np.argmax(block['error'] > 0.9) + 1}"
        for block in blocks
        if block["error"].max() > 0.9
    ]
    holding = [rule.title for rule, output in zip(settings.rules, outputs, strict=True) if (output == picture).all()]
    summary = (
        f"The negative comes back under {listing(inverted)}." if inverted else "No rule has returned the negative yet."
    )
    summary += f" Exactly right at the end: {listing(holding) or 'none'}."
    return Result(settings, summary, tidy(blocks), picture, np.array(outputs))
