"""What a sweep has found: one measure at each point, over its seeds, and a few sentences on it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sdm_core._wording import count_of, listing
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.experiments._shared.sweeping import Outcome
from sdm_core.explorer.changes import in_words, title_of
from sdm_core.explorer.sweep_plan import Axis, SweepPlan, field_at, is_number
from sdm_core.figures.sweep import SweptMeasure, SweptSetting
from sdm_core.model import hints_of
from sdm_core.rules import Rule

_NO_MEASURE = Measure("Nothing measured yet", math.nan, "")
_MOST_REASONS = 3


def measures_in(outcomes: Sequence[Outcome], live: Headline) -> Headline:
    """Every measure that the live result or some run has, with its live value."""
    others = {name: measure for outcome in outcomes for name, measure in outcome.headline.items() if name not in live}
    return {**live, **{name: replace(measure, value=math.nan) for name, measure in others.items()}}


def gather(outcomes: Sequence[Outcome], plan: SweepPlan, settings: BaseSettings, measures: Headline) -> SweptMeasure:
    """Sum up the plan's measure over the seeds. The outcomes are in the order of `SweepPlan.axes`, and may be few."""
    name = plan.measure if plan.measure in measures else next(iter(measures), "")
    measure = measures.get(name, _NO_MEASURE)
    seeds = plan.seeds if plan.repeats_seeds(settings) else 1
    samples = np.full((seeds, len(plan.across.values) if plan.across else 1, len(plan.along.values)), np.nan)
    reasons = {}
    for (seed, row, column), outcome in zip(np.ndindex(samples.shape), outcomes, strict=False):
        if name in outcome.headline:
            samples[seed, row, column] = outcome.headline[name].value
        reasons[row, column] = _under_title(outcome.refusal, settings) or f"The run has no value for “{measure.label}”."
    known = np.ma.masked_invalid(samples)
    counts = known.count(axis=0)
    return SweptMeasure(
        measure=measure,
        along=_described(plan.along, settings),
        across=_described(plan.across, settings) if plan.across else None,
        means=known.mean(axis=0).filled(np.nan),
        spreads=np.where(counts > 1, known.std(axis=0).filled(0) * np.sqrt(counts / np.maximum(counts - 1, 1)), np.nan),
        counts=counts,
        gaps={point: reason for point, reason in reasons.items() if not counts[point]},
        seeds=seeds,
    )


def _under_title(refusal: str, settings: BaseSettings) -> str:
    """A refusal that calls a setting what its control does."""
    name, _, rest = refusal.partition(": ")
    return f"“{title_of(settings, name)}” {rest}" if field_at(settings, name) and rest.startswith("should") else refusal


def _label(value: object) -> str:
    """A rule's parameters are given only if they have been tuned."""
    return value.title if isinstance(value, Rule) and value == type(value)() else in_words(value)


def _described(axis: Axis, settings: BaseSettings) -> SweptSetting:
    field, values = field_at(settings, axis.setting), axis.values_for(settings)
    assert field
    now = getattr(settings.owner_of(axis.setting), axis.setting.rpartition(".")[2], None)
    return SweptSetting(
        title=title_of(settings, axis.setting),
        labels=[_label(value) for value in values],
        present=_label(now),
        numbers=[*values, now] if is_number(field) and now is not None else None,
        log=hints_of(field).log,
    )


def verdict(swept: SweptMeasure) -> str:
    """Where the measure is highest and lowest, and what its spread means."""
    if not swept.counts.any():
        return "No run gave this measure."
    label, shape = swept.measure.label, swept.means.shape
    highest, lowest = (divmod(int(find(swept.means)), shape[1]) for find in (np.nanargmax, np.nanargmin))
    if swept.means[highest] == swept.means[lowest]:
        sentence = f"{label} is {swept.amount(*highest)} at every point that has a value."
    else:
        top, bottom = (f"{swept.amount(*point)} at {_where(swept, point)}" for point in (highest, lowest))
        sentence = f"{label}: highest {top}; lowest {bottom}."
    if swept.seeds > 1:
        sentence += f" Each is the mean ± standard deviation over {swept.seeds} seeds."
        if 0 < swept.means[highest] - swept.means[lowest] <= swept.spreads[highest] + swept.spreads[lowest]:
            sentence += " The seeds differ as much as the points do."
    if incomplete := np.count_nonzero((swept.counts > 0) & (swept.counts < swept.seeds)):
        sentence += f" At {count_of(incomplete, 'point')}, only some seeds gave a value."
    return sentence


def _where(swept: SweptMeasure, point: tuple[int, int]) -> str:
    _, *ties = np.argwhere(swept.means == swept.means[point]).tolist()
    if not swept.across:
        return listing([swept.place(*point), *(swept.along.labels[column] for _, column in ties)], 4)
    return swept.place(*point) + (f" and {count_of(len(ties), 'other point')}" if ties else "")


def about_gaps(swept: SweptMeasure) -> str:
    """The reasons for the first few gaps. Empty if there are none."""
    places = defaultdict(list)
    for (row, column), reason in swept.gaps.items():
        place = swept.along.labels[column]
        is_whole_column = all(swept.gaps.get((other, column)) == reason for other in range(len(swept.means)))
        places[reason].append(
            place if is_whole_column or not swept.across else f"{place} with {swept.across.labels[row]}"
        )
    sentences = [f"× at {listing(dict.fromkeys(where), 4)}: {reason}" for reason, where in places.items()]
    if len(sentences) > _MOST_REASONS:
        sentences[_MOST_REASONS:] = ["Point at another × for its reason."]
    return " ".join(sentences)
