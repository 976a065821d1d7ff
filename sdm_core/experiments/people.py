"""People's ratings of arguments, against exact Bayes and a memory."""

from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core._wording import count_of
from sdm_core.bits import Array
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
from sdm_core.experiments._shared.measures import CORRELATION, PROBABILITY, Headline, Measure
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
_MODELS = {"bayes": "exact Bayes", "memory": "the memory"}  # as measures and as sentences name them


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

    Measures
    --------
    memory_correlation_<kind>, bayes_correlation_<kind>
        Spearman's correlation of each model with people. Only for a kind of argument that has ratings, and NaN if
        they are too few, or if people or the model rank them all alike.
    mean_error
        How far the memory's probabilities are from exact Bayes, on average over the reads that are not empty.
    empty_reads
        For how many arguments the read is empty.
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
    table = pd.DataFrame(records := tidy([columns]))
    found = _headline(table)

    if settings.ratings:
        sentences = [_agreement(str(kind), rows, found) for kind, rows in table.groupby("kind", sort=False)]
        if settings.raters > 1:
            sentences.append(f"The ratings are averaged over {settings.raters:,} raters.")
    else:
        sentences = _on_own_ratings(table.iloc[_rows_of_questions()], found)
        error = found["mean_error"]
        if not np.isnan(error.value):
            sentences.append(
                f"Over {len(table)} standard arguments, the memory is {error:.2f} off exact Bayes on average."
            )
    if found["empty_reads"].value > 0:
        fate = f"An empty read has no {'point in the chart' if settings.ratings else 'bar'}, and ranks last."
        sentences.append(f"The memory's read is empty for {found['empty_reads']}. {fate}")
    return Result(settings=settings, summary=" ".join(sentences), records=records, headline=found)


def _headline(table: pd.DataFrame) -> Headline:
    found = {}
    for kind, rows in table[table.people.notna()].groupby("kind", sort=False):
        for model, title, column in ("memory", "Memory", rows.sdm), ("bayes", "Bayes", rows.bayes):
            agreement = _spearman(rows.people, column)
            found[f"{model}_correlation_{kind}"] = Measure(f"{title} with people, {kind}", agreement, CORRELATION, 3)
    return found | {
        "mean_error": Measure("Memory's mean error", (table.sdm - table.bayes).abs().mean(), PROBABILITY, 3),
        "empty_reads": Measure("Empty reads", table.sdm.isna().sum(), "arguments"),
    }


def _ranks(strengths: "pd.Series[float]") -> Array:
    """An empty read ranks lowest. Rounding errors break no ties."""
    return strengths.round(12).rank(na_option="top").to_numpy()


def _has_an_order(ranks: Array) -> bool:
    return len(ranks) >= _FEWEST_TO_RANK and bool(ranks.min() < ranks.max())


def _spearman(first: "pd.Series[float]", second: "pd.Series[float]") -> float:
    """Pearson's correlation on ranks, or NaN if either has no order."""
    ranks = _ranks(first), _ranks(second)
    return float(correlation(*ranks)) if all(map(_has_an_order, ranks)) else np.nan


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


def _on_own_ratings(questions: pd.DataFrame, found: Headline) -> list[str]:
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
            sentences.append(f"{about}: {_comparison(str(kind), rated, found, 'your')}")
            is_ranked = True
    if is_ranked:
        sentences.append("The same order gives 1, and the reverse −1. With so few, agreement may be luck.")
    return sentences


def _agreement(kind: str, rows: pd.DataFrame, found: Headline) -> str:
    """How far the loaded ratings of one kind of argument agree with the models."""
    arguments = count_of(len(rows), f"{kind} argument")
    return f"{arguments}: " + _comparison(kind, rows, found, "people's")


def _comparison(kind: str, rows: pd.DataFrame, found: Headline, whose: str) -> str:
    if not _has_an_order(_ranks(rows.people)):
        return "too few different ratings to rank."
    models = {name: found[f"{model}_correlation_{kind}"] for model, name in _MODELS.items()}
    ranking = {name: agreement for name, agreement in models.items() if not np.isnan(agreement.value)}
    if not ranking:
        return "both models find them all equally strong, so there is no ranking to compare."
    each = " and ".join(f"{agreement} with {name}" for name, agreement in ranking.items())
    alike = "".join(f"; {name} ranks them all alike" for name in models if name not in ranking)
    return f"{whose} ranking correlates (Spearman) {each}{alike}."
