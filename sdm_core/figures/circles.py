"""The circles of activation around two addresses: as the textbooks sketch them, and as they really lie.

The sketch takes ``rows``: how many locations are in the first circle alone, in both, in the second alone, and in
neither.
"""

from typing import TypeAlias

import numpy as np

from sdm_core._engine.streams import Stream
from sdm_core.bits import Array
from sdm_core.figures import style
from sdm_core.figures.drawing import INK, Attributes, Panel

Rows: TypeAlias = tuple[int, int, int, int]

FIRST, BOTH, SECOND, NEITHER = range(4)
_COLOURS = (style.BLUE, style.ACTIVE, style.PINK, style.GREY)
_PENS: tuple[Attributes, ...] = (
    {"stroke": style.BLUE, "stroke_width": 2},
    {"stroke": style.PINK, "stroke_width": 2, "stroke_dasharray": "7 4"},
)
_TOP, _BOTTOM = 28, 28  # room for the title, and for the counts
_MOST_IN_A_CIRCLE = 300  # dots of a sketch
_SPOTS = 6000  # the random places from which a sketch takes its dots
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))  # its multiples spread evenly round a circle


def plane(first: Array, second: Array, apart: int) -> tuple[Array, Array]:
    """Place locations on a plane, so that each is at its true distance from two addresses at (0, 0) and (apart, 0).

    Two distances fix a point but for its mirror image, so locations go above and below in turn.

    Parameters
    ----------
    first, second : ndarray, shape (locations,)
        The distances from the two addresses.
    apart : int
        The distance between the addresses. At 0 every direction is as true as any other.

    Returns
    -------
    x, y : ndarray, shape (locations,)

    Examples
    --------
    >>> plane(np.array([5]), np.array([5]), apart=6)
    (array([3.]), array([4.]))
    """
    a, b = first.astype(float), second.astype(float)
    index = np.arange(len(a))
    if apart == 0:
        return a * np.cos(index * _GOLDEN_ANGLE), a * np.sin(index * _GOLDEN_ANGLE)
    x = (a**2 - b**2 + apart**2) / (2 * apart)
    return x, np.where(index % 2, -1, 1) * np.sqrt(np.maximum(a**2 - x**2, 0))


def exact(panel: Panel, distances: Array, apart: int, radius: int, names: tuple[str, str]) -> None:
    """Draw both circles to scale, over a close-up. Locations that fall on one spot share a larger dot.

    Parameters
    ----------
    panel : Panel
        Where to draw. The picture fills it.
    distances : ndarray, shape (2, locations)
        From each address to the locations that are drawn.
    apart, radius : int
        In bits.
    names : tuple of two str
        Of the addresses.

    Examples
    --------
    >>> panel = Panel(400, 300)
    >>> exact(panel, np.array([[5], [5]]), 6, 5, ("word", "cue"))
    >>> "magnified" in panel.svg()
    True
    """
    first, second = distances
    x, y = plane(first, second, apart)
    places = np.column_stack([x - apart / 2, -y])  # in bits from the midpoint, with y downward as on a panel
    regions = _regions(first <= radius, second <= radius)
    strip = 0.29 * panel.height
    height = panel.height - strip - _TOP - _BOTTOM
    half_width = max(apart / 2 + radius, np.abs(places[:, 0]).max(), 1)
    scale = min((panel.width / 2 - 6) / half_width, height / 2 / max(radius, int(first.max()), 1))
    middle = np.array([panel.width / 2, _TOP + height / 2])
    _heaps(panel, middle + places * scale, regions, smallest=2)
    centres = middle[0] - apart * scale / 2, middle[0] + apart * scale / 2
    _circles(panel, centres, middle[1], radius * scale, names)

    # The close-up looks at the lower crowd of activated locations, or of the nearest if there are few.
    nearness = distances.min(axis=0)
    crowd = np.abs(places[nearness <= max(radius, np.quantile(nearness, 0.02))])
    size = np.array([panel.width - 8, strip - 2])
    zoom = max(2 * scale, size[0] / max(2.2 * np.quantile(crowd[:, 0], 0.98), 0.8 * radius, 1))
    corner = np.array([0, np.median(crowd[:, 1])]) - size / zoom / 2  # of the window, in bits
    origin = np.array([4, panel.height - strip])  # of the close-up, in pixels

    def is_seen(points: Array) -> Array:
        return np.asarray(((points >= corner) & (points <= corner + size / zoom)).all(axis=1))

    turn = np.linspace(0, np.pi, 300)
    for centre, pen in zip((-apart / 2, apart / 2), _PENS, strict=True):
        rim = np.column_stack([centre + radius * np.cos(turn), radius * np.sin(turn)])
        panel.path(_line(origin + (rim - corner) * zoom, is_seen(rim)), fill="none", **pen)
    seen = is_seen(places)
    _heaps(panel, origin + (places[seen] - corner) * zoom, regions[seen], smallest=4)
    for (left, top), (width, depth) in (middle + corner * scale, size * scale / zoom), (origin, size):
        panel.frame(left, top, width, depth, INK)
    panel.text(panel.width / 2, origin[1] - 12, f"The box, magnified {zoom / scale:.0f} times", 16)


