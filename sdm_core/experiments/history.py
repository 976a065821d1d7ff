"""The counters under each rule, at one moment of one history of writes."""

from dataclasses import dataclass

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet, write_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.rule_comparison import COLUMNS, RuleComparisonSettings
from sdm_core.model import knob

ROWS, SAMPLED_ROWS, BINS = 24, 500, 31


class Settings(RuleComparisonSettings):
    writes: int = knob(250, 0, 3000, "Time (writes so far)", "Drag to scrub through the history.")
    favourite: float = knob(0.03, 0, 1, "Share that repeats one word", "The other writes are all different words.")


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The table is a histogram of the counters in the first 500 rows."""

    counters: Array  # (rules, ROWS, COLUMNS): half are rows of the repeated word, half are others
    scales: Array  # for each rule, the value that gets the strongest colour
    errors: Array  # for each rule, the share of the repeated word's bits that read wrongly; NaN if it is not stored


def run(settings: Settings, progress: Progress = quiet) -> Result:
    pool = settings.random_words(settings.writes + 1)
    repeats = Stream(settings.seed, "repeats").uniform(settings.writes) < settings.favourite
    words, favourite = pool[np.where(repeats, 0, np.arange(settings.writes) + 1)], pool[0]
    trace, count = settings.memory(data_bits=1).trace(favourite), len(settings.rules)
    by_distance = np.argsort(trace.distances, kind="stable")
    rows = np.append(by_distance[: ROWS // 2], by_distance[ROWS // 2 :][-ROWS // 2 :])
    stored = repeats.any() and len(trace.rows) > 0
    blocks, pictures, scales, errors = [], [], [], []
    for index, rule in enumerate(settings.rules):
        memory = settings.memory(rule=rule, data_bits=COLUMNS)
        write_all(memory, words, words[:, :COLUMNS], nth_of(progress, index, count))
        pictures.append(memory.counters_at(rows))
        sample = memory.counters_at(np.arange(min(SAMPLED_ROWS, settings.locations)))
        scales.append(max(np.abs(sample).max(), np.abs(pictures[-1]).max()) or 1)
        centres, counts = _histogram(sample, scales[-1])
        blocks.append({"rule": str(rule), "counter": centres, "count": counts})
        errors.append(np.mean(memory.read(favourite) != favourite[:COLUMNS]) if stored else np.nan)
    summary = f"{count_of(settings.writes, 'write')} so far, {repeats.sum():,} of them the same word."
    if stored:
        wrong = [f"{error:.0%} under {rule.title}" for rule, error in zip(settings.rules, errors, strict=True) if error]
        summary += f" Its bits read wrongly: {', '.join(wrong)}." if wrong else " Every rule reads it back exactly."
    return Result(settings, summary, tidy(blocks), np.array(pictures), np.array(scales), np.array(errors))


def _histogram(values: Array, scale: float) -> tuple[Array, Array]:
    """Bins centred on zero. For integers, each bin holds equally many of them."""
    width = np.ceil(scale / (BINS // 2)) if values.dtype.kind == "i" else scale / (BINS // 2)
    side = round(scale / width + 0.001)
    bins = (values.ravel() / width + (side + 0.5)).astype(np.intp)
    return np.arange(-side, side + 1) * width, np.bincount(bins, minlength=2 * side + 1)[: 2 * side + 1]
