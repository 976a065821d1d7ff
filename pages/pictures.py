"""Pictures: clean-up, prototypes, sequences, damage and classification."""

from functools import partial
from typing import Any

from sdm_core import ui
from sdm_core.datasets import handwriting
from sdm_core.experiments import classify, damage, pictures, prototype, sequence
from sdm_core.explorer import catalogue
from sdm_core.figures import classify as classify_figures
from sdm_core.figures import pictures as figures
from sdm_core.figures.voters import voters
from sdm_core.ui import importer


def pick_a_picture(screen: ui.Screen[Any, Any]) -> None:
    screen.pick("Start from", screen.settings.labels, lambda now, index: now.changed(picture=index))


def draw_canvas(screen: ui.Screen[pictures.Settings, pictures.Result]) -> None:
    settings = screen.settings
    canvas, beside = screen.extras.columns([5, 2], vertical_alignment="bottom")
    screen.bit_grid("canvas", "Draw your own", pictures.Settings.drawing, settings.shape[1], canvas)
    screen.buttons(
        "canvas.buttons",
        screen.button("Store it", pictures.Settings.with_drawing_stored, replaces=["canvas"], primary=True, once=True),
        screen.button("Wipe", lambda now: now.changed(canvas=""), replaces=["canvas"]),
        where=beside,
    )
    removal = [
        screen.button(
            "Remove the chosen one",
            pictures.Settings.with_picture_removed,
            replaces=["own"],
            enabled=settings.has_own_chosen,
            once=True,
        ),
        screen.button("Remove all mine", pictures.Settings.without_own),
    ]
    screen.buttons(
        "own",
        screen.button(
            "Use it as the cue", lambda now: now.changed(from_canvas=not now.from_canvas), pressed=settings.from_canvas
        ),
        importer.opener(screen, "Import pictures…"),
        *(removal if settings.own else []),
        where=screen.extras,
    )


def choose_a_read(screen: ui.Screen[pictures.Settings, pictures.Result], result: pictures.Result) -> None:
    buttons = [
        screen.button(f"In read {read}", partial(pictures.Settings.changed, read=read), pressed=read == result.read)
        for read in range(1, result.reads + 1)
    ]
    screen.buttons("reads", *buttons, caption="Who voted:", where=screen.stage)


@ui.draws(catalogue.PICTURES)
def draw_pictures(screen: ui.Screen[pictures.Settings, pictures.Result]) -> None:
    settings = screen.settings
    screen.controls("noise", "builtin", "placement")
    if len(settings.labels) > figures.SHELF:
        screen.controls("picture")
        pick_a_picture(screen)
    screen.presets(pictures.PRESETS)
    draw_canvas(screen)
    screen.more("picture", idle=["gap_is_white"] if settings.erase == "nothing" else [])
    importer.patterns(
        screen, "Store", pictures.Settings.with_imported, settings.shape, uses_weights=False, adds_to=settings.own
    )
    screen.on("picture", lambda now, index: now.changed(picture=int(index)))
    screen.on("location", lambda now, place: now.changed(opened=int(place)))
    result = screen.run()
    screen.show(figures.filmstrip(result))
    screen.say()
    if result.reads > 1:
        choose_a_read(screen, result)
    screen.show(voters(result))
    screen.show(figures.shelf(result))
    screen.maths(r"""
Uniform locations suit words that are themselves uniform. Pictures are mostly blank, so they all lie in one small
corner of the space, activate the same rows, and vote each other down.

**Near placement** puts the locations where the data is: each is a stored picture with every bit flipped with
probability 0.1. No one radius then suits every cue, so the nearest rows are activated instead, along with any that tie
with the last. Their number, ties apart, is held to half of one picture's share of the locations, or 1 if that is less.
""")


@ui.draws(catalogue.PROTOTYPE)
def draw_prototype(screen: ui.Screen[prototype.Settings, prototype.Result]) -> None:
    screen.controls("copies", "noise")
    pick_a_picture(screen)
    screen.presets(prototype.PRESETS)
    screen.more()
    screen.show(figures.emergence(screen.run()))
    screen.say()


@ui.draws(catalogue.SEQUENCE)
def draw_sequence(screen: ui.Screen[sequence.Settings, sequence.Result]) -> None:
    screen.controls("noise", "crossing", "folds")
    pick_a_picture(screen)
    screen.presets(sequence.PRESETS)
    screen.more()
    screen.show(figures.chain(screen.run()))
    screen.say()
    screen.maths(r"""
A **k-fold memory** (Kanerva 1988) is $k$ memories. At the address of each picture, fold $j$ stores the picture $j$
steps ahead. A read adds the sums $s_j$ of all the folds, each cued by the picture $j$ steps back:

$$x_t = \operatorname{sign} \sum_{j=1}^{k} s_j(x_{t-j})$$

A fold that is cued by a shared picture votes for both successors. Where those differ the votes cancel, and a tie reads
as ink. So sequences that share $n$ pictures in a row need $n + 1$ folds, and as many times the counters.
""")


@ui.draws(catalogue.DAMAGE)
def draw_damage(screen: ui.Screen[damage.Settings, damage.Result]) -> None:
    screen.controls("deleted", "noise", "builtin")
    screen.presets(damage.PRESETS)
    screen.more("picture")
    result = screen.run()
    screen.show(figures.survivors(result))
    screen.say()
    screen.show(figures.recall_by_damage(result))


@ui.draws(catalogue.CLASSIFY)
def draw_classify(screen: ui.Screen[classify.Settings, classify.Result]) -> None:
    settings = screen.settings
    label = "Draw a pattern" if settings.labelled else "Draw a digit"
    screen.bit_grid("sketch", label, classify.Settings.drawing, settings.grid[1], screen.side, pen=True)
    screen.buttons(
        "sketch.buttons",
        screen.button("Wipe", lambda now: now.changed(sketch=""), replaces=["sketch"]),
        screen.button("Next example", classify.Settings.with_next_example, replaces=["sketch"]),
    )
    screen.controls("locations")
    screen.presets(settings.presets())
    back = screen.button("Back to the digits", lambda now: now.changed(labelled=None))
    opener = importer.opener(screen, "Import labelled patterns…")
    screen.buttons("labelled", opener, *([back] if settings.labelled else []), where=screen.extras)
    screen.more()
    importer.patterns(screen, "Learn", lambda now, new: now.changed(labelled=new), (16, 16), uses_weights=False)
    result = screen.run()
    screen.show(classify_figures.vote(result))
    screen.say(("note", result.summary), *(("note", caution) for caution in result.cautions))
    screen.show(classify_figures.accuracy(result), classify_figures.confusions(result))
    if not settings.labelled:
        screen.say(("note", classify.MORAL))
        screen.stage.caption(handwriting.CREDIT)
    screen.maths(r"""
**Encode.** A picture is measured along 256 directions. Each of its address's 1,024 bits says whether one reading
exceeds one mark, as on a thermometer, so similar pictures get similar addresses.

**Write.** A training example votes +1 for its class and −1 for the others, in the nearest row or rows.

**Read.** The activated rows are added up, and the class with the largest sum wins. The bars count the votes in favour.

**A drawn digit** is first made to look like the scanned ones: set nearly upright, centred, scaled to fill 32 × 32
pixels, and thickened. The ink in each block of 4 × 4 is then counted.
""")


ui.page(draw_pictures, draw_prototype, draw_sequence, draw_damage, draw_classify)
