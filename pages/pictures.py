"""Pictures: clean-up, prototypes, sequences and damage."""

from sdm_core import ui
from sdm_core.experiments.pictures import Settings
from sdm_core.figures import pictures as figures
from sdm_core.ui import importer


def pictures(view: ui.View) -> None:
    """Each picture is a word, one bit a pixel, stored at its own address. The cue is a spoilt copy, and each read's
    output is the next read's cue."""
    settings = view.settings
    view.controls("noise", "builtin", "placement", *(["picture"] if len(settings.labels) > figures.SHELF else []))
    view.presets(
        {
            "Uniform locations": {"placement": "uniform"},
            "Erase the top": {"erase": "top", "noise": 0.05},
            "Heavy noise": {"noise": 0.42},
        }
    )
    view.more("picture")
    importer.patterns(view, "Store", Settings.with_imported, settings.shape)
    view.on("picture", lambda now, index: now.changed(picture=int(index)))
    result = view.run()
    view.show(figures.filmstrip(result))
    view.say()
    canvas, shelf = view.stage.columns([1, 3], gap="medium")
    view.bit_grid("canvas", "Draw your own", settings.drawing(), settings.shape[1], canvas)
    view.buttons(
        "canvas.buttons",
        view.button("Store it", Settings.with_drawing_stored, primary=True),
        view.button("Wipe", lambda now: now.changed(canvas="")),
        view.button(
            "Use it as the cue", lambda now: now.changed(from_canvas=not now.from_canvas), pressed=settings.from_canvas
        ),
        where=canvas,
    )
    view.show(figures.shelf(result), where=shelf)
    removal = [
        view.button("Remove the chosen one", Settings.with_picture_removed),
        view.button("Remove all mine", Settings.without_own),
    ]
    view.buttons("own", importer.opener(view, "Import pictures…"), *(removal if settings.own else []), where=shelf)
    view.maths(r"""
Uniform locations suit words that are themselves uniform. Pictures are mostly blank, so they all lie in one small
corner of the space, activate the same rows, and vote each other down.

**Near placement** puts the locations where the data is: each is a stored picture with every bit flipped with
probability 0.1. No one radius then suits every cue, so the nearest rows are activated instead, along with any that tie
with the last. There are never more of them than half of one picture's share of the locations.
""")


def prototype(view: ui.View) -> None:
    """Only noisy copies are stored. Their errors differ, so in the rows that they share the errors cancel and the
    common part adds up."""
    view.controls("copies", "noise", "placement")
    view.presets({"One copy": {"copies": 1}, "Near locations": {"placement": "near"}})
    view.more()
    result = view.run()
    view.show(figures.copies(result))
    view.show(figures.emergence(result))
    view.say()


def sequence(view: ui.View) -> None:
    """Each picture is written at the address of the one before it, so every read gives the cue for the next."""
    view.controls("noise", "picture", "builtin")
    view.presets({"Uniform locations": {"placement": "uniform"}, "Heavy noise": {"noise": 0.45}})
    view.more()
    view.show(figures.chain(view.run()))
    view.say()


def damage(view: ui.View) -> None:
    """Every picture is spread over many rows, and no row holds any picture alone. Here rows are deleted after the
    writing."""
    view.controls("deleted", "noise", "builtin")
    view.presets({"Delete 99%": {"deleted": 0.99}})
    view.more("picture")
    result = view.run()
    view.show(figures.survivors(result))
    view.show(figures.recall_by_damage(result))
    view.say()


ui.page(pictures, prototype, sequence, damage)
