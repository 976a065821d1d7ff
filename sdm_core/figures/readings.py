"""Kanerva's diagram under other names, beside the same read as a network of units."""

from typing import NamedTuple

import numpy as np

from sdm_core.bits import Array
from sdm_core.experiments.readings import BITS, Result
from sdm_core.figures import style
from sdm_core.figures.diagram import KEY, Names, Scene, halves
from sdm_core.figures.drawing import INK, Drawing, Panel, signed

_WIDTH, _HEIGHT = 232, 410
_LEFT, _MIDDLE, _RIGHT = 26, 112, 198  # the three layers
_TOP, _STEP = 84.5, 23  # so that a hidden unit is level with its row of the diagram
_UNIT = 8  # a unit's radius


class _Layers(NamedTuple):
    """What a reading calls the three layers, in two short lines each, and the signal that teaches."""

    inputs: str
    hidden: str
    outputs: str
    teacher: str


_LAYERS = {
    "memory": _Layers("Cue bits", "Hard locations", "Output bits", "a write's data"),
    "network": _Layers("Input units", "Hidden units", "Output units", "target outputs"),
    "cerebellum": _Layers("Mossy fibres", "Granule cells", "Purkinje cells", "climbing fibres"),
}


def relabelled(result: Result) -> Drawing:
    """Draw one read as Kanerva's diagram and as three layers of units, both in the words of the chosen reading.

    Parameters
    ----------
    result : readings.Result

    Returns
    -------
    Drawing

    Examples
    --------
    >>> from sdm_core.experiments.readings import Settings, run
    >>> "Mossy fibres" in relabelled(run(Settings(reading="cerebellum"))).html()
    True
    """
    reading, scene = result.settings.reading, Scene.of(result.trace)._replace(clickable=("address",))
    if reading != "memory":
        firing = f"{scene.activated} firing (input ≥ {signed(result.settings.threshold)})"
        scene = scene._replace(names=_names(reading, firing), shown_distances=BITS - 2 * scene.distances)
    legend = f"{KEY} A filled unit is on. Lines are drawn for the units that fire. Click the top row to change it."
    return Drawing("One machine, three readings", [*halves(scene), _network(scene, _LAYERS[reading])], legend)


def _names(reading: str, firing: str) -> Names:
    if reading == "network":
        return Names("Input units", "Fixed weights (0 is −1)", "Input", firing, "Learnt output weights", "Output")
    return Names("Mossy fibres", "Granule cells' wiring", "Input", firing, "Synapses on Purkinje cells", "Firing")


def _network(scene: Scene, layers: _Layers) -> Panel:
    """The hard addresses are the weights into the middle layer, and the counters the weights out of it."""
    panel = Panel(_WIDTH, _HEIGHT)
    hidden_y = _TOP + _STEP * np.arange(len(scene.rows))
    outer_y = _TOP + _STEP * (1 + np.arange(BITS))
    for row in np.flatnonzero(scene.active):
        _connections(panel, _LEFT, outer_y, hidden_y[row], 2 * scene.addresses[row].astype(int) - 1)
        _connections(panel, _RIGHT, outer_y, hidden_y[row], scene.counters[row])
    output = np.zeros(BITS, bool) if scene.empty else scene.sums >= 0
    _layer(panel, _LEFT, outer_y, scene.address, INK, layers.inputs)
    _layer(panel, _MIDDLE, hidden_y, scene.active, style.ACTIVE, layers.hidden)
    _layer(panel, _RIGHT, outer_y, output, INK, layers.outputs)
    bottom = hidden_y[-1] + 26
    panel.text((_LEFT + _MIDDLE) / 2, bottom, "↑ fixed", 14)
    panel.text((_MIDDLE + _RIGHT) / 2, bottom, "↑ learnt, from", 14)
    panel.text((_MIDDLE + _RIGHT) / 2, bottom + 17, layers.teacher, 14, font_weight=600)
    return panel


def _connections(panel: Panel, x: float, ends: Array, hidden_y: float, weights: Array) -> None:
    """From one hidden unit to each unit of an outer layer. A negative weight is dashed as well as orange."""
    for y, weight in zip(ends.tolist(), weights.tolist(), strict=True):
        if weight:
            colour, dashes = (style.POSITIVE, "none") if weight > 0 else (style.NEGATIVE, "3 2")
            panel.line(
                x, y, _MIDDLE, float(hidden_y), colour, stroke_width=abs(weight), stroke_dasharray=dashes, opacity=0.7
            )


def _layer(panel: Panel, x: float, heights: Array, is_on: Array, colour: str, name: str) -> None:
    for line, word in enumerate(name.split()):
        panel.text(x, 44 + 17 * line, word, 15)
    for y, on in zip(heights.tolist(), is_on.tolist(), strict=True):
        panel.add("circle", cx=x, cy=y, r=_UNIT, fill=colour if on else "Canvas", stroke=style.GREY, stroke_width=1.5)
