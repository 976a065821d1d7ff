"""Drawings: small SVG panels that flow side by side, and wrap on a narrow screen.

Ink is ``currentColor`` and shades are opacities, so one drawing suits both themes. All text is escaped here.
Lengths are in pixels, with x from a panel's left edge and y down from its top.
"""

import base64
import html
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import starmap
from typing import Any, TypeAlias

import numpy as np
from PIL import Image, ImageColor

from sdm_core.bits import Array
from sdm_core.figures import style
from sdm_core.figures.film import Film

Attributes: TypeAlias = dict[str, Any]  # of an SVG element, with underscores for hyphens

INK = "currentColor"
_BASELINE = 0.35  # how far a text's baseline lies below its middle, as a share of the font size
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_TO_ESCAPE = re.compile(f"[&<>\"'{_NOT_IN_XML.pattern[1:]}")
_REM = 15  # pixels at 1280×720. Sizes are given in rem, so that drawings grow with the text on a larger screen.
_SMALL_CELLS = 1024
_LEVELS = 31  # a heatmap's shades on each side of zero


def _escape(text: str) -> str:
    """Text as XML can hold it. That has no way to write a control character, so one shows as the replacement sign."""
    if not _TO_ESCAPE.search(text):  # most have nothing, and one search is quicker than six replacements
        return text
    return html.escape(_NOT_IN_XML.sub("\ufffd", text))


@lru_cache(maxsize=8192, typed=True)  # from one drawing to the next, nearly all stay the same
def _attribute(name: str, value: object) -> str:
    if isinstance(value, float):
        value = round(value, 2) + 0.0  # never −0, which the cache takes for 0
    return f'{name.replace("_", "-")}="{_escape(str(value))}"'


def _attributes(attributes: Attributes) -> str:
    """Attributes as they stand in a tag."""
    return " ".join(starmap(_attribute, attributes.items()))


def _png(levels: bytes, shape: tuple[int, int], palette: bytes) -> str:
    """A grid of a byte a cell, as the address of a PNG."""
    image, file = Image.frombytes("P", shape[::-1], levels), io.BytesIO()
    image.putpalette(palette, "RGBA")
    image.save(file, "PNG", compress_level=1)
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()


_small_png = lru_cache(maxsize=1024)(_png)  # a gallery shows much the same addresses while a slider moves


def _diverging_palette() -> bytes:
    """Red, green, blue and opacity for each level, from solid orange through clear to solid blue."""
    palette = bytearray()
    for level in range(-_LEVELS, _LEVELS + 1):
        palette.extend(ImageColor.getrgb(style.POSITIVE if level > 0 else style.NEGATIVE))
        palette.append(round(255 * abs(level) / _LEVELS))
    return bytes(palette)


_HEATMAP_PALETTE = _diverging_palette()
_BITMAP_PALETTE = bytes([0, 0, 0, 0]) + bytes([*ImageColor.getrgb(style.GREY), 255])  # 0 is clear, and 1 is grey


