"""Settings that several experiments have, each declared once."""

from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, Field

from sdm_core.bits import format_bits, parse_bits
from sdm_core.errors import InputError
from sdm_core.model import knob, option
from sdm_core.rules import AnyRule, Clamped, Exact, Geometric, Leaky, Rule, Sarsa, Wrapping

Number = TypeVar("Number", int, float)

# Spelt out, so that adding a rule changes no default, nor the result of a script that relies on one.
SIX_RULES = (Exact(), Wrapping(), Clamped(), Geometric(), Sarsa(), Leaky())


def _as_zeros_and_ones(text: str) -> str:
    return format_bits(parse_bits(text))


def _one_of_a_kind(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    kinds = {rule.name for rule in rules}
    if not rules or len(kinds) < len(rules):
        raise InputError("Choose at least one rule, and each kind only once.")
    return rules


Word = Annotated[str, Field(max_length=20_000), AfterValidator(_as_zeros_and_ones)]
Rules = Annotated[tuple[AnyRule, ...], AfterValidator(_one_of_a_kind)]
Placement = Literal["near", "uniform"]


def address_bits_knob(default: int, low: int = 10, high: int = 10_000) -> int:
    """Declare the word length N."""
    return knob(default, low, high, "Word length N (bits)", "The number of bits in an address.", log=True)


def locations_knob(default: int, high: int = 2_000_000) -> int:
    """Declare the number of locations M."""
    return knob(
        default, 1, high, "Locations M", "The rows that exist, each at a fixed hard address.", log=True, is_size=True
    )


def radius_knob(default: int) -> int:
    """Declare the activation radius r."""
    return knob(default, 0, 10_000, "Radius r (bits)", "A row is activated if its address is at most this far away.")


def words_knob(default: int, low: int = 1, high: int = 100_000) -> int:
    """Declare the number of stored words T."""
    return knob(default, low, high, "Stored words T", "How many random words are written.", log=True, is_size=True)


def runs_knob(default: int) -> int:
    """Declare how many independent runs are averaged."""
    return knob(default, 1, 1000, "Runs", "Repeats with fresh locations and words. More runs give steadier means.")


def exemplars_knob() -> int:
    """Declare the number of exemplars K."""
    return knob(1000, 1, 100_000, "Exemplars K", "How many samples from the prior are written.", log=True, is_size=True)


def write_radius_knob(default: int, high: int) -> int:
    """Declare the radius with which exemplars are written."""
    return knob(default, 0, high, "Write radius (bits)", "An exemplar is written to the rows at most this far away.")


def numbers_option(default: tuple[Number, ...], title: str) -> tuple[Number, ...]:
    """Declare a list of values to sweep."""
    return option(default, title, "The values to sweep, with spaces between them.", min_length=1, max_length=16)


def own_address_option(default: bool) -> bool:
    """Declare whether each word's data is its own address."""
    return option(default, "Store words at their own address", "If off, each word's data is unrelated to its address.")


def rule_option() -> Rule:
    """Declare the counter rule of a view that has just one."""
    return option(Exact(), "Counter rule", "How a counter takes a vote.")


def rules_option(*default: Rule) -> tuple[Rule, ...]:
    """Declare the counter rules to compare."""
    return option(default, "Counter rules", "How a counter takes a vote. Every rule gets the same writes.")


def placement_option(default: Placement) -> Placement:
    """Declare where the hard locations lie."""
    return option(default, "Locations lie", "Near: noisy copies of the stored patterns. Uniform: anywhere at all.")
