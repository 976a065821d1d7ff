"""Letters: the memory as an importance sampler."""

from typing import Any

from sdm_core import ui
from sdm_core.bits import flip_bit
from sdm_core.experiments._shared.letter_task import LetterSettings
from sdm_core.experiments.letters import NEAR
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
still score well, so they stay in view.
"""


def prior_and_more(screen: ui.Screen) -> None:
    """The controls that all four views share."""
    settings = screen.settings
    screen.controls("prior", *{"edited": ["edits"], "text": ["text"]}.get(settings.prior, []))
    back = [screen.button("Back to the letters", lambda now: now.with_own(None))] if settings.own else []
    screen.buttons("own", importer.opener(screen, "Use your own patterns…"), *back, where=screen.extras)
    screen.more("edits", "text")
    importer.patterns(screen, "Use", LetterSettings.with_own, (8, 8))


def letter_cue(screen: ui.Screen) -> None:
    """Prior (how common a letter is) × likelihood (could noise have made it this cue?) = posterior (how probable it is
    now). Importance sampling estimates that from random exemplars."""
    screen.controls("exemplars", "locations", "write_radius", "read_radius")
    presets: dict[str, dict[str, Any]] = {
        "Too few locations": {"locations": 256, "write_radius": 0},
        "Too few exemplars": {"exemplars": 10},
    }
    screen.presets(presets | ({} if screen.settings.own else {"No letter fits": {"cue": "1" * 14}}))
    prior_and_more(screen)
    screen.on("segment", lambda now, bit: now.changed(cue=flip_bit(now.cue, int(bit))))
    screen.on("pixel", lambda now, cell: now.changed(cue=flip_bit(now.cue, cell[0] * now.own.columns + cell[1])))
    result = screen.run()
    screen.show(figures.reconstructions(result))
    screen.show(figures.bayes_rule(result))
    screen.say()
    screen.maths(INFERENCE)


def letter_scatter(screen: ui.Screen) -> None:
    """Every letter is corrupted in every way, and each method restores it. Click a point to open its cue."""
    session = screen.session

    def open_cue(settings: LetterSettings, cue: str) -> None:
        session.replace(session.get("letter_cue").changed(**dict(settings), cue=cue))
        session.show("letter_cue")

    screen.controls("exemplars", "locations", "write_radius", "read_radius")
    screen.presets(
        {"The whole space": {"locations": 2**14, "write_radius": 0}, "A write radius too large": {"write_radius": 5}}
    )
    prior_and_more(screen)
    screen.on("point", open_cue)
    result = screen.run()
    if len(table := result.table()):
        worst = table.cue[(table.sdm - table.bayes).abs().idxmax()]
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


def letters(screen: ui.Screen) -> None:
    """Figure 3 of Abbott, Hamrick & Griffiths (2013), computed here, ± 1 standard error. Rings are the published
    values. An empty read reaches no written row."""
    screen.controls("runs", "placement")
    screen.presets(
        {"Beyond the paper: near locations": NEAR.model_dump(include={"placement", "locations", "write_radii"})}
    )
    prior_and_more(screen)
    result = screen.run()
    screen.show(figures.figure_3(result))
    screen.show(figures.empty_reads(result))
    inferred = (
        " Two choices are inferred from the fit, as the paper does not state them: "
        "addresses are drawn with replacement (until they fill the space), and an empty read scores 0."
    )
    screen.say(("note", result.summary + inferred))
    screen.maths(INFERENCE)


def letter_errors(screen: ui.Screen) -> None:
    """Three approximations separate a memory from exact Bayes, and the bars add them one by one. The write radius blurs
    the likelihood, however many locations there are."""
    screen.controls("write_radius", "exemplars", "locations")
    screen.presets(
        {
            "Few exemplars": {"exemplars": 30},
            "Few locations": {"locations": 1024, "write_radius": 0},
            "A wide write": {"write_radius": 4},
        }
    )
    prior_and_more(screen)
    result = screen.run()
    screen.show(figures.scores(result), figures.likelihoods(result))
    screen.say()
    screen.maths(
        INFERENCE + "\nThe **effective likelihood** is how many rows a read shares with a write that is $d$ bits away."
    )


ui.page(letter_cue, letter_scatter, letters, letter_errors)
