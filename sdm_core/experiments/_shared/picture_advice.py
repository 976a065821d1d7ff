"""Advice for pictures that do not come back. A change is tried before it is advised."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from sdm_core._engine.progress import Progress, nth_of, quiet
from sdm_core._wording import count_of
from sdm_core.bits import Bits
from sdm_core.experiments._shared.one_rule import is_exact
from sdm_core.experiments._shared.picture_task import MOST_LOCATIONS, TRIAL_BYTES, PictureSettings
from sdm_core.memory import Memory
from sdm_core.rules import Exact

S = TypeVar("S", bound=PictureSettings)
Remedy = tuple[str, dict[str, Any]]  # a change in words, and as settings

_AMPLE_LOCATIONS = 100  # for each picture
_USUAL_ROWS = PictureSettings().nearest


def best_remedy(
    settings: S,
    remedies: list[Remedy],
    successes: Callable[[S, Progress], int],
    now: int,
    out_of: int,
    progress: Progress = quiet,
) -> tuple[str, int] | None:
    """The first remedy that mends at least half of the failures, or else the best, with its number of successes.

    None if no remedy does better than ``now``.
    """
    best, most = None, now
    for index, (words, changes) in enumerate(remedies):
        progress(index / len(remedies))
        count = successes(settings.changed(**changes), nth_of(progress, index, len(remedies)))
        if count > most:
            best, most = (words, count), count
        if 2 * (most - now) >= out_of - now:
            break
    return best


def remedies(settings: PictureSettings, memory: Memory) -> Iterator[Remedy]:
    """Changes to these settings, which gave this memory, that may help. The likeliest come first."""
    assert memory.nearest is not None
    if not is_exact(settings.rule):
        yield "exact counters", {"rule": Exact()}
    if settings.placement == "uniform":
        yield "near locations", {"placement": "near"}

    ample = _AMPLE_LOCATIONS * len(settings.labels)
    more = min(MOST_LOCATIONS, max(ample, 4 * settings.locations))
    can_grow = (
        more > settings.locations == memory.locations
        and settings.changed(locations=more, rule=Exact()).bytes_at_own_size() <= TRIAL_BYTES
    )
    if can_grow and settings.locations < ample / 2:
        yield count_of(more, "location"), {"locations": more}
    if settings.flips > 0:
        half = round(settings.noise / 2, 2)
        yield f"noise {half:g}", {"noise": half}

    rows_each = memory.locations // len(settings.labels)
    wider = min(max(_USUAL_ROWS, 4 * memory.nearest), rows_each // 2, 1000)
    if wider > memory.nearest:
        yield count_of(wider, "activated row"), {"nearest": wider}
    if memory.nearest > 1:
        narrower = max(1, memory.nearest // 4)
        yield count_of(narrower, "activated row"), {"nearest": narrower}
    if can_grow:
        roomy = {"placement": "near", "locations": more, "nearest": _USUAL_ROWS}
        yield f"{more:,} near locations and {_USUAL_ROWS} activated rows", roomy
    if settings.flips > 1:
        yield "noise 0", {"noise": 0.0}


def about_blur(settings: PictureSettings, pictures: Bits) -> str:
    """Why uniform locations fail, if they are in use and the pictures are much more alike than random words."""
    if settings.placement != "uniform" or len(pictures) < 2:
        return ""
    ink = pictures.sum(axis=0, dtype=int)
    pairs = len(pictures) * (len(pictures) - 1) / 2
    apart = (ink * (len(pictures) - ink)).sum() / pairs  # a pair differs wherever just one of the two has ink
    if not 0 < apart < 0.4 * settings.width:
        return ""
    return (
        f"These pictures are about {count_of(apart, 'bit')} apart, and random words {settings.width / 2:,.0f}, "
        "so they share uniform rows and blur together."
    )
