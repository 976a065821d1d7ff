"""A few arguments to rate by clicking, each beside the strengths that the models give it."""

import numpy as np
import pandas as pd

from sdm_core._wording import listing
from sdm_core.experiments import people
from sdm_core.experiments.people import QUESTIONS, TOP_RATING
from sdm_core.figures import style
from sdm_core.figures.drawing import INK, Drawing, Panel, button

# The layout, in pixels.
_WIDTH = 440
_TOP = 58
_ROW_HEIGHT = 76
_BUTTON_STEP = 36
_BUTTON_SIZE = 32
_BARS_LEFT = 268
_BAR_WIDTH = 116  # at probability 1
_MODELS = {"Exact Bayes": "bayes", "SDM": "sdm"}  # and the column of each


def form(result: people.Result) -> Drawing:
    """Draw each argument with a scale of buttons, and with its probability by exact Bayes and by the memory.

    A button sends the event "rate", with a number that `chosen` takes apart.

    Parameters
    ----------
    result : people.Result
        From `sdm_core.experiments.people.run`, with no ratings loaded.

    Returns
    -------
    Drawing

    Examples
    --------
    >>> drawing = form(people.run(people.Settings().with_rating(0, 3)))
    >>> drawing.html().count('aria-pressed="true"')
    1
    """
    questions = result.questions().reset_index(drop=True)
    panels = [_group(rows) for _kind, rows in questions.groupby("kind", sort=False)]
    legend = (
        "Ten mammals may have some unfamiliar property. Click how likely each conclusion seems to you, and click again "
        "to take it back. Bars are the models' probabilities."
    )
    return Drawing("Arguments to rate", panels, legend)


def chosen(value: int) -> tuple[int, int]:
    """Turn what a button of `form` sent into the index of a question and its rating.

    Parameters
    ----------
    value : int

    Returns
    -------
    question, rating : int

    Examples
    --------
    >>> chosen(0), chosen(13)
    ((0, 1), (1, 7))
    """
    question, place = divmod(value, TOP_RATING)
    return question, place + 1


def _group(rows: pd.DataFrame) -> Panel:
    """The arguments that share a conclusion. The index of ``rows`` says which of `QUESTIONS` each is."""
    panel = Panel(_WIDTH, _TOP + len(rows) * _ROW_HEIGHT, grow=True)
    who = "horses" if rows.conclusion.iloc[0] == "horse" else "all ten mammals"
    panel.text(0, 12, f"Do {who} have it too?", 17, "start", font_weight=600)
    panel.text(0, 40, "1 = unlikely", 14, "start")
    panel.text((TOP_RATING - 1) * _BUTTON_STEP + _BUTTON_SIZE, 40, f"{TOP_RATING} = very likely", 14, "end")
    for x, method in zip((_BARS_LEFT, _BARS_LEFT + 108), _MODELS, strict=True):
        panel.rect(x, 35, 12, 10, style.METHODS[method].colour)
        panel.text(x + 16, 40, method, 14, "start")

    for place, question in enumerate(rows.index):
        top = _TOP + place * _ROW_HEIGHT
        row = rows.loc[question]
        premises, _conclusion = QUESTIONS[question]
        examples = listing(list(premises)).capitalize()
        panel.line(0, top - 4, _WIDTH - 12, top - 4, stroke_opacity=0.35)
        panel.text(0, top + 11, f"{examples} have it.", 16, "start")
        _draw_scale(panel, top + 26, question, f"{examples}, so {who}", row["people"])
        for line, (method, column) in enumerate(_MODELS.items()):
            _draw_bar(panel, top + 27 + 17 * line, row[column], method)
    return panel


def _draw_scale(panel: Panel, top: float, question: int, argument: str, given: float) -> None:
    """Draw a button for each rating. The one that was ``given`` is lit and framed."""
    for place in range(TOP_RATING):
        x, rating = place * _BUTTON_STEP, place + 1
        is_given = bool(rating == given)
        target = button("rate", question * TOP_RATING + place, f"{argument}: {rating}", pressed=is_given)
        panel.text(x + _BUTTON_SIZE / 2, top + _BUTTON_SIZE / 2, rating, 16, font_weight=700 if is_given else 400)
        fill, opacity, edge = (style.ACTIVE, 0.35, INK) if is_given else (INK, 0.08, "none")
        panel.rect(x, top, _BUTTON_SIZE, _BUTTON_SIZE, fill, opacity, rx=6, stroke=edge, stroke_width=2, **target)


def _draw_bar(panel: Panel, top: float, probability: float, method: str) -> None:
    """Draw one model's probability as a bar and a number. NaN is an empty read."""
    panel.rect(_BARS_LEFT, top, _BAR_WIDTH, 13, opacity=0.06)
    panel.rect(_BARS_LEFT, top, _BAR_WIDTH * float(np.nan_to_num(probability)), 13, style.METHODS[method].colour)
    text = "empty" if np.isnan(probability) else f"{probability:.2f}"
    panel.text(_BARS_LEFT + _BAR_WIDTH + 6, top + 6.5, text, 14, "start")
