"""People's ratings of arguments, against exact Bayes and a memory."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of
from sdm_core.datasets.mammals import SETS
from sdm_core.errors import InputError
from sdm_core.experiments._shared.induction_task import (
    CONCLUSIONS,
    PAIRS,
    TRIPLES,
    InductionMemorySettings,
    Rating,
    ratings_field,
)
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.scores import correlation

# The standard arguments that a visitor is asked to rate. Those about horses differ in how like a horse the examples
# are, and those about all the animals in how varied the examples are.
QUESTIONS = (
    (("chimp", "gorilla"), "horse"),
    (("cow", "rhino"), "horse"),
    (("dolphin", "seal"), "horse"),
    (("elephant", "squirrel"), "horse"),
    (("horse", "mouse", "seal"), "all"),
    (("horse", "cow", "rhino"), "all"),
    (("elephant", "chimp", "dolphin"), "all"),
    (("chimp", "gorilla", "squirrel"), "all"),
)
TOP_RATING = 7
UNRATED = 0

_FEWEST_TO_RANK = 3


class Settings(InductionMemorySettings):
    """People's ratings. The prior's fields and the memory's are inherited from `InductionMemorySettings`.

    Parameters
    ----------
    ratings : tuple of (premises, conclusion, strength)
        The premises are animals, and the conclusion is an animal or "all". Only the order of the strengths matters.
    raters : int
        How many people's ratings were averaged to give the strengths.
    own_ratings : tuple of int
        The visitor's rating of each of `QUESTIONS`, from 1 to 7, or 0 for none. Used only while ``ratings`` is empty.
    """

    ratings: tuple[Rating, ...] = ratings_field()
    raters: int = Field(default=1, ge=1, description="How many people's ratings were averaged.")
    own_ratings: tuple[Annotated[int, Field(ge=UNRATED, le=TOP_RATING)], ...] = Field(
        default=(UNRATED,) * len(QUESTIONS),
        min_length=len(QUESTIONS),
        max_length=len(QUESTIONS),
        description="The visitor's own ratings of a few arguments.",
    )

    def with_rating(self, question: int, rating: int) -> Self:
        """A copy in which one of `QUESTIONS` has this rating; or none, if it had this one already.

        Parameters
        ----------
        question : int
            An index into `QUESTIONS`.
        rating : int
            From 1 (weak) to 7 (strong).

        Examples
        --------
        >>> Settings().with_rating(1, 6).own_ratings
        (0, 6, 0, 0, 0, 0, 0, 0)
        """
        if not 0 <= question < len(QUESTIONS):
            raise InputError(f"question: should be from 0 to {len(QUESTIONS) - 1}, not {question}.")
        ratings = list(self.own_ratings)
        ratings[question] = UNRATED if ratings[question] == rating else rating
        return self.changed(own_ratings=tuple(ratings))

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Other ratings do not inherit the number of raters."""
        return {"raters": 1} if changes.get("ratings", self.ratings) != self.ratings else {}

    def material(self) -> dict[str, Material]:
        """The ratings that were loaded, and those that were clicked."""
        clicked = [(question, rating) for question, rating in enumerate(self.own_ratings) if rating != UNRATED]
        return {
            "ratings": Material.several("rated argument", self.ratings),
            "own_ratings": Material.several("rating", clicked),
        }

    def bytes_needed(self) -> int:
        """Room for the exemplars, and for the likelihood of every set under every argument."""
        arguments = self.ratings or _standard_arguments(self.own_ratings)
        return super().bytes_needed() + 40 * len(SETS) * len(arguments)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The strength of each argument, according to people and to the two models.

    The table has a row for each argument: its ``kind`` ("specific", or "general" if it concludes "all"), ``premises``
    and ``conclusion``, and its strength by ``people``, ``bayes`` and ``sdm``. Without ratings it has the 156 standard
    arguments, and ``people`` is NaN but for ``own_ratings``. ``sdm`` is NaN after an empty read.
    """

    def questions(self) -> pd.DataFrame:
        """The table's rows for `QUESTIONS`, in their order. There are none if ratings were loaded.

        Examples
        --------
        >>> run(Settings()).questions().premises.iloc[0]
        'chimp + gorilla'
        """
        return self.table().iloc[[] if self.settings.ratings else _rows_of_questions()]


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Rank arguments by exact Bayes and by a memory, and correlate each ranking with people's.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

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
    rated = settings.ratings or _standard_arguments(settings.own_ratings)
    premises, conclusions, strengths = zip(*rated, strict=True)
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
        sentences = _on_own_ratings(table.iloc[_rows_of_questions()])
        errors = np.abs(table.sdm - table.bayes).dropna()
        if len(errors) > 0:
            sentences.append(
                f"Over {len(table)} standard arguments, the memory is {errors.mean():.2f} off exact Bayes on average."
            )
    empty_reads = np.count_nonzero(np.isnan(sdm))
    if empty_reads > 0:
        fate = f"An empty read has no {'point in the chart' if settings.ratings else 'bar'}, and ranks last."
        sentences.append(f"The memory's read is empty for {count_of(empty_reads, 'argument')}. {fate}")
    summary = " ".join(sentences)
    return Result(settings=settings, summary=summary, _table=table)


def _standard_arguments(own_ratings: tuple[int, ...]) -> list[Rating]:
    """Every pair about horses, and every triple about all the animals. Those that are unrated have NaN."""
    strengths = np.full(len(PAIRS) + len(TRIPLES), np.nan)
    strengths[_rows_of_questions()] = [np.nan if rating == UNRATED else rating for rating in own_ratings]
    specific: list[Rating] = [(pair, "horse", strengths[row]) for row, pair in enumerate(PAIRS)]
    general: list[Rating] = [(triple, "all", strengths[row]) for row, triple in enumerate(TRIPLES, len(PAIRS))]
    return specific + general


def _rows_of_questions() -> list[int]:
    """Where each of `QUESTIONS` is among the standard arguments."""
    standard: list[set[str]] = [set(premises) for premises in (*PAIRS, *TRIPLES)]
    return [standard.index(set(premises)) for premises, _conclusion in QUESTIONS]


def _on_own_ratings(questions: pd.DataFrame) -> list[str]:
    """For each kind of argument, how far the visitor agrees with the models, or what they have yet to do."""
    if questions.people.isna().all():
        return [f"Rate {_FEWEST_TO_RANK} or more arguments of a group, to see whether you rank them as the models do."]
    sentences = []
    is_ranked = False
    for kind, rows in questions.groupby("kind", sort=False):
        about = "About horses" if kind == "specific" else "About all ten"
        rated = rows[rows.people.notna()]
        if len(rated) < _FEWEST_TO_RANK:
            sentences.append(f"{about}: rate {_FEWEST_TO_RANK - len(rated)} more to compare.")
        else:
            sentences.append(f"{about}: {_comparison(rated, 'your')}")
            is_ranked = True
    if is_ranked:
        sentences.append("The same order gives 1, and the reverse −1. With so few, agreement may be luck.")
    return sentences


def _agreement(kind: str, rows: pd.DataFrame) -> str:
    """How far the loaded ratings of one kind of argument agree with the models."""
    arguments = count_of(len(rows), f"{kind} argument")
    return f"{arguments}: " + _comparison(rows, "people's")


def _comparison(rows: pd.DataFrame, whose: str) -> str:
    """Spearman's correlation is Pearson's on ranks."""
    strengths = rows[["people", "bayes", "sdm"]].round(12)  # so that rounding errors break no ties
    people, bayes, sdm = strengths.rank(na_option="top").to_numpy().T
    if len(rows) < _FEWEST_TO_RANK or people.min() == people.max():
        return "too few different ratings to rank."
    models = {"exact Bayes": bayes, "the memory": sdm}
    ranking = {name: ranks for name, ranks in models.items() if ranks.min() < ranks.max()}
    if not ranking:
        return "both models find them all equally strong, so there is no ranking to compare."
    found = " and ".join(f"{correlation(people, ranks):z.3f} with {name}" for name, ranks in ranking.items())
    alike = "".join(f"; {name} ranks them all alike" for name in models if name not in ranking)
    return f"{whose} ranking correlates (Spearman) {found}{alike}."
