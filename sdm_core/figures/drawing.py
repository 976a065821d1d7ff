"""Drawings: small SVG panels that flow side by side, and wrap on a narrow screen.

Ink is ``currentColor`` and shades are opacities, so one drawing suits both themes. All text is escaped here.
"""

import base64
import io
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from sdm_core.bits import Array
from sdm_core.figures import style

INK = "currentColor"
_LEVELS = 31
_PALETTE = b"".join(
    bytes([*ImageColor.getrgb(style.POSITIVE if level > 0 else style.NEGATIVE), round(255 * abs(level) / _LEVELS)])
    for level in range(-_LEVELS, _LEVELS + 1)
)


class Panel:
    def __init__(self, width: float, height: float, grow: bool = False) -> None:
        """With ``grow``, the panel takes up spare width."""
        self.width, self.height, self.grow = width, height, grow
        self._parts: list[str] = []

    def add(self, tag: str, content: str = "", **attributes: Any) -> None:
        pairs = (
            f'{name.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else escape(str(value))}"'
            for name, value in attributes.items()
        )
        self._parts.append(f"<{tag} {' '.join(pairs)}>{escape(content)}</{tag}>")

    def rect(
        self, x: float, y: float, width: float, height: float, fill: str = INK, opacity: float = 1, **more: Any
    ) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill, fill_opacity=opacity, **more)

    def frame(
        self, x: float, y: float, width: float, height: float, colour: str = style.GREY, thickness: float = 1
    ) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill="none", stroke=colour, stroke_width=thickness)

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str = style.GREY, **more: Any) -> None:
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **more)

    def text(self, x: float, y: float, text: object, size: float = 14, anchor: str = "middle", **more: Any) -> None:
        """``y`` is the middle of the line."""
        self.add("text", str(text), x=x, y=y + 0.35 * size, font_size=size, text_anchor=anchor, **more)

    def texts(self, x: float, y: float, step: float, texts: list[str], size: float) -> None:
        """A row of numbers, one to a cell."""
        cells = "".join(
            f'<tspan x="{x + (index + 0.5) * step:.1f}">{escape(text)}</tspan>' for index, text in enumerate(texts)
        )
        self._parts.append(
            f'<text y="{y + 0.35 * size:.1f}" font-size="{size:.1f}" text-anchor="middle">{cells}</text>'
        )

    def heatmap(self, x: float, y: float, width: float, height: float, values: Array, opacity: float = 1) -> None:
        """Values from -1 to 1, on the diverging scale. Zero is clear."""
        levels = np.sign(values) * np.ceil(np.minimum(np.abs(values), 1) * _LEVELS)
        self._image(x, y, width, height, (levels + _LEVELS).astype(np.uint8), _PALETTE, opacity)

    def bitmap(self, x: float, y: float, width: float, height: float, bits: Array, opacity: float = 1) -> None:
        """Ones in grey."""
        self._image(
            x, y, width, height, bits.astype(np.uint8), bytes([0] * 4 + [*ImageColor.getrgb(style.GREY), 255]), opacity
        )

    def _image(
        self, x: float, y: float, width: float, height: float, levels: Array, palette: bytes, opacity: float
    ) -> None:
        image, file = Image.fromarray(levels), io.BytesIO()
        image.putpalette(palette, "RGBA")
        image.save(file, "PNG", compress_level=1)
        link = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
        looks: dict[str, Any] = {
            "preserveAspectRatio": "none",
            "style": "image-rendering:pixelated",
            "opacity": opacity,
        }
        self.add("image", x=x, y=y, width=width, height=height, href=link, **looks)

    def cells(self, name: str, label: str, box: tuple[float, float, float, float], rows: int, columns: int) -> None:
        """A grid that sends (row, column) when a cell is clicked, or chosen with the arrow keys and Enter."""
        target: dict[str, Any] = {"data_cells": name, "data_rows": rows, "data_columns": columns, "aria_label": label}
        self.rect(*box, INK, 0, tabindex=0, role="application", **target)

    def svg(self) -> str:
        size = (
            f"flex:1 1 {self.width}px;max-height:{self.height * 1.04:.0f}px" if self.grow else f"width:{self.width}px"
        )
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'preserveAspectRatio="xMinYMin" fill="{INK}" style="{size}">'
        )
        return f"{opening}{''.join(self._parts)}</svg>"


def button(name: str, value: int, label: str, pressed: bool | None = None) -> dict[str, Any]:
    """The attributes that make a shape send ``value`` when it is clicked, or chosen by keyboard."""
    state = {} if pressed is None else {"aria_pressed": str(pressed).lower()}
    return {"data_send": name, "data_value": value, "aria_label": label, "tabindex": 0, "role": "button"} | state


@dataclass(frozen=True)
class Drawing:
    title: str
    panels: list[Panel]
    legend: str = ""

    def html(self) -> str:
        panels = f'<div class="sdm-panels">{"".join(panel.svg() for panel in self.panels)}</div>'
        legend = f"<figcaption>{escape(self.legend)}</figcaption>" if self.legend else ""
        return f'<figure class="sdm-figure" role="group" aria-label="{escape(self.title)}">{panels}{legend}</figure>'


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def signed(value: float, digits: int = 3) -> str:
    """A number as short as it can be, with a true minus sign."""
    text = f"{value:.0f}" if abs(value) >= 10**digits or value == round(value) else f"{value:.{digits}g}"
    return text.replace("-", "−") if value else "0"
