"""Settings whose defaults follow the patterns that they are given."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import model_validator

from sdm_core.experiments._shared.pattern_set import PatternSet, as_pattern_set
from sdm_core.experiments._shared.settings import SeededSettings


class OwnPatternSettings(SeededSettings):
    """Settings with a field ``own``, which takes whatever `as_pattern_set` does."""

    @classmethod
    def defaults_for(cls, own: PatternSet | None) -> dict[str, Any]:
        """The defaults that depend on the patterns. None stands for the built-in ones."""
        return {}

    @model_validator(mode="before")
    @classmethod
    def _suit_the_patterns(cls, fields: Any) -> Any:
        """Links and files spell their patterns as a mapping, and keep the declared defaults for what they omit."""
        if not isinstance(fields, dict) or isinstance(fields.get("own"), Mapping | None):
            return fields
        own = as_pattern_set(fields["own"])
        return cls.defaults_for(own) | fields | {"own": own}

    def changed(self, **changes: Any) -> Self:
        """With other patterns, a field that had the default for the old ones gets that for the new."""
        if "own" not in changes:
            return super().changed(**changes)
        own = None if changes["own"] is None else as_pattern_set(changes["own"])
        fields = dict(self)
        old, new = self.defaults_for(fields["own"]), self.defaults_for(own)
        following = {name: value for name, value in new.items() if fields[name] == old[name] != value}
        return super().changed(**following | changes | {"own": own})
