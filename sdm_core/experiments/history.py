"""The counters under each rule, at one moment of one history of writes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet, write_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.rule_comparison import COLUMNS, RuleComparisonSettings, percent
from sdm_core.model import knob
from sdm_core.rules import Rule

ROWS = 24  # in the picture
SAMPLED_ROWS = 500  # in the histogram
BINS = 31

PRESETS: dict[str, dict[str, Any]] = {
    "Early": {"writes": 40, "favourite": 0.08},
    "Overloaded": {"writes": 3000, "favourite": 0.002, "radius": 120},
}


class Settings(RuleComparisonSettings):
    """A history in which one word keeps coming back. Rules and memory are inherited from `RuleComparisonSettings`.

    Parameters
    ----------
    writes : int
        How far the history has got. A longer history begins with the shorter one.
    favourite : float
        The share of the writes that repeat the one word.
    """

    writes: int = knob(300, 0, 3000, "Time (writes so far)", "Drag to scrub through the history.")
    favourite: float = knob(0.03, 0, 1, "Share that repeats one word", "The other writes are all different words.")


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The counters that the history leaves.

    The table is a histogram of the counters in the first 500 rows: for each ``rule``, the centre of a bin as
    ``counter``, and the ``count`` in it. ``rows_counted`` and ``rows_in_memory`` say how large a sample that is.

    Attributes
    ----------
    counters : ndarray, shape (rules, 24, 32)
        The 12 rows nearest the repeated word, and then the 12 farthest. A smaller memory has all its rows here.
    scales : ndarray, shape (rules,)
        The value that gets the strongest colour.
    errors : ndarray, shape (rules,)
        The share of the repeated word's bits that read wrongly. NaN if it is not stored.
    """

    counters: Array
    scales: Array
    errors: Array


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Write the same history under each rule, and look at the counters and at the repeated word.

    Parameters
    ----------
    settings : Settings
    progress : callable, optional
        Hears the share of the run that is done.

    Returns
    -------
    Result

    References
    ----------
    The post *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

    Examples
    --------
    >>> from sdm_core.rules import Clamped, Exact
    >>> result = run(Settings(rules=(Exact(), Clamped(limit=5)), writes=20, favourite=1))
    >>> result.scales.tolist()  # the largest counters
    [20, 5]
    """
    pool = settings.random_words(settings.writes + 1)
    favourite = pool[0]
    is_repeat = Stream(settings.seed, "repeats").uniform(settings.writes) < settings.favourite
    words = np.where(is_repeat[:, None], favourite, pool[1:])

    trace = settings.memory(data_bits=1).trace(favourite)
    is_stored = is_repeat.any() and len(trace.rows) > 0
    shown_rows = _nearest_and_farthest(trace.distances)
    sampled_rows = np.arange(min(SAMPLED_ROWS, settings.locations))
    sample_size = {"rows_counted": len(sampled_rows), "rows_in_memory": settings.locations}

    blocks: list[Block] = []
    counters = []
    scales = []
    errors = np.full(len(settings.rules), np.nan)
    for index, rule in enumerate(settings.rules):
        memory = settings.memory(rule=rule, data_bits=COLUMNS)
        write_all(memory, words, words[:, :COLUMNS], nth_of(progress, index, len(settings.rules)))
        shown = memory.counters_at(shown_rows)
        sample = memory.counters_at(sampled_rows)
        largest = max(np.abs(sample).max(), np.abs(shown).max())
        scale = largest if largest > 0 else 1
        centres, counts = _histogram(sample, scale)
        blocks.append({"rule": str(rule), "counter": centres, "count": counts, **sample_size})
        counters.append(shown)
        scales.append(scale)
        if is_stored:
            errors[index] = np.mean(memory.read(favourite) != favourite[:COLUMNS])

    summary = f"{count_of(settings.writes, 'write')} so far, {is_repeat.sum():,} of the repeated word."
    if is_stored:
        summary += f" {_verdict(settings.rules, errors)}"
    elif is_repeat.any():
        summary += f" No row lies within radius {settings.radius} of it, so it is not stored. Raise the radius."
    elif settings.favourite == 0:
        summary += " Raise its share to store it."
    else:
        summary += " Move on in time, or raise its share, to store it."
    return Result(
        settings=settings,
        summary=summary,
        _table=tidy(blocks),
        counters=np.array(counters),
        scales=np.array(scales),
        errors=errors,
    )


def _nearest_and_farthest(distances: Array) -> Array:
    half = ROWS // 2
    by_distance = np.argsort(distances, kind="stable")
    nearest = by_distance[:half]
    others = by_distance[half:]
    return np.append(nearest, others[-half:])


def _histogram(values: Array, scale: float) -> tuple[Array, Array]:
    """The centres and counts of bins around zero, out to ±scale. For integers, each bin spans equally many."""
    bin_width = scale / (BINS // 2)
    if np.issubdtype(values.dtype, np.integer):
        bin_width = np.ceil(bin_width)
    bins_a_side = round(scale / bin_width + 0.001)  # the nudge rounds a half up
    centres = np.arange(-bins_a_side, bins_a_side + 1) * bin_width
    nearest_bins = (values.ravel() / bin_width + (bins_a_side + 0.5)).astype(np.intp)
    return centres, np.bincount(nearest_bins, minlength=len(centres))[: len(centres)]


def _verdict(rules: tuple[Rule, ...], errors: Array) -> str:
    wrong = [f"{percent(error)} under {rule.title}" for rule, error in zip(rules, errors, strict=True) if error > 0]
    if not wrong:
        return "Every rule reads it back exactly."
    if len(wrong) < len(rules):
        wrong.append("none under any other rule")
    return f"Bits of it that are read wrongly: {listing(wrong, len(wrong))}."
