"""Any experiment's measures against any of its settings."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import islice, product
from sys import modules
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from sdm_core._engine.progress import Progress, quiet
from sdm_core.errors import InputError
from sdm_core.experiments._shared.grid import run_grid
from sdm_core.experiments._shared.measures import Headline
from sdm_core.experiments._shared.pattern_set import Imported, PatternSet
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.model import Model, plain_errors
from sdm_core.rules import Rule, parse_rule

MOST_RUNS = 100_000
Measuring: TypeAlias = Callable[[BaseSettings, Progress], Headline]


class Outcome(NamedTuple):
    """One run of a sweep."""

    values: dict[str, Any]  # of the swept settings
    headline: Headline  # empty if the run was refused
    refusal: str = ""


@reports_progress
def sweep(
    settings: BaseSettings, *, executor: Executor | None = None, progress: Progress = quiet, **values: Any
) -> pd.DataFrame:
    """Run an experiment at every combination of some settings' values, and gather its measures.

    Parameters
    ----------
    settings : Settings
        Of any experiment. They hold whatever is not swept.
    executor : concurrent.futures.Executor, optional
        Where to do the runs. The table is the same without one.
    progress : callable or True, optional
        Hears the share that is done. True shows a bar.
    **values : iterable
        The values of each setting to sweep, for up to 100,000 runs in all. A rule's parameter is named after its
        rule: ``**{"Sarsa.step": [0.01, 0.1]}``.

    Returns
    -------
    DataFrame
        A row for each run, with the last setting changing fastest. The columns are the swept settings, and then the
        measures. Sets of own patterns are numbered from 0. If some combinations are refused, their measures are NaN,
        and a last column ``refused`` says why.

    Raises
    ------
    InputError
        If there is no such setting, or if every combination is refused.

    Examples
    --------
    >>> from sdm_core.experiments import capacity
    >>> table = sweep(capacity.Settings(), words=[20, 50], seed=range(5))
    >>> table.groupby("words").recall_distance.mean().round(-1).to_dict()
    {20: 80.0, 50: 60.0}
    """
    if not isinstance(settings, BaseSettings):
        raise InputError(
            f"A sweep starts from an experiment's settings, such as capacity.Settings(), not {settings!r:.60}."
        )
    axes = {path: _listed(path, given) for path, given in values.items()}
    if math.prod(map(len, axes.values())) > MOST_RUNS:
        raise InputError(f"A sweep takes at most {MOST_RUNS:,} runs. Give fewer values.")
    _check_names(settings, axes)
    outcomes = outcomes_of(settings, axes, headline_of, progress, executor)
    if all(outcome.refusal for outcome in outcomes):
        raise InputError(f"Every run of the sweep was refused. The first: {outcomes[0].refusal}")
    table = table_of(outcomes)
    for path, places in zip(axes, np.indices([len(axis) for axis in axes.values()]), strict=True):
        if any(isinstance(value, np.ndarray | Imported | PatternSet) for value in axes[path]):
            table[path] = places.ravel()
    return table


def outcomes_of(
    settings: BaseSettings,
    axes: Mapping[str, Sequence[Any]],
    measure: Measuring,
    progress: Progress,
    executor: Executor | None = None,
    so_far: Callable[[list[Outcome]], object] | None = None,
) -> list[Outcome]:
    """Measure every combination of the values on the axes. The app passes a ``measure`` that uses its cache."""
    return run_grid(partial(_outcome, settings, measure, tuple(axes)), list(axes.values()), progress, executor, so_far)


def headline_of(settings: BaseSettings, progress: Progress) -> Headline:
    """Run the experiment that these settings are for: the ``run`` beside their class, or beside a parent of it."""
    for kind in type(settings).__mro__:
        if getattr(module := modules[kind.__module__], "Settings", None) is kind and hasattr(module, "run"):
            headline: Headline = module.run(settings, progress).headline
            return headline
    raise TypeError(f"No experiment takes a {type(settings).__name__}.")


def table_of(outcomes: Iterable[Outcome]) -> pd.DataFrame:
    """A row for each outcome, as `sweep` describes it."""
    rows, refusals = [], []
    for values, headline, refusal in outcomes:
        swept = {path: as_cell(value) for path, value in values.items()}
        rows.append(swept | {name: measure.value for name, measure in headline.items()})
        refusals.append(refusal)
    table = pd.DataFrame(rows)
    return table.assign(refused=refusals) if any(refusals) else table


def _outcome(
    settings: BaseSettings, measure: Measuring, paths: Sequence[str], *point: Any, progress: Progress
) -> Outcome:
    """A refusal of these values is an outcome. One from ``progress``, such as a time limit, ends the whole sweep."""
    values, was_told_to_stop = dict(zip(paths, point, strict=True)), False

    def report(done: float) -> None:
        nonlocal was_told_to_stop
        was_told_to_stop = True
        progress(done)
        was_told_to_stop = False

    try:
        with plain_errors():
            return Outcome(values, measure(settings.with_values(values), report))
    except InputError as refusal:
        if was_told_to_stop:
            raise
        return Outcome(values, {}, str(refusal))


def _listed(path: str, given: object) -> list[Any]:
    """Plain Python values, of which there may be one too many for a sweep. A lone value is a list of one."""
    is_patterns = isinstance(given, np.ndarray) and given.ndim > 1
    if is_patterns or isinstance(given, str | dict | Model) or not isinstance(given, Iterable):
        given = [given]
    values = [value.item() if isinstance(value, np.generic) else value for value in islice(given, MOST_RUNS + 1)]
    if not values:
        raise InputError(f"{path}: give at least one value to sweep.")
    with plain_errors(f"{path}: "):  # a rule may be spelt out, as links and scripts do
        return [parse_rule(value) if isinstance(value, dict) and "name" in value else value for value in values]


def _check_names(settings: BaseSettings, axes: Mapping[str, Sequence[Any]]) -> None:
    """The parameters of a rule may be swept if the settings have that rule, or get it in the sweep."""
    swept_rules = [value for values in axes.values() for value in values if isinstance(value, Rule)]
    known = list(type(settings).model_fields)
    for rule in [*settings.rules_in_use().values(), *swept_rules]:
        known += map(".".join, product([rule.name], type(rule).model_fields))
    for path in axes:
        if path not in known:
            raise InputError(f"{path}: is not a setting here. These are: {', '.join(dict.fromkeys(known))}.")


def as_cell(value: object) -> Any:
    """A setting's value for a table. A rule is named as in every other table, and a list becomes one text."""
    if isinstance(value, tuple | list):
        return ", ".join(map(str, value))
    return str(value) if isinstance(value, Rule) else value
