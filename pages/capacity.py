"""Capacity: the recall distance, load, and a designer."""

from sdm_core import ui
from sdm_core.errors import InputError
from sdm_core.experiments import capacity, designer, load
from sdm_core.explorer import catalogue
from sdm_core.figures import capacity as figures
from sdm_core.ui.screen import Line


@ui.draws(catalogue.CAPACITY)
def draw_capacity(screen: ui.Screen[capacity.Settings, capacity.Result]) -> None:
    screen.controls("words", "radius", "own_address")
    screen.presets(capacity.PRESETS)
    screen.more()
    result = screen.run()
    if screen.settings.own_address:
        screen.show(figures.trajectories(result), figures.share_recalled(result))
        screen.say()
        screen.show(figures.new_against_old(result))
    else:
        screen.show(figures.share_recalled(result), figures.new_against_old(result))
        screen.say()
    screen.maths(r"""
The **recall distance** is measured: it is how far off cues may be for half of them to reach their word exactly within
ten reads. Unrelated data is no cue for another read, so there one read has to do. The curve ends at the first distance
from which no cue is recalled.

The **critical distance** is where theory's mean distance after one read crosses the diagonal.
A cue $d$ bits from a word's address shares $I(d)$ rows with it: that is the signal. The other $T - 1$ words add noise
of variance $V = (T-1) \sum_k w(k) \big(I(k) + I(k)^2\big)$, where $w$ is the binomial distribution of distances. For
unrelated data the new distance is $N\,\Phi\big(-I(d) / \sqrt{I(d) + V}\big)$.

Words stored at their own address also pull the output toward the cue, by $b = (T-1) \sum_k w(k) I(k) (1 - 2k/N)$. With
$s^2 = I(d) + V - b^2/(T-1)$, the new distance is $(N-d)\,\Phi\big(-(I(d)+b)/s\big) + d\,\Phi\big(-(I(d)-b)/s\big)$.

A read can improve the average cue while most cues never reach their word. So in a small memory the recall distance is
far shorter, and a curve that never crosses does not mean that every cue is recalled.

All these formulas are for exact counters. Under another **rule**, the cues are spread evenly over old and new words,
and the same words and cues are also tried with exact counters.
""")


@ui.draws(catalogue.LOAD)
def draw_load(screen: ui.Screen[load.Settings, load.Result]) -> None:
    screen.controls("radius", "noise", "locations")
    screen.presets(load.PRESETS)
    screen.more()
    result = screen.run()
    screen.show(figures.error_by_load(result), figures.radius_by_load(result))
    screen.say()
    screen.maths(r"""
From exact cues, the best share of rows to activate is $p = (2MT)^{-1/3}$. A very large memory then holds about
$0.105\,M$ words with 99.9% of their bits right (Kanerva 1993). From noisy cues, one read gets
far fewer words right.

Each measured point is the mean of 40 reads, over the first 64 bits of each word, or all bits of a shorter one.
The cues are spread evenly over old and new words. Theory is for exact counters, whatever the rule.
""")


@ui.draws(catalogue.DESIGNER)
def draw_designer(screen: ui.Screen[designer.Settings, designer.Result]) -> None:
    screen.controls("address_bits", "words", "noise")
    screen.presets(designer.PRESETS)
    screen.more(idle=() if screen.settings.check else ("seed",))
    advice = screen.result = screen.compute(designer.run, screen.settings.changed(check=False))
    check = screen.button(
        "Check by simulation", lambda now: now.changed(check=True), primary=True, enabled=advice.design is not None
    )
    screen.buttons("check", check)
    lines: list[Line] = [("note" if advice.design else "problem", advice.summary)]
    try:
        if screen.settings.check and advice.design:
            checked = screen.run()
            lines = [("good" if checked.passed else "problem", checked.summary)]
    except InputError as refusal:
        lines.append(("problem", f"The check was not run. {refusal}"))
    finally:  # the advice stands even if the visitor stops the check
        screen.say(*lines)
        if advice.design:
            screen.show(figures.locations_by_radius(advice))
    screen.maths("""
Theory gives averages, and a design has to serve unlucky words too. So the designer asks for the fewest locations with
which a noisy cue shares eight rows with its word, one read removes four fifths of the noise, and a cue two bits off
is left with at most 0.01 wrong bits on average.

Other words that happen to lie near can also draw a cue away, or into a blend. So it has to share clearly more rows with
its own word than with the three nearest others together, each as near as it comes for one cue in 500: the square roots
of the two counts must differ by 1.5.

The check builds the memory, and passes if at least 95% of 200 noisy cues reach their word exactly within ten reads.
The advice and the check are for exact counters, whatever rule the other views have.
""")


ui.page(draw_capacity, draw_load, draw_designer)
