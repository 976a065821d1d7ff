"""Rehearse a word, then write its opposite at the same address. How soon does each rule change its mind?"""

import numpy as np

from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of, listing
from sdm_core.errors import InputError
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.rule_comparison import COLUMNS, RuleComparisonSettings
from sdm_core.model import knob


class Settings(RuleComparisonSettings):
    rehearsals: int = knob(100, 1, 2000, "Writes of the old data", "How deep the old habit is.", log=True)


def run(settings: Settings, progress: Progress = quiet) -> BaseResult[Settings]:
    address, old = settings.random_words(1), settings.random_words(1, "data")[:, :COLUMNS]
    new, needed = 1 - old, list[int]()
    for rule in settings.rules:
        memory, habit = settings.memory(rule=rule, data_bits=COLUMNS), np.zeros(settings.rehearsals, int)
        if not memory.write(address[habit], old[habit], allow_empty=True).all():
            raise InputError(f"No row lies within radius {settings.radius} of the address. Raise it.")
        writes = 0
        while (memory.read(address) != new).any():
            memory.write(address[0], new[0])
            writes += 1
            progress((len(needed) + min(1, writes / settings.rehearsals)) / len(settings.rules))
        needed.append(writes)
    pairs = sorted(zip(needed, (rule.title for rule in settings.rules), strict=True))
    summary = f"After {count_of(settings.rehearsals, 'write')} of the old data, the new data needs "
    summary += f"{listing(f'{writes:,} under {name}' for writes, name in pairs)}."
    if 0 in needed:
        summary += " A rule that needs 0 had already wrapped, and lost the old data."
    return BaseResult(
        settings, summary, tidy([{"rule": [str(rule) for rule in settings.rules], "writes_needed": needed}])
    )
