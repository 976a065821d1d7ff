"""People's ratings of arguments, against exact Bayes and a memory."""

import numpy as np
import pandas as pd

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
from sdm_core.experiments._shared.results import BaseResult, tidy
from sdm_core.experiments._shared.scores import correlation


class Settings(InductionMemorySettings):
    ratings: tuple[Rating, ...] = ratings_field()

    def bytes_needed(self) -> int:
        return 40 * len(SETS) * len(self.ratings)


def run(settings: Settings, progress: Progress = quiet) -> BaseResult[Settings]:
    """Without ratings, the table has the models' answers to the standard arguments."""
    standard = [*((pair, "horse", np.nan) for pair in PAIRS), *((triple, "all", np.nan) for triple in TRIPLES)]
    premises, conclusions, strengths = zip(*(settings.ratings or standard), strict=True)
    asked = np.arange(len(premises)), [CONCLUSIONS.index(conclusion) for conclusion in conclusions]
    exact, sdm = (answers[asked] for answers in settings.answers(premises, progress))
    kinds = np.where(np.array(conclusions) == "all", "general", "specific")
    names = {"kind": kinds, "premises": [" + ".join(each) for each in premises], "conclusion": conclusions}
    table = tidy([names | {"people": strengths, "bayes": exact, "sdm": sdm}])
    if settings.ratings:
        summary = " ".join(_agreement(str(kind), rows) for kind, rows in table.groupby("kind", sort=False))
    else:
        summary = f"No ratings are loaded, so this compares the two models on {len(table)} standard arguments."
    if empty := np.isnan(sdm).sum():
        summary += f" The memory's read is empty for {count_of(empty, 'argument')}, which count as its weakest."
    return BaseResult(settings, summary, table)


def _agreement(kind: str, rows: pd.DataFrame) -> str:
    ranks = rows[["people", "bayes", "sdm"]].round(12).rank(na_option="top").to_numpy().T
    arguments = count_of(len(rows), f"{kind} argument")
    if len(rows) < 3 or not np.ptp(ranks[0]):
        return f"{arguments}: too few different ratings to rank."
    bayes, sdm = correlation(ranks[0], ranks[1:])
    return (
        f"{arguments}: people's ranking correlates (Spearman) {bayes:.3f} with exact Bayes and {sdm:.3f} with "
        "the memory."
    )
