"""Patterns drawn as small pictures."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.bits import Array
from sdm_core.figures import style
from sdm_core.figures.drawing import INK, Panel, shorten

MARKS = "Wrong bits: a dot is ink that should not be there, and a cross is ink that is missing."


def tile(
    title: str, bits: Array | None, shape: tuple[int, int], size: int, truth: Array | None = None, note: str = ""
) -> Panel:
    """A picture under its title. With ``truth``, wrong bits are marked and counted. None is an empty read."""
    step = (size - 2) / max(shape)
    width, height = shape[1] * step, max(shape[0] * step, 22 if bits is None else 0)
    if truth is not None and bits is not None:
        note = note or (f"{count_of(np.count_nonzero(bits != truth), 'bit')} off" if (bits != truth).any() else "exact")
    panel, left = Panel(size, round(height) + (40 if note else 22)), (size - width) / 2
    panel.text(size / 2, 9, shorten(title, size // 7), 13)
    panel.text(size / 2, height + 31, note, 13)
    panel.frame(left, 20, width, height)
    if bits is None:
        panel.text(size / 2, 20 + height / 2, "empty read", 12)
        return panel
    scale, truth = f"translate({left:.2f} 20) scale({step:.3f})", bits if truth is None else truth
    panel.add("path", d=_path(bits & truth, shape, "h1v1h-1z"), transform=scale, shape_rendering="crispEdges")
    if (bits != truth).any():
        pen = {"transform": scale, "stroke": style.WRONG, "stroke_linecap": "round"}
        panel.add("path", d=_path(bits > truth, shape, "m.5 .5h0"), stroke_width=0.85, **pen)
        panel.add("path", d=_path(bits < truth, shape, "m.2 .2l.6 .6m0-.6l-.6 .6"), stroke_width=0.2, **pen)
    return panel


def shade(panel: Panel, box: tuple[float, float, float], shares: Array, shape: tuple[int, int]) -> None:
    """Probabilities as shades of ink, within a square given as (x, y, side)."""
    levels, scale = np.rint(shares * 10), f"translate({box[0]} {box[1]}) scale({box[2] / max(shape):.3f})"
    for level in np.unique(levels):
        outline = _path(levels == level, shape, "h1v1h-1z")
        panel.add(
            "path",
            d=outline,
            transform=scale,
            fill=INK,
            fill_opacity=0.06 + 0.094 * float(level),
            shape_rendering="crispEdges",
        )


def _path(bits: Array, shape: tuple[int, int], stroke: str) -> str:
    return "".join(f"M{index % shape[1]} {index // shape[1]}{stroke}" for index in np.flatnonzero(bits).tolist())
