"""Settings that several experiments have, each declared once."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from sdm_core.bits import format_bits, parse_bits
from sdm_core.errors import InputError
from sdm_core.model import knob, option
from sdm_core.rules import AnyRule, Rule

Word = Annotated[str, Field(max_length=20_000), AfterValidator(lambda text: format_bits(parse_bits(text)))]


def address_bits_knob(default: int, low: int = 10, high: int = 10_000) -> Any:
    return knob(default, low, high, "Word length N (bits)", "The number of bits in an address.", log=True)


def locations_knob(default: int, high: int = 2_000_000) -> Any:
    return knob(
        default, 1, high, "Locations M", "The rows that exist, each at a fixed hard address.", log=True, is_size=True
    )


def radius_knob(default: int) -> Any:
    return knob(default, 0, 10_000, "Radius r (bits)", "A row is activated if its address is at most this far away.")


def words_knob(default: int, low: int = 1, high: int = 100_000) -> Any:
    return knob(default, low, high, "Stored words T", "How many random words are written.", log=True, is_size=True)


def runs_knob(default: int) -> Any:
    return knob(default, 1, 1000, "Runs", "Repeats with fresh locations and words. More runs give steadier means.")


def numbers_option(default: tuple[float, ...], title: str) -> Any:
    return option(default, title, "The values to sweep, with spaces between them.", min_length=1, max_length=16)


def own_address_option(default: bool) -> Any:
    return option(default, "Store words at their own address", "If off, each word's data is unrelated to its address.")


def _one_of_a_kind(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    if not rules or len({rule.name for rule in rules}) < len(rules):
        raise InputError("Choose at least one rule, and each kind only once.")
    return rules


Rules = Annotated[tuple[AnyRule, ...], AfterValidator(_one_of_a_kind)]


def rules_option(*default: Rule) -> Any:
    return option(default, "Counter rules", "How a counter takes a vote. Every rule gets the same writes.")


Placement = Literal["near", "uniform"]


def placement_option(default: Placement) -> Any:
    return option(default, "Locations lie", "Near: noisy copies of the stored patterns. Uniform: anywhere at all.")


def exemplars_knob() -> Any:
    return knob(1000, 1, 100_000, "Exemplars K", "How many samples from the prior are written.", log=True, is_size=True)


def write_radius_knob(default: int, high: int) -> Any:
    return knob(default, 0, high, "Write radius (bits)", "An exemplar is written to the rows at most this far away.")
