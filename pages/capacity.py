"""Capacity: the critical distance, load, and a designer."""

from sdm_core import ui
from sdm_core.experiments import capacity, designer, load
from sdm_core.explorer import catalogue
from sdm_core.figures import capacity as figures


@ui.draws(catalogue.CAPACITY)
def draw_capacity(screen: ui.Screen[capacity.Settings, capacity.Result]) -> None:
    screen.controls("words", "radius", "own_address")
    full_size = capacity.FULL_SIZE.model_dump(include={"address_bits", "locations", "radius", "words"})
    screen.presets({"A light load": {"words": 20}, "Overload": {"words": 1000}, "Kanerva's million": full_size})
    screen.more()
    result = screen.run()
    if screen.settings.own_address:
        screen.show(figures.new_against_old(result), figures.trajectories(result))
        screen.say()
    else:
        screen.show(figures.new_against_old(result))
        screen.say(("note", f"{result.summary} Unrelated data is no cue, so reads cannot be iterated."))
    screen.maths(r"""
A cue $d$ bits from a word's address shares $I(d)$ rows with it: that is the signal. The other $T - 1$ words add noise
of variance $V = (T-1) \sum_k w(k) \big(I(k) + I(k)^2\big)$, where $w$ is the binomial distribution of distances. For
unrelated data the new distance is $N\,\Phi\big(-I(d) / \sqrt{I(d) + V}\big)$.

Words stored at their own address also pull the output toward the cue, by $b = (T-1) \sum_k w(k) I(k) (1 - 2k/N)$. With
$s^2 = I(d) + V - b^2/(T-1)$, the new distance is $(N-d)\,\Phi\big(-(I(d)+b)/s\big) + d\,\Phi\big(-(I(d)-b)/s\big)$.

These are averages: single cues can fail inside the critical distance, or succeed outside it.
""")


@ui.draws(catalogue.LOAD)
def draw_load(screen: ui.Screen[load.Settings, load.Result]) -> None:
    screen.controls("radius", "noise", "locations")
    screen.presets({"Noisy cues": {"noise": 0.1}, "A radius too large": {"radius": 124}})
    screen.more()
    result = screen.run()
    screen.show(figures.error_by_load(result), figures.radius_by_load(result))
    screen.say()
    screen.maths(r"""
From exact cues, the best share of rows to activate is $p = (2MT)^{-1/3}$. A very large memory then holds about
$0.105\,M$ words with 99.9% of their bits right (Kanerva 1993). Noisy cues need a larger radius.
""")


@ui.draws(catalogue.DESIGNER)
def draw_designer(screen: ui.Screen[designer.Settings, designer.Result]) -> None:
    screen.controls("address_bits", "words", "noise")
    screen.presets(
        {
            "10,000 long words": {"address_bits": 1000, "words": 10_000},
            "Too much to ask": {"address_bits": 32, "noise": 0.3},
        }
    )
    screen.more()
    result = screen.run()
    check = screen.button(
        "Check by simulation", lambda now: now.changed(check=True), primary=True, enabled=result.design is not None
    )
    screen.buttons("check", check)
    screen.say(("note" if result.design else "problem", result.summary))
    if result.design:
        screen.show(figures.locations_by_radius(result))
    screen.maths("""
Theory gives averages, and a design has to serve unlucky words too. So the designer asks for the fewest locations with
which a noisy cue shares eight rows with its word, one read removes four fifths of the noise, and a cue two bits off
is left with at most 0.01 wrong bits on average.
""")


ui.page(draw_capacity, draw_load, draw_designer)