class Panel:
    """One SVG picture under construction. Each shape is drawn over those added before it.

    Parameters
    ----------
    width, height : float
        In pixels.
    grow : bool
        Whether the panel takes up spare width.

    Examples
    --------
    >>> panel = Panel(100, 40)
    >>> panel.text(50, 20, "d < r")
    >>> panel.svg()
    '<svg ... viewBox="0 0 100 40" ...>d &lt; r</text></svg>'
    """

    def __init__(self, width: float, height: float, grow: bool = False) -> None:
        self.width = width
        self.height = height
        self.grow = grow
        self._parts: list[str] = []

    def add(self, tag: str, content: str = "", **attributes: object) -> None:
        """Add any SVG element.

        Parameters
        ----------
        tag : str
            The element's name.
        content : str
            The text within it.
        **attributes
            Underscores in their names become hyphens, and floats are rounded to two decimals.

        Examples
        --------
        >>> panel = Panel(10, 10)
        >>> panel.add("circle", r=10 / 3, stroke_width=2)
        >>> panel.svg()
        '...<circle r="3.33" stroke-width="2"></circle>...'
        """
        self._parts.append(f"<{tag} {_attributes(attributes)}>{_escape(content)}</{tag}>")

    def path(self, steps: str, **attributes: object) -> None:
        """Add a path.

        Parameters
        ----------
        steps : str
            In SVG's own language of letters and numbers.
        **attributes
            As for `add`.

        Examples
        --------
        >>> panel = Panel(10, 10)
        >>> panel.path("M0 0h10", stroke="red")
        >>> panel.svg()
        '...<path d="M0 0h10" stroke="red"></path>...'
        """
        self._parts.append(f'<path d="{steps}" {_attributes(attributes)}></path>')

    def rect(
        self, x: float, y: float, width: float, height: float, fill: str = INK, opacity: float = 1, **more: Any
    ) -> None:
        """Add a filled rectangle.

        Parameters
        ----------
        x, y, width, height : float
            Its top left corner and its size.
        fill : str
            Its colour.
        opacity : float
            From 0 to 1.
        **more
            Other attributes, as for `add`.

        Examples
        --------
        >>> panel = Panel(10, 10)
        >>> panel.rect(0, 0, 8, 4, "red", 0.5)
        >>> panel.svg()
        '...<rect x="0" y="0" width="8" height="4" fill="red" fill-opacity="0.5">...'
        """
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill, fill_opacity=opacity, **more)

    def frame(
        self, x: float, y: float, width: float, height: float, colour: str = style.GREY, thickness: float = 1
    ) -> None:
        """Add the outline of a rectangle.

        Parameters
        ----------
        x, y, width, height : float
            Its top left corner and its size.
        colour : str
        thickness : float

        Examples
        --------
        >>> panel = Panel(10, 10)
        >>> panel.frame(0, 0, 8, 4, "red")
        >>> panel.svg()
        '...<rect ... fill="none" stroke="red" stroke-width="1">...'
        """
        self.add("rect", x=x, y=y, width=width, height=height, fill="none", stroke=colour, stroke_width=thickness)

    def line(self, x1: float, y1: float, x2: float, y2: float, colour: str = style.GREY, **more: Any) -> None:
        """Add a straight line.

        Parameters
        ----------
        x1, y1, x2, y2 : float
            Its two ends.
        colour : str
        **more
            Other attributes, as for `add`.

        Examples
        --------
        >>> panel = Panel(10, 10)
        >>> panel.line(0, 5, 10, 5, "red")
        >>> panel.svg()
        '...<line x1="0" y1="5" x2="10" y2="5" stroke="red">...'
        """
        self.add("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **more)

    def text(self, x: float, y: float, text: object, size: float = 14, anchor: str = "middle", **more: Any) -> None:
        """Add one line of text.

        Parameters
        ----------
        x, y : float
            Where it goes. ``y`` is halfway up the letters.
        text : object
            Shown as `str` shows it.
        size : float
            Of the font.
        anchor : {"start", "middle", "end"}
            The part of the text that lies at ``x``.
        **more
            Other attributes, as for `add`.

        Examples
        --------
        >>> panel = Panel(100, 20)
        >>> panel.text(100, 10, 42, anchor="end")
        >>> panel.svg()
        '... text-anchor="end">42</text>...'
        """
        self.add("text", str(text), x=x, y=y + _BASELINE * size, font_size=size, text_anchor=anchor, **more)

    def texts(self, x: float, y: float, step: float, texts: list[str], size: float) -> None:
        """Add a row of texts, each in the middle of its cell.

        Parameters
        ----------
        x, y : float
            The row's left edge, and the height of its middle.
        step : float
            The width of a cell.
        texts : list of str
        size : float
            Of the font.

        Examples
        --------
        >>> panel = Panel(40, 20)
        >>> panel.texts(0, 10, 20, ["0", "1"], 14)
        >>> panel.svg()
        '...<tspan x="10.0">0</tspan><tspan x="30.0">1</tspan>...'
        """
        cells = ""
        for index, text in enumerate(texts):
            middle = x + (index + 0.5) * step
            cells += f'<tspan x="{middle:.1f}">{_escape(text)}</tspan>'
        baseline = y + _BASELINE * size
        self._parts.append(f'<text y="{baseline:.1f}" font-size="{size:.1f}" text-anchor="middle">{cells}</text>')

    def heatmap(self, x: float, y: float, width: float, height: float, values: Array, opacity: float = 1) -> None:
        """Add a grid of shades: blue above zero, orange below, and clear only at zero itself.

        Parameters
        ----------
        x, y, width, height : float
            The grid's top left corner and its size.
        values : ndarray, shape (rows, columns)
            From -1 to 1. Any beyond get the strongest shade.
        opacity : float
            Of the whole grid.

        Examples
        --------
        >>> panel = Panel(30, 10)
        >>> panel.heatmap(0, 0, 30, 10, np.array([[-1, 0, 0.5]]))
        >>> panel.svg()
        '...<image x="0" y="0" width="30" height="10" href="data:image/png;...'
        """
        strengths = np.minimum(np.abs(values), 1)
        levels = np.sign(values) * np.ceil(strengths * _LEVELS)
        self._image(x, y, width, height, (levels + _LEVELS).astype(np.uint8), _HEATMAP_PALETTE, opacity)

    def bitmap(self, x: float, y: float, width: float, height: float, bits: Array, opacity: float = 1) -> None:
        """Add a grid of bits, with ones in grey and zeros clear.

        Parameters
        ----------
        x, y, width, height : float
            The grid's top left corner and its size.
        bits : ndarray, shape (rows, columns)
        opacity : float
            Of the whole grid.

        Examples
        --------
        >>> panel = Panel(30, 30)
        >>> panel.bitmap(0, 0, 30, 30, np.eye(3))
        >>> panel.svg().count("<image")
        1
        """
        self._image(x, y, width, height, bits.astype(np.uint8), _BITMAP_PALETTE, opacity)

    def _image(
        self, x: float, y: float, width: float, height: float, levels: Array, palette: bytes, opacity: float
    ) -> None:
        """Add a grid as a PNG with one pixel a cell, which is far smaller than one rectangle a cell."""
        source = (_small_png if levels.size <= _SMALL_CELLS else _png)(levels.tobytes(), levels.shape, palette)
        box = _attributes({"x": x, "y": y, "width": width, "height": height})
        self._parts.append(  # the source is long, and has nothing to escape
            f'<image {box} href="{source}" preserveAspectRatio="none" style="image-rendering:pixelated" '
            f"{_attributes({'opacity': opacity})}></image>"
        )

    def cells(self, name: str, label: str, box: tuple[float, float, float, float], rows: int, columns: int) -> None:
        """Add an invisible grid that sends (row, column) when a cell is clicked, or chosen by keyboard.

        Parameters
        ----------
        name : str
            The name of the event that the page receives.
        label : str
            What a screen reader says.
        box : tuple of float
            The grid's x, y, width and height.
        rows, columns : int

        Examples
        --------
        >>> panel = Panel(80, 10)
        >>> panel.cells("address", "Enter flips a bit", (0, 0, 80, 10), rows=1, columns=8)
        >>> panel.svg()
        '... data-cells="address" data-rows="1" data-columns="8" ...'
        """
        self.rect(
            *box,
            opacity=0,
            tabindex=0,
            role="application",
            data_cells=name,
            data_rows=rows,
            data_columns=columns,
            aria_label=label,
        )

    @contextmanager
    def during(self, first: int, last: int | None = None) -> Iterator[None]:
        """Show what is added within the block only in some frames of the drawing's `Film`.

        Parameters
        ----------
        first, last : int
            The frames, counted from 0. Leave ``last`` out for whatever is there to the end, and so is seen at rest.

        Examples
        --------
        >>> panel = Panel(10, 10)
        >>> with panel.during(0, 1):
        ...     panel.text(5, 5, "early")
        >>> 'data-from="0" data-to="1" display="none"' in panel.svg()
        True
        """
        ending = "" if last is None else f' data-to="{last}" display="none"'
        self._parts.append(f'<g data-from="{first}"{ending}>')
        yield
        self._parts.append("</g>")

    @contextmanager
    def on_pointing(self, x: float, y: float, width: float, height: float) -> Iterator[None]:
        """Show what is added within the block only while a pointer or a finger is on a box.

        Parameters
        ----------
        x, y, width, height : float
            The box. It takes the clicks of whatever was drawn there before.

        Examples
        --------
        >>> panel = Panel(10, 10)
        >>> with panel.on_pointing(0, 0, 10, 10):
        ...     panel.text(5, 5, "found")
        >>> "sdm-pointed" in panel.svg()
        True
        """
        self._parts.append('<g class="sdm-pointable">')
        self.rect(x, y, width, height, opacity=0)
        self._parts.append('<g class="sdm-pointed" display="none">')
        yield
        self._parts.append("</g></g>")

    def svg(self) -> str:
        """Return the panel as one ``<svg>`` element.

        Returns
        -------
        str

        Examples
        --------
        >>> Panel(100, 40).svg()
        '<svg ... style="width:6.67rem"></svg>'
        """
        if self.grow:
            size = f"flex:1 1 {self.width / _REM:.2f}rem;max-height:{self.height * 1.04 / _REM:.2f}rem"
        else:
            size = f"width:{self.width / _REM:.2f}rem"
        opening = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {self.width} {self.height}" '
            f'preserveAspectRatio="xMinYMin" fill="{INK}" style="{size}">'
        )
        return f"{opening}{''.join(self._parts)}</svg>"