def sketch(panel: Panel, rows: Rows, names: tuple[str, ...], filled: bool = True) -> Array:
    """Draw the textbook's picture: the places of the dots are made up, but each region gets its true share of them.

    Parameters
    ----------
    panel : Panel
        Where to draw. The picture fills it.
    rows : tuple of four int
    names : tuple of str
        One for each circle to draw: none, one or two.
    filled : bool
        Whether the dots in the circles are coloured and counted.

    Returns
    -------
    ndarray, shape (dots, 2)
        Where the dots outside the circles are.

    Examples
    --------
    >>> panel = Panel(400, 300)
    >>> sketch(panel, (3, 2, 3, 10), ("word", "cue")).shape
    (10, 2)
    """
    height = panel.height - _TOP - _BOTTOM
    radius = min(0.23 * panel.width, 0.42 * height)
    in_a_circle = rows[BOTH] + max(rows[FIRST], rows[SECOND])
    gap = radius * _gap(rows[BOTH] / max(1, in_a_circle)) if len(names) == 2 else 0
    centres = (panel.width - gap) / 2, (panel.width + gap) / 2

    spots = (Stream(0, "sketch").uniform(_SPOTS, 2) * (panel.width - 8, height) + (4, _TOP)).round().astype(int)
    first, second = (np.hypot(spots[:, 0] - centre, spots[:, 1] - panel.height / 2) for centre in centres)
    regions = _regions(first <= radius, (second <= radius) & (len(names) == 2))
    wanted = np.ceil(np.array(rows) * min(1, _MOST_IN_A_CIRCLE / max(1, in_a_circle))).astype(int)
    density = np.clip(in_a_circle, 20, _MOST_IN_A_CIRCLE) / np.count_nonzero(first <= radius)
    wanted[NEITHER] = min(wanted[NEITHER], density * np.count_nonzero(regions == NEITHER))

    dots = [spots[regions == region][:count] for region, count in enumerate(wanted)]
    for region in NEITHER, FIRST, SECOND, BOTH:
        shown_as = region if filled else NEITHER
        _dots(panel, dots[region], shown_as, 4 if filled and region == NEITHER else 6)
    _circles(panel, centres, panel.height / 2, radius, names)
    if filled:
        _counts(panel, rows, names)
    return np.asarray(dots[NEITHER])


def _regions(in_first: Array, in_second: Array) -> Array:
    return np.select([in_first & in_second, in_first, in_second], [BOTH, FIRST, SECOND], NEITHER)


def _gap(share: float) -> float:
    """How far apart two circles of radius 1 are, if they have this share of their area in common."""
    if share == 0:
        return 2.1
    gaps = np.linspace(1.9, 0, 50)  # any nearer to 2, and the overlap would have no room for a dot
    shares = (2 * np.arccos(gaps / 2) - gaps * np.sqrt(1 - gaps**2 / 4)) / np.pi
    return float(np.interp(share, shares, gaps))


