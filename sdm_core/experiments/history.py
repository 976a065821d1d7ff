"""The counters under each rule, as one history of writes fills them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sdm_core._engine.progress import Progress, nth_of, quiet, write_all
from sdm_core._engine.streams import Stream
from sdm_core._wording import count_of, listing
from sdm_core.bits import Array, Bits
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.rule_comparison import COLUMNS, RuleComparisonSettings, per_rule, worst_error
from sdm_core.memory import Memory
from sdm_core.model import knob
from sdm_core.rules import Rule

ROWS = 24  # in the picture
SAMPLED_ROWS = 500  # in the histogram
BINS = 31
MOMENTS = 9  # at which the memories are looked at, from before the first write to after the last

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

    writes: int = knob(300, 0, 3000, "Time (writes so far)", "Where the history ends. Play shows the way there.")
    favourite: float = knob(0.03, 0, 1, "Share that repeats one word", "The other writes are all different words.")

    def bytes_needed(self) -> int:
        """Room for the memories, and for the sampled rows at every moment."""
        return super().bytes_needed() + 8 * MOMENTS * SAMPLED_ROWS * COLUMNS


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The counters that the history leaves.

    The table is a histogram of the counters in the first 500 rows: for each ``rule``, the centre of a bin as
    ``counter``, and the ``count`` in it. ``rows_counted`` and ``rows_in_memory`` say how large a sample that is.

    Measures
    --------
    worst_error, error_<rule>
        The share of the repeated word's bits that read wrongly at the end. NaN if it is not stored.
    repeated_writes
        How many of the writes were of that word.

    Attributes
    ----------
    moments : ndarray, shape (moments,)
        How many writes had been made at each look at the memories. The last is the end of the history.
    repeats : ndarray, shape (moments,)
        How many of those were of the repeated word.
    snapshots : ndarray, shape (rules, moments, 24, 32)
        The 12 rows nearest the repeated word, and then the 12 farthest. A smaller memory has all its rows here.
    histograms : tuple of ndarray, each of shape (moments, bins)
        For each rule, the counts in the table's bins. An earlier counter that lies beyond them is in the outermost.
    errors_by_moment : ndarray, shape (rules, moments)
        The share of the repeated word's bits that read wrongly. NaN while it is not stored.
    scales : ndarray, shape (rules,)
        The value that gets the strongest colour: the largest at the end.
    """

    moments: Array
    repeats: Array
    snapshots: Array
    histograms: tuple[Array, ...]
    errors_by_moment: Array
    scales: Array

    @property
    def counters(self) -> Array:
        """The last snapshot under each rule, shaped (rules, 24, 32)."""
        return self.snapshots[:, -1]

    @property
    def errors(self) -> Array:
        """The last error under each rule, shaped (rules,)."""
        return self.errors_by_moment[:, -1]


class _Look(NamedTuple):
    """What is seen of one memory at one moment."""

    shown: Array
    sample: Array
    error: float


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Write the same history under each rule, and look at the counters and at the repeated word.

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
    *Sparse Distributed Memory – Addressing the Up/Down Counter Overflow*.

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

    moments = np.unique(np.linspace(0, settings.writes, MOMENTS).round().astype(int))
    repeats = np.append(0, np.cumsum(is_repeat))[moments]

    template = settings.template()
    trace = template.trace(favourite)
    is_stored = (repeats > 0) & (len(trace.rows) > 0)  # at each moment
    shown_rows = _nearest_and_farthest(trace.distances)
    sample_size = {"rows_counted": min(SAMPLED_ROWS, settings.locations), "rows_in_memory": settings.locations}

    blocks: list[Block] = []
    snapshots, histograms, errors, scales = [], [], [], []
    stretches = np.split(words, moments[:-1])
    for index, rule in enumerate(settings.rules):
        memory = template.blank(rule)
        rule_progress = nth_of(progress, index, len(settings.rules))
        looks = []
        for number, stretch in enumerate(stretches):
            if len(stretch) > 0:
                write_all(memory, stretch, stretch[:, :COLUMNS], nth_of(rule_progress, number, len(moments)))
            looks.append(_look_at(memory, shown_rows, favourite, is_stored[number]))
        scale = max(np.abs(looks[-1].sample).max(), np.abs(looks[-1].shown).max()) or 1
        centres, counts = _histograms([look.sample for look in looks], scale)
        blocks.append({"rule": str(rule), "counter": centres, "count": counts[-1], **sample_size})
        snapshots.append([look.shown for look in looks])
        errors.append([look.error for look in looks])
        histograms.append(counts)
        scales.append(scale)
        rule_progress(1)

    final_errors = per_rule("error", "Bits wrong", settings.rules, np.array(errors)[:, -1], SHARE)
    repeated = Measure("Writes of the repeated word", repeats[-1], "writes")
    summary = f"{count_of(settings.writes, 'write')} so far, {repeated.number} of the repeated word."
    if is_stored[-1]:
        summary += f" {_verdict(settings.rules, final_errors)}"
    elif repeated.value > 0:
        summary += f" No row lies within radius {settings.radius} of it, so it is not stored. Raise the radius."
    elif settings.favourite == 0:
        summary += " Raise its share to store it."
    else:
        summary += " Move on in time, or raise its share, to store it."
    return Result(
        settings=settings,
        summary=summary,
        records=tidy(blocks),
        headline={**worst_error(final_errors), **final_errors, "repeated_writes": repeated},
        moments=moments,
        repeats=repeats,
        snapshots=np.array(snapshots),
        histograms=tuple(histograms),
        errors_by_moment=np.array(errors),
        scales=np.array(scales),
    )


def _look_at(memory: Memory, shown_rows: Array, favourite: Bits, is_stored: bool) -> _Look:
    sampled_rows = np.arange(min(SAMPLED_ROWS, memory.locations))
    error = float(np.mean(memory.read(favourite) != favourite[:COLUMNS])) if is_stored else np.nan
    counters = memory.counters_at(np.append(shown_rows, sampled_rows))
    return _Look(counters[: len(shown_rows)].copy(), counters[len(shown_rows) :], error)


def _nearest_and_farthest(distances: Array) -> Array:
    half = ROWS // 2
    by_distance = np.argsort(distances, kind="stable")
    nearest = by_distance[:half]
    others = by_distance[half:]
    return np.append(nearest, others[-half:])


def _histograms(samples: list[Array], scale: float) -> tuple[Array, Array]:
    """The centres of bins out to ±scale, and each sample's counts in them. For integers, bins span equally many."""
    bin_width = scale / (BINS // 2)
    if np.issubdtype(samples[-1].dtype, np.integer):
        bin_width = np.ceil(bin_width)
    bins_a_side = round(scale / bin_width + 0.001)  # the nudge rounds a half up
    centres = np.arange(-bins_a_side, bins_a_side + 1) * bin_width
    counts = []
    for values in samples:
        nearest_bins = (values.ravel() / bin_width + (bins_a_side + 0.5)).clip(0, len(centres) - 1).astype(np.intp)
        counts.append(np.bincount(nearest_bins, minlength=len(centres)))
    counts_by_sample = np.array(counts)
    counts_by_sample.flags.writeable = False  # results are shared
    return centres, counts_by_sample


def _verdict(rules: tuple[Rule, ...], errors: Headline) -> str:
    wrong = [
        f"{error} under {rule.title}" for rule, error in zip(rules, errors.values(), strict=True) if error.value > 0
    ]
    if not wrong:
        return "Every rule reads it back exactly."
    if len(wrong) < len(rules):
        wrong.append("none under any other rule")
    return f"Bits of it that are read wrongly: {listing(wrong, len(wrong))}."
