"""What a visitor has drawn, typed or imported, as opposed to a setting that they only tuned."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Self

from sdm_core._wording import count_of


@dataclass(frozen=True)
class Material:
    """Things of one kind that a visitor has made. The app asks before it replaces any of them."""

    noun: str
    items: Counter[Hashable]
    countable: bool

    @classmethod
    def several(cls, noun: str, items: Iterable[Hashable]) -> Self:
        """Things that come and go one by one, such as pictures."""
        return cls(noun, Counter(items), countable=True)

    @classmethod
    def one(cls, noun: str, item: Hashable, is_own: bool) -> Self:
        """One thing that is edited in place, such as a text. While it is blank or the default, it is not their own."""
        return cls(noun, Counter([item] if is_own else []), countable=False)

    def without(self, other: "Material") -> Self:
        """What is here, but not in ``other``."""
        return replace(self, items=self.items - other.items)

    def amount(self) -> str:
        """Such as ``3 pictures``, or ``drawing``."""
        return count_of(self.items.total(), self.noun) if self.countable else self.noun

    def __bool__(self) -> bool:
        return bool(self.items)

    def __str__(self) -> str:
        return f"{self.amount()} of yours" if self.countable else f"your {self.noun}"
