"""People's ratings of arguments, against exact Bayes and a memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of
from sdm_core.datasets.mammals import SETS
from sdm_core.experiments._shared.induction_task import (
    CONCLUSIONS,
    PAIRS,
    TRIPLES,
    InductionMemorySettings,
    Rating,
    ratings_field,
)
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.scores import correlation


class Settings(InductionMemorySettings):
    """People's ratings. The prior's fields and the memory's are inherited from `InductionMemorySettings`.

    Parameters
    ----------
    ratings : tuple of (premises, conclusion, strength)
        The premises are animals, and the conclusion is an animal or "all". Only the order of the strengths matters.
    raters : int
        How many people's ratings were averaged to give the strengths.
    """

    ratings: tuple[Rating, ...] = ratings_field()
    raters: int = Field(default=1, ge=1, description="How many people's ratings were averaged.")

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Other ratings do not inherit the number of raters."""
        return {"raters": 1} if changes.get("ratings", self.ratings) != self.ratings else {}

    def material(self) -> dict[str, Material]:
        """The ratings that were loaded."""
        return {"ratings": Material.several("rated argument", self.ratings)}

    def bytes_needed(self) -> int:
        """Room for the exemplars, and for the likelihood of every set under every argument."""
        arguments = self.ratings or _standard_arguments()
        return super().bytes_needed() + 40 * len(SETS) * len(arguments)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The strength of each argument, according to people and to the two models.

    The table has a row for each argument: its ``kind`` ("specific", or "general" if it concludes "all"), ``premises``
    and ``conclusion``, and its strength by ``people``, ``bayes`` and ``sdm``. Without ratings it has the 156 standard
    arguments, and ``people`` is NaN. ``sdm`` is NaN after an empty read.
    """


def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Rank arguments by exact Bayes and by a memory, and correlate each ranking with people's.

    Parameters
    ----------
    settings : Settings
    progress : callable, optional
        Hears the share of the run that is done.

    Returns
    -------
    Result

    References
    ----------
    Osherson, Smith, Wilkie, López & Shafir (1990), for the form of the arguments.

    Examples
    --------
    >>> made_up = [(("cow",), "horse", 0.9), (("chimp",), "horse", 0.5), (("seal",), "horse", 0.1)]
    >>> run(Settings(ratings=made_up)).summary
    "3 specific arguments: people's ranking correlates (Spearman) 1.000 with exact Bayes ..."
    """
    premises, conclusions, strengths = zip(*(settings.ratings or _standard_arguments()), strict=True)
    every_exact, every_sdm = settings.answers(premises, progress)  # for every conclusion, asked or not
    arguments = np.arange(len(premises))
    asked = [CONCLUSIONS.index(conclusion) for conclusion in conclusions]
    sdm = every_sdm[arguments, asked]
    columns: Block = {
        "kind": ["general" if conclusion == "all" else "specific" for conclusion in conclusions],
        "premises": [" + ".join(animals) for animals in premises],
        "conclusion": conclusions,
        "people": strengths,
        "bayes": every_exact[arguments, asked],
        "sdm": sdm,
    }
    table = tidy([columns])

    if settings.ratings:
        sentences = [_agreement(str(kind), rows) for kind, rows in table.groupby("kind", sort=False)]
        if settings.raters > 1:
            sentences.append(f"The ratings are averaged over {settings.raters:,} raters.")
    else:
        sentences = [f"No ratings are loaded, so this compares the two models on {len(table)} standard arguments."]
        errors = np.abs(table.sdm - table.bayes).dropna()
        if len(errors) > 0:
            sentences.append(f"The memory is {errors.mean():.2f} off exact Bayes on average.")
    empty_reads = np.count_nonzero(np.isnan(sdm))
    if empty_reads > 0:
        fate = "An empty read has no point in the chart" + (", and ranks last." if settings.ratings else ".")
        sentences.append(f"The memory's read is empty for {count_of(empty_reads, 'argument')}. {fate}")
    summary = " ".join(sentences)
    return Result(settings=settings, summary=summary, _table=table)


def _standard_arguments() -> list[Rating]:
    """Every pair about horses, and every triple about all the animals, unrated."""
    specific: list[Rating] = [(pair, "horse", np.nan) for pair in PAIRS]
    general: list[Rating] = [(triple, "all", np.nan) for triple in TRIPLES]
    return specific + general


def _agreement(kind: str, rows: pd.DataFrame) -> str:
    """Spearman's correlation is Pearson's on ranks."""
    strengths = rows[["people", "bayes", "sdm"]].round(12)  # so that rounding errors break no ties
    people, bayes, sdm = strengths.rank(na_option="top").to_numpy().T
    arguments = count_of(len(rows), f"{kind} argument")
    if len(rows) < 3 or people.min() == people.max():
        return f"{arguments}: too few different ratings to rank."
    models = {"exact Bayes": bayes, "the memory": sdm}
    ranking = {name: ranks for name, ranks in models.items() if ranks.min() < ranks.max()}
    if not ranking:
        return f"{arguments}: both models find them all equally strong, so there is no ranking to compare."
    found = " and ".join(f"{correlation(people, ranks):z.3f} with {name}" for name, ranks in ranking.items())
    alike = "".join(f"; {name} ranks them all alike" for name in models if name not in ranking)
    return f"{arguments}: people's ranking correlates (Spearman) {found}{alike}."
