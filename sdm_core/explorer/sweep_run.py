"""A visitor's sweep as one job. It is `experiments.sweep`, but within the server's budget and on its caches."""

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product

from sdm_core._engine.progress import Previewing, Progress
from sdm_core.errors import InputError
from sdm_core.experiments._shared.keeping import Kept
from sdm_core.experiments._shared.measures import Headline
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.experiments._shared.sweeping import Outcome, outcomes_of
from sdm_core.explorer.budget import JOBS, check_budget, key_for
from sdm_core.explorer.catalogue import VIEWS, view_name
from sdm_core.explorer.sweep_plan import SweepPlan
from sdm_core.model import plain_errors

_BYTES_PER_RUN = 3000  # for its measures
_USUAL_SEEDS, _USUAL_SECONDS = 5, 15


@dataclass(frozen=True)
class Swept:
    """The outcomes of a sweep, or of its first runs."""

    outcomes: list[Outcome]

    @property
    def nbytes(self) -> int:
        return _BYTES_PER_RUN * len(self.outcomes)


# Recent runs, each as a sweep of one. Measures are far smaller than results, so a sweep evicts nobody's work.
_remembered: Kept[Swept] = Kept(25_000_000)  # more than the largest sweep takes


class SweepJob:
    """What to submit to the server's jobs. Its key stays the same while only a swept setting moves."""

    def __init__(self, settings: BaseSettings, plan: SweepPlan, visitor: str) -> None:
        self.settings, self.plan, self._visitor = settings, plan, visitor
        self.axes = plan.axes(settings)
        self.needs = 0
        paths, points = [axis.setting for axis in plan.swept], list[Hashable]()
        for values in product(*(self.axes[path] for path in paths)):
            try:
                with plain_errors():
                    point = settings.with_values(dict(zip(paths, values, strict=True)))
                points.append(key_for(point, visitor))
                with suppress(InputError):  # its run will say so
                    self.needs = max(self.needs, check_budget(point))
            except InputError as refusal:
                points.append(str(refusal))
        self.key = (repr(self.axes), *points)

    def run(self, progress: Progress) -> Swept:
        """Do the sweep. It has a picture to show from the start, though an empty one."""
        if isinstance(progress, Previewing):
            progress.preview(partial(Swept, []))
        return Swept(outcomes_of(self.settings, self.axes, self._measure, progress, so_far=Swept))

    def _measure(self, settings: BaseSettings, progress: Progress) -> Headline:
        key = key_for(settings, self._visitor)

        def run() -> Swept:
            check_budget(settings)
            result = JOBS.result_within(key, partial(VIEWS[view_name(settings)].run, settings, progress))
            return Swept([Outcome({}, result.headline)])

        return _remembered.get(key, run).outcomes[0].headline


def affordable_seeds(settings: BaseSettings, points: int, visitor: str) -> int:
    """Five, or fewer if the present run was so slow that a sweep would take long."""
    seconds = points * JOBS.seconds_for(key_for(settings, visitor))
    return max(1, min(_USUAL_SEEDS, int(_USUAL_SECONDS / (seconds + 1e-6))))
