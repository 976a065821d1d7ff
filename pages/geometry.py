"""Geometry: distances in a space of many bits, and the rows that two cues share."""

from sdm_core import ui
from sdm_core.experiments import geometry, overlap
from sdm_core.explorer import catalogue
from sdm_core.figures import geometry as figures


@ui.draws(catalogue.GEOMETRY)
def draw_geometry(screen: ui.Screen[geometry.Settings, geometry.Result]) -> None:
    screen.controls("radius", "address_bits", "locations")
    screen.presets(geometry.PRESETS)
    screen.more()
    screen.show(figures.distances(screen.run()))
    screen.say()
    screen.maths(r"""
Each of the $N$ bits differs with probability ½, so the distance is binomial, with mean $N/2$ and standard deviation
$\sqrt{N}/2$. As a share of $N$ the spread shrinks like $1/\sqrt{N}$. A location is activated with probability
$p = P(\text{Binomial}(N, ½) \le r)$, so $pM$ rows are expected.

When you change $N$, the radius follows, and stays as many standard deviations from $N/2$.
""")


@ui.draws(catalogue.OVERLAP)
def draw_overlap(screen: ui.Screen[overlap.Settings, overlap.Result]) -> None:
    screen.controls("distance", "radius", "address_bits")
    screen.presets(overlap.PRESETS)
    screen.more()
    result = screen.run()
    screen.show(figures.two_cues(result))
    screen.say()
    screen.show(figures.shared_rows(result, log=False), figures.shared_rows(result, log=True))
    screen.maths(r"""
Two cues $d$ apart are expected to share
$$I(d) = M \sum_k \text{Binomial}(k; d, ½)\; P\big(\text{Binomial}(N-d, ½) \le r - \max(k, d-k)\big)$$
rows. The circles and the sentence count them in one memory, and the measured points are means over all runs.

The picture **to scale** puts the cues at $(0, 0)$ and $(d, 0)$. A location that is $a$ bits from the first and $b$ from
the second lies at $x = (a^2 - b^2 + d^2) / 2d$, $y = \pm\sqrt{a^2 - x^2}$. With long words the circles are almost
empty, and their rows crowd at the rim.

The **softmax fit** is a least-squares line through $\ln I$ against the cosine $1 - 2d/N$, for $d < r$. Its slope
$\beta$ is the inverse temperature with which softmax attention approximates a read (Bricken & Pehlevan 2021).
""")


ui.page(draw_geometry, draw_overlap)
