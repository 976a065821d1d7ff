"""Settings, measures and wording for experiments that replay one history of writes under several rules."""

from collections.abc import Iterable

import numpy as np

from sdm_core._engine.progress import Progress, write_all
from sdm_core.bits import Array, Bits
from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import Rules, address_bits_knob, locations_knob, rules_option
from sdm_core.experiments._shared.measures import SHARE, Headline, Measure
from sdm_core.experiments._shared.reuse import SHARED_SCAN_BYTES, SharedScan
from sdm_core.experiments._shared.scores import wrong_share
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.memory import Memory
from sdm_core.rules import Clamped, Exact, Geometric, Leaky, Rule, Sarsa, Wrapping

COLUMNS = 32  # Columns of counters do not affect one another, so these experiments store only so many bits of a word.


class FewColumnsSettings(UniformMemorySettings):
    """A uniform memory that keeps only the first 32 bits of each word. `UniformMemorySettings` has the fields."""

    address_bits: int = address_bits_knob(256, COLUMNS, 1000)
    locations: int = locations_knob(2000, 100_000)

    def bytes_needed(self) -> int:
        """Room for up to three memories of 64-bit counters, and for the scan that they share."""
        return self.memory_bytes(COLUMNS, counter_bytes=24) + SHARED_SCAN_BYTES

    def template(self, run: int = 0) -> Memory:
        """An empty memory, whose `Memory.blank` copies for each rule share their scans."""
        scan = SharedScan(self.radius)
        return Memory(self.address_bits, self.locations, activation=scan, data_bits=COLUMNS, seed=self.seed_of(run))


class RuleComparisonSettings(FewColumnsSettings):
    """The same memory under several counter rules.

    Parameters
    ----------
    rules : tuple of Rule
        At most one of each kind. The defaults are tuned so that a short history shows how they differ.
    address_bits, locations, radius, seed
        See `UniformMemorySettings`.
    """

    rules: Rules = rules_option(
        Exact(), Wrapping(bits=4), Clamped(limit=5), Geometric(ratio=0.8), Sarsa(step=0.1), Leaky(half_life=200)
    )


class Replay:
    """One run's writes and reads, to be repeated under one rule after another.

    Parameters
    ----------
    settings : FewColumnsSettings
    run : int
        Decides the locations.
    addresses, data : ndarray, shapes (writes, address_bits) and (writes, 32)
        What is written, in order.
    read : ndarray, shape (reads,)
        Which of those writes are read back at the end.
    """

    def __init__(self, settings: FewColumnsSettings, run: int, addresses: Bits, data: Bits, read: Array) -> None:
        self._template = settings.template(run)
        self._addresses, self._data = addresses, np.ascontiguousarray(data)
        self._cues, self._truth = addresses[read], data[read]

    def under(self, rule: Rule, progress: Progress) -> tuple[Array, float]:
        """The share of wrong bits in each read, and the share of the reads that reach no row."""
        memory = self._template.blank(rule)
        write_all(memory, self._addresses, self._data, progress)
        sums = memory.sums(self._cues)
        silent = self._cues[~sums.any(axis=1)]  # empty reads, or ones that tie in every bit
        empty = np.count_nonzero(memory.reached(silent) == 0) if len(silent) > 0 else 0
        return wrong_share(sums, self._truth), float(empty / len(sums))


def per_rule(
    name: str, label: str, rules: Iterable[Rule], values: Iterable[float], unit: str, decimals: int = 0
) -> dict[str, Measure]:
    """One measure for each rule, in their order. Names and labels stay the same while a rule is tuned.

    Examples
    --------
    >>> per_rule("error", "Bits wrong", [Sarsa(step=0.1)], [0.25], SHARE)
    {'error_sarsa': Measure(label='Bits wrong, SARSA', value=0.25, unit='share', decimals=0)}
    """
    return {
        f"{name}_{rule.name.lower()}": Measure(f"{label}, {rule.title}", value, unit, decimals)
        for rule, value in zip(rules, values, strict=True)
    }


def worst_error(errors: Headline) -> dict[str, Measure]:
    """The largest of the rules' shares of wrong bits. It leads a headline whose first rule may never go wrong.

    Examples
    --------
    >>> print(worst_error(per_rule("error", "Bits wrong", [Exact(), Sarsa()], [0, 0.25], SHARE))["worst_error"])
    25%
    """
    return {"worst_error": Measure("Bits wrong, worst rule", max(error.value for error in errors.values()), SHARE)}


def nothing_reached(settings: UniformMemorySettings, what: str) -> InputError:
    """The refusal of a run that would have nothing to measure."""
    return InputError(f"No row lies within radius {settings.radius} of {what}. Raise it.")


def about_empty_reads(settings: UniformMemorySettings, share: float) -> str:
    """A sentence to append if this share of the reads reached no row. If all of them did so, the run is refused."""
    if share == 1:
        raise nothing_reached(settings, "any word that is read")
    if share == 0:
        return ""
    empty = Measure("Empty reads", share, SHARE)
    return f" {empty} of the reads reach no row, and count as half wrong: raise the radius."
