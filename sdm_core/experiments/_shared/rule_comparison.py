"""Settings for experiments that replay one history of writes under several rules, on the same locations."""

from sdm_core.experiments._shared.fields import Rules, address_bits_knob, locations_knob, rules_option
from sdm_core.experiments._shared.uniform_memory import UniformMemorySettings
from sdm_core.rules import Clamped, Geometric, Leaky, Sarsa, Wrapping, every_rule

COLUMNS = 32  # Columns of counters do not affect one another, so these experiments store only so many bits of a word.


class FewColumnsSettings(UniformMemorySettings):
    address_bits: int = address_bits_knob(256, COLUMNS, 1000)
    locations: int = locations_knob(2000, 100_000)

    def bytes_needed(self) -> int:
        return self.memory_bytes(COLUMNS, 24)


class RuleComparisonSettings(FewColumnsSettings):
    rules: Rules = rules_option(
        *every_rule(Wrapping(bits=4), Clamped(limit=5), Geometric(ratio=0.8), Sarsa(step=0.1), Leaky(half_life=200))
    )