def button(name: str, value: int, label: str, pressed: bool | None = None) -> Attributes:
    """Return the attributes that make a shape send a value when it is clicked, or chosen by keyboard.

    Parameters
    ----------
    name : str
        The name of the event that the page receives.
    value : int
        What the event carries.
    label : str
        What a screen reader says.
    pressed : bool, optional
        Whether the button is on, if it is one that stays on or off.

    Returns
    -------
    dict
        To pass as keywords to `Panel.add` or `Panel.rect`.

    Examples
    --------
    >>> panel = Panel(10, 10)
    >>> panel.rect(0, 0, 10, 10, **button("animal", 1, "cow"))
    >>> panel.svg()
    '... data-send="animal" data-value="1" aria-label="cow" ...'
    """
    attributes = {"data_send": name, "data_value": value, "aria_label": label, "tabindex": 0, "role": "button"}
    if pressed is not None:
        attributes["aria_pressed"] = "true" if pressed else "false"
    return attributes


@dataclass(frozen=True)
class Drawing:
    """A figure made of panels, with a legend under them.

    Parameters
    ----------
    title : str
        Names the exported file, and describes the drawing to screen readers. It is not drawn.
    panels : list of Panel
    legend : str

    Examples
    --------
    >>> Drawing("A pair", [Panel(10, 10), Panel(10, 10)]).html().count("<svg")
    2
    """

    title: str
    panels: list[Panel]
    legend: str = ""
    film: Film | None = None  # if its panels have frames

    def html(self) -> str:
        """Return the drawing as one ``<figure>`` element.

        Returns
        -------
        str

        Examples
        --------
        >>> Drawing("Blank", [], "Nothing yet.").html()
        '<figure ... aria-label="Blank">...<figcaption>Nothing yet.</figcaption></figure>'
        """
        panels = f'<div class="sdm-panels">{"".join(panel.svg() for panel in self.panels)}</div>'
        legend = f"<figcaption>{_escape(self.legend)}</figcaption>" if self.legend else ""
        return f'<figure class="sdm-figure" role="group" aria-label="{_escape(self.title)}">{panels}{legend}</figure>'

    def __repr__(self) -> str:
        return f"<Drawing: {self.title}>"

    def _repr_html_(self) -> str:
        from sdm_core import _notebook

        return _notebook.drawing_html(self)


def shorten(text: str, most: int) -> str:
    """Cut a text that is too long, and end it with an ellipsis.

    Parameters
    ----------
    text : str
    most : int
        The most characters to return, counting the ellipsis.

    Returns
    -------
    str

    Examples
    --------
    >>> shorten("cow", 5), shorten("elephant", 5)
    ('cow', 'elep…')
    """
    return text if len(text) <= most else text[: most - 1] + "…"


def signed(value: float, digits: int = 3) -> str:
    """Write a number briefly, with a true minus sign.

    Parameters
    ----------
    value : float
    digits : int
        How many significant digits to keep. Those before the point are always kept.

    Returns
    -------
    str

    Examples
    --------
    >>> signed(-3.14159), signed(12345.6), signed(-0.0)
    ('−3.14', '12346', '0')
    """
    if value == 0:
        return "0"
    needs_no_decimals = abs(value) >= 10**digits or value == round(value)
    text = f"{value:.0f}" if needs_no_decimals else f"{value:.{digits}g}"
    return text.replace("-", "−")
