"""Letters: the memory as an importance sampler."""

from typing import Any, TypeVar

from sdm_core import ui
from sdm_core.bits import flip_bit
from sdm_core.experiments import letter_cue, letter_errors, letter_scatter, letters
from sdm_core.experiments._shared.letter_task import LetterSettings
from sdm_core.explorer import catalogue
from sdm_core.explorer.catalogue import R
from sdm_core.figures import letters as figures
from sdm_core.ui import importer

INFERENCE = r"""
Bayes' rule gives the **posterior** of each letter $x^*$ after the cue $x$:
$p(x^* \mid x) \propto p(x^*)\, p(x \mid x^*)$.
The **prior** $p(x^*)$ is how common the letter is. The **likelihood** is equal for all letters within the read radius
of the cue, and 0 for the rest. A reconstruction is the posterior mean of each segment.

**Importance sampling** draws $K$ **exemplars** from the prior, and averages them, weighted by their likelihood. A
memory does much the same: the exemplars are its writes, and a read reaches only those near the cue (Abbott, Hamrick &
Griffiths 2013). One more data bit, always 1, adds up the total weight to divide by.

A score is the correlation with exact Bayes over the segments. The cue alone and the prior alone infer nothing, and
can still score well, so they stay in view. If exact Bayes gives all segments one probability, there is no correlation,
and the score is 1 less twice the mean error.
"""

TEXT_BOXES = {"edited": "edits", "text": "text"}  # the priors that are typed, and the field of each

S = TypeVar("S", bound=LetterSettings)


def presets_for_letters(screen: ui.Screen[S, R], presets: dict[str, dict[str, Any]]) -> None:
    """What is too few or too large depends on the patterns, so these are offered only for the letters."""
    if screen.settings.own is None:
        screen.presets(presets)


def prior_controls(screen: ui.Screen[S, R]) -> None:
    """The choice of prior, and its text box if it has one."""
    screen.controls("prior")
    if box := TEXT_BOXES.get(screen.settings.prior):
        screen.controls(box)


def patterns_and_more(screen: ui.Screen[S, R]) -> None:
    """The visitor's own patterns, and the folded settings."""
    settings = screen.settings
    back = [screen.button("Back to the letters", lambda now: now.with_own(None))] if settings.own else []
    screen.buttons("own", importer.opener(screen, "Use your own patterns…"), *back, where=screen.extras)
    screen.more(*(box for prior, box in TEXT_BOXES.items() if prior != settings.prior))
    importer.patterns(screen, "Use", lambda now, own: now.with_own(own), (8, 8))


def pixel(settings: letter_cue.Settings, row: int, column: int) -> int:
    """The bit at a place in one of the visitor's own patterns."""
    return row * settings.own.columns + column if settings.own else column


@ui.draws(catalogue.LETTER_CUE)
def draw_letter_cue(screen: ui.Screen[letter_cue.Settings, letter_cue.Result]) -> None:
    noun = screen.settings.noun
    screen.pick(f"Use a {noun} as the cue", screen.settings.labels, letter_cue.Settings.with_pattern_as_cue)
    prior_controls(screen)
    screen.controls("locations")
    presets_for_letters(screen, letter_cue.PRESETS)
    patterns_and_more(screen)
    screen.on("segment", lambda now, bit: now.changed(cue=flip_bit(now.cue, int(bit))))
    screen.on("pixel", lambda now, cell: now.changed(cue=flip_bit(now.cue, pixel(now, *cell))))
    result = screen.run()
    screen.show(figures.reconstructions(result))
    screen.show(figures.bayes_rule(result))
    screen.say()
    screen.maths(INFERENCE)


@ui.draws(catalogue.LETTER_SCATTER)
def draw_letter_scatter(screen: ui.Screen[letter_scatter.Settings, letter_scatter.Result]) -> None:
    tab = screen.tab

    def open_cue(_: letter_scatter.Settings, cue: str) -> None:
        tab.session.show(catalogue.LETTER_CUE.name)
        tab.session.change(tab.session.get(catalogue.LETTER_CUE.name).changed(cue=cue))

    screen.controls("locations", "write_radius")
    prior_controls(screen)
    presets_for_letters(screen, letter_scatter.PRESETS)
    patterns_and_more(screen)
    screen.on("point", open_cue)
    result = screen.run()
    if len(table := result.records):
        worst = str(table.cue[abs(table.sdm - table.bayes).argmax()])
        screen.show(figures.scatter(result), figures.scores(result))
        screen.buttons(
            "worst",
            screen.button("Open the cue of the worst point", lambda now: open_cue(now, worst)),
            where=screen.stage,
        )
    else:
        screen.show(figures.scores(result))
    screen.say()
    screen.maths(INFERENCE)


@ui.draws(catalogue.LETTERS)
def draw_letters(screen: ui.Screen[letters.Settings, letters.Result]) -> None:
    screen.controls("runs", "placement")
    prior_controls(screen)
    screen.presets(letters.PRESETS)
    patterns_and_more(screen)
    result = screen.run()
    screen.show(figures.figure_3(result))
    screen.show(figures.empty_reads(result))
    inferred = (
        " Two choices are inferred from the fit, as the paper does not state them: "
        "addresses are drawn with replacement (until they fill the space), and an empty read scores 0."
    )
    is_compared = result.table().published.notna().any()
    screen.say(("note", result.summary + (inferred if is_compared else "")))
    screen.maths(INFERENCE)


@ui.draws(catalogue.LETTER_ERRORS)
def draw_letter_errors(screen: ui.Screen[letter_errors.Settings, letter_errors.Result]) -> None:
    screen.controls("write_radius", "exemplars", "locations")
    presets_for_letters(screen, letter_errors.PRESETS)
    patterns_and_more(screen)
    result = screen.run()
    screen.show(figures.scores(result), figures.likelihoods(result))
    screen.say()
    screen.maths(
        INFERENCE + "\nThe **effective likelihood** is how many rows a read shares with a write that is $d$ bits away."
    )


ui.page(draw_letter_cue, draw_letter_scatter, draw_letters, draw_letter_errors)
