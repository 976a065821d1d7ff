"""Settings and wording for experiments that replay one history of writes under several rules."""

from sdm_core.errors import InputError
from sdm_core.experiments._shared.fields import Rules, address_bits_knob, locations_knob, rules_option
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.rules import Clamped, Exact, Geometric, Leaky, Sarsa, Wrapping

COLUMNS = 32  # Columns of counters do not affect one another, so these experiments store only so many bits of a word.


class FewColumnsSettings(UniformMemorySettings):
    """A uniform memory that keeps only the first 32 bits of each word. `UniformMemorySettings` has the fields."""

    address_bits: int = address_bits_knob(256, COLUMNS, 1000)
    locations: int = locations_knob(2000, 100_000)

    def bytes_needed(self) -> int:
        """Room for up to three memories of 64-bit counters."""
        return self.memory_bytes(COLUMNS, counter_bytes=24)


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


def percent(share: float) -> str:
    """A share in whole percent, but never rounded to none or to all.

    Examples
    --------
    >>> [percent(share) for share in (0, 0.004, 0.25, 0.996, 1)]
    ['0%', '<1%', '25%', '>99%', '100%']
    """
    if 0 < share < 0.01:
        return "<1%"
    if 0.99 < share < 1:
        return ">99%"
    return f"{share:.0%}"


def nothing_reached(settings: UniformMemorySettings, what: str) -> InputError:
    """The refusal of a run that would have nothing to measure."""
    return InputError(f"No row lies within radius {settings.radius} of {what}. Raise it.")


def about_empty_reads(settings: UniformMemorySettings, share: float) -> str:
    """A sentence to append if this share of the reads reached no row. If all of them did so, the run is refused."""
    if share == 1:
        raise nothing_reached(settings, "any word that is read")
    if share == 0:
        return ""
    return f" {percent(share)} of the reads reach no row, and count as half wrong: raise the radius."