def _line(points: Array, is_seen: Array) -> str:
    """An SVG path through the points that are seen, with the pen lifted over the others."""
    is_joined = np.append(False, is_seen[:-1])[is_seen]
    pairs = zip(points[is_seen].tolist(), is_joined, strict=True)
    return "".join(f"{'L' if joined else 'M'}{x:.1f} {y:.1f}" for (x, y), joined in pairs)


def _heaps(panel: Panel, spots: Array, regions: Array, smallest: int) -> None:
    """One dot for all the locations on a pixel, which grows with their number."""
    for region in NEITHER, FIRST, SECOND, BOTH:
        pixels = spots[regions == region].round().astype(int)
        keys = pixels @ (2**32, 1)  # one number for each is far quicker to sort than the pairs
        _, first_places, counts = np.unique(keys, return_index=True, return_counts=True)
        distinct = pixels[first_places]
        sizes = np.minimum(np.rint(np.sqrt(counts)), 4) + smallest - (2 if region == NEITHER else 0)
        for size in np.unique(sizes):
            _dots(panel, distinct[sizes == size], region, float(size))


def _dots(panel: Panel, spots: Array, region: int, size: float) -> None:
    """One path of lines without length, which their round ends make dots."""
    panel.path(
        ("M%d %dh0" * len(spots)) % tuple(spots.ravel().tolist()),
        stroke=_COLOURS[region],
        stroke_width=size,
        stroke_linecap="round",
        stroke_opacity=0.6 if region == NEITHER else 1,
    )


def _circles(panel: Panel, centres: tuple[float, float], middle: float, radius: float, names: tuple[str, ...]) -> None:
    """The first circle is named above its centre, and the second below."""
    for x, pen in zip(centres[: len(names)], _PENS, strict=False):
        panel.add("circle", cx=x, cy=middle, r=radius, fill=pen["stroke"], fill_opacity=0.08, **pen)
    for name, x, colour, offset in zip(names, centres, (style.SKY, style.PINK), (-18, 18), strict=False):
        panel.add("circle", cx=x, cy=middle, r=5, fill=INK)
        width = 8.5 * len(name) + 10
        panel.rect(x - width / 2, middle + offset - 10, width, 20, colour, rx=5)
        panel.text(x, middle + offset, name, 16, fill="black", font_weight=600)


def _counts(panel: Panel, rows: Rows, names: tuple[str, ...]) -> None:
    y = panel.height - 11
    if len(names) == 1:
        panel.text(panel.width / 2, y, f"{rows[FIRST]:,} in the circle", 17)
    elif names:
        panel.text(4, y, f"{rows[FIRST]:,} {names[0]} only", 16, "start")
        panel.text(panel.width / 2, y, f"{rows[BOTH]:,} shared", 17, fill=style.ACTIVE, font_weight=700)
        panel.text(panel.width - 4, y, f"{rows[SECOND]:,} {names[1]} only", 16, "end")


def titled(title: str, width: float, height: float) -> Panel:
    """Start a panel that has a title at its top.

    Parameters
    ----------
    title : str
    width, height : float

    Returns
    -------
    Panel

    Examples
    --------
    >>> ">To scale<" in titled("To scale", 400, 300).svg()
    True
    """
    panel = Panel(width, height)
    panel.text(width / 2, 12, title, 18, font_weight=600)
    return panel


def side_by_side(
    distances: Array, apart: int, radius: int, rows: Rows, names: tuple[str, str], height: float
) -> list[Panel]:
    """Draw the sketch, and then the exact picture.

    Parameters
    ----------
    distances, apart, radius, rows, names
        As for `exact` and `sketch`.
    height : float
        Of both panels.

    Returns
    -------
    list of Panel

    Examples
    --------
    >>> len(side_by_side(np.array([[5], [5]]), 6, 5, (0, 1, 0, 0), ("word", "cue"), 300))
    2
    """
    sketched, true = titled("The textbook sketch", 440, height), titled("The same memory, to scale", 440, height)
    sketch(sketched, rows, names)
    exact(true, distances, apart, radius, names)
    return [sketched, true]
