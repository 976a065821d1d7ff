"""Recall error by the age of the word, under each rule."""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from sdm_core._engine.progress import Progress, quiet, write_all
from sdm_core.bits import Array
from sdm_core.experiments._shared.fields import own_address_option, runs_knob, words_knob
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.rule_comparison import COLUMNS, RuleComparisonSettings
from sdm_core.experiments._shared.scores import spread, wrong_share
from sdm_core.experiments._shared.sweeping import sweep
from sdm_core.rules import Rule

WINDOW, WINDOWS = 20, 12  # words of neighbouring ages are scored together


class Settings(RuleComparisonSettings):
    words: int = words_knob(1000, 2 * WINDOW, 30_000)
    runs: int = runs_knob(3)
    own_address: bool = own_address_option(True)

    def bytes_needed(self) -> int:
        return super().bytes_needed() + 2 * self.words * self.address_bits


def run(settings: Settings, progress: Progress = quiet, executor: Executor | None = None) -> BaseResult[Settings]:
    tasks = [(rule, run) for run in range(settings.runs) for rule in settings.rules]
    errors = np.reshape(
        sweep(partial(_errors, settings), tasks, progress, executor), (settings.runs, len(settings.rules), -1)
    )
    mean, deviation, ages = errors.mean(axis=0), spread(errors), _ages(settings).mean(axis=1)
    table = tidy(
        {"rule": str(rule), "age": ages, "error": mean[index], "spread": deviation[index]}
        for index, rule in enumerate(settings.rules)
    )
    ends = (f"{rule.title} {row[0]:.0%} and {row[-1]:.0%}" for rule, row in zip(settings.rules, mean, strict=True))
    return BaseResult(
        settings, f"Bits wrong in the newest {WINDOW} words and in the oldest {WINDOW}: {'; '.join(ends)}.", table
    )


def _ages(settings: Settings) -> Array:
    """(windows, words): how many writes ago each scored word was written."""
    firsts = np.unique((np.linspace(0, 1, WINDOWS) ** 2 * (settings.words - WINDOW)).astype(int))
    return firsts[:, None] + np.arange(WINDOW)


def _errors(settings: Settings, task: tuple[Rule, int], progress: Progress) -> Array:
    rule, run = task
    addresses = settings.random_words(settings.words, run=run)
    data = (addresses if settings.own_address else settings.random_words(settings.words, "data", run))[:, :COLUMNS]
    memory = settings.memory(run, rule=rule, data_bits=COLUMNS)
    write_all(memory, addresses, data, progress)
    scored = settings.words - 1 - _ages(settings).ravel()
    return wrong_share(memory.sums(addresses[scored]), data[scored]).reshape(-1, WINDOW).mean(axis=1)
