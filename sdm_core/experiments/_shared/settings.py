"""The base of every experiment's settings."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import model_validator

from sdm_core.errors import InputError
from sdm_core.experiments._shared.material import Material
from sdm_core.model import Model, option
from sdm_core.rules import Rule

# A link has a parameter for each setting, so no setting may share a name with the link's own parameters,
# or with what mail programs and embedding pages add.
LINK_PARAMETERS = ("v", "view", "pins", "sweep", "lesson", "end")
FOREIGN_PREFIXES = ("utm_", "fbclid", "gclid", "embed")


class BaseSettings(Model):
    """Everything that decides an experiment's result.

    Examples
    --------
    >>> from sdm_core.experiments import geometry
    >>> geometry.Settings().changed(address_bits=1000).radius  # the radius follows the word length
    466
    """

    viewing: ClassVar[frozenset[str]] = frozenset()  # fields that only choose what to look at; undo skips them

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        super().__pydantic_init_subclass__(**keywords)
        for name in cls.model_fields:
            if name in LINK_PARAMETERS or name.startswith(FOREIGN_PREFIXES):
                raise InputError(f"A setting cannot be called {name!r}: links reserve that name.")

    @classmethod
    def migrated(cls, stored: dict[str, Any]) -> dict[str, Any]:
        """Fields from a link or a file, with whatever only an earlier release accepted spelt as it read it."""
        return stored

    def ceilings(self) -> dict[str, int]:
        """Upper bounds that depend on other fields."""
        return {}

    def telling_ranges(self) -> dict[str, tuple[float, float]]:
        """Where a sweep should look first, for a whole number that matters in only a small part of its range."""
        return {}

    def unavailable(self) -> set[str]:
        """Choices that make no sense just now, and that the controls leave out."""
        return set()

    def bytes_needed(self) -> int:
        """About how much memory a run takes, beyond a few megabytes."""
        return 0

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Other fields that have to follow when these change."""
        return {}

    def material(self) -> dict[str, Material]:
        """What the visitor may have drawn, typed or imported, by the field that holds it."""
        return {}

    def is_default(self, name: str) -> bool:
        """Whether a field has the value that it starts with."""
        return bool(getattr(self, name) == type(self).model_fields[name].default)

    def changed(self, **changes: Any) -> Self:
        """A checked copy with these changes, and with their consequences.

        Fields that the changes leave above their ceilings come down to them.
        """
        fields = dict(self) | changes
        try:
            fields |= self.consequences(changes) | changes
            for name, ceiling in self.model_construct(**fields).ceilings().items():
                if name not in changes and fields[name] is not None:
                    fields[name] = min(fields[name], ceiling) if ceiling >= 0 else None
        except (TypeError, OverflowError):
            type(self)(**fields)  # a senseless value is refused here, by name; anything else is a bug
            raise
        return type(self)(**fields)

    def rules_by_field(self) -> dict[str, tuple[Rule, ...]]:
        """The counter rules of each field that holds one rule or several."""
        held = {name: value if isinstance(value, tuple) else (value,) for name, value in self}
        return {name: values for name, values in held.items() if values and isinstance(values[0], Rule)}

    def rules_in_use(self) -> dict[str, Rule]:
        """Every counter rule in these settings, by its name."""
        return {rule.name: rule for rules in self.rules_by_field().values() for rule in rules}

    def with_rule_tuned(self, tuned: Rule) -> Self:
        """A copy in which ``tuned`` takes the place of the rule of its kind."""
        changes: dict[str, Rule | tuple[Rule, ...]] = {}
        for name, rules in self.rules_by_field().items():
            new = tuple(tuned if rule.name == tuned.name else rule for rule in rules)
            changes[name] = new if isinstance(getattr(self, name), tuple) else new[0]
        return self.changed(**changes)

    def owner_of(self, path: str) -> Model | None:
        """What holds a setting: these for ``radius``, and the rule for ``Sarsa.step``. None if that is not in use."""
        rule_name = path.rpartition(".")[0]
        return self.rules_in_use().get(rule_name) if rule_name else self

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """`changed`, where a name may also be a rule's parameter, such as ``Sarsa.step``."""
        new = self.changed(**{name: value for name, value in values.items() if "." not in name})
        for path in [path for path in values if "." in path]:
            rule_name, _, name = path.partition(".")
            if (rule := new.rules_in_use().get(rule_name)) is None:
                raise InputError(f"{path}: the rule {rule_name} is not in use.")
            new = new.with_rule_tuned(type(rule)(**dict(rule) | {name: values[path]}))
        return new

    @model_validator(mode="after")
    def _under_ceilings(self) -> Self:
        for name, ceiling in self.ceilings().items():
            if (value := getattr(self, name)) is not None and value > ceiling:
                if name in self.model_fields_set:
                    raise InputError(f"{name}: should be at most {ceiling:,} with these settings, not {value:,}.")
                vars(self)[name] = ceiling  # a default gives way
        return self


class SeededSettings(BaseSettings):
    """Settings of an experiment that draws anything at random."""

    seed: int = option(0, "Seed", "Another seed draws other locations and noise.", last=True, ge=0, lt=2**32)
