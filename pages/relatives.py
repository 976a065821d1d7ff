"""Relatives: SDM beside Jaeckel's design, Hopfield's network and attention."""

from sdm_core import ui
from sdm_core.bits import flip_bit
from sdm_core.experiments import attention_weights, readings, relatives_load, side_by_side
from sdm_core.explorer import catalogue
from sdm_core.figures import relatives as figures
from sdm_core.figures.readings import relabelled


@ui.draws(catalogue.SIDE_BY_SIDE)
def draw_side_by_side(screen: ui.Screen[side_by_side.Settings, side_by_side.Result]) -> None:
    is_random = screen.settings.stored == side_by_side.RANDOM
    screen.controls("noise", "stored", *(["words"] if is_random else []), "unknown")
    screen.presets(side_by_side.PRESETS)
    screen.more("placement" if is_random else "words")
    screen.show(figures.four_reads(screen.run()))
    screen.say()
    screen.maths(r"""
Write words as $\pm 1$, with the stored ones as the rows of $X$. Each model takes the sign of a sum, and a tie reads
as 1.

- **SDM** adds the counters of the rows near the cue $c$. For pictures, its locations are copies of them with a tenth
  of the bits flipped, and the nearest are activated.
- **Jaeckel's design** activates a row if the cue agrees with it on $k$ bits of the row's own. For pictures, its
  locations are closer copies, with 2% flipped, and $k$ is the best of six in a practice memory, at about this noise.
- **Hopfield's network** takes $Wc$, where $W = X^\top X$ with a zero diagonal. All bits change at once. This is its
  plain rule for learning, which suits unrelated words; other rules cope better with similar ones.
- **Attention** takes $X^\top \mathrm{softmax}(\beta X c / N)$. Its $\beta$ starts high, to tell similar pictures apart.

The storage under SDM and Jaeckel's design leaves out their fixed addresses. A counter or a weight takes several bits.

**Unknown** bits play no part in the first read, which fills them in. Later reads may change any bit.
""")


@ui.draws(catalogue.RELATIVES_LOAD)
def draw_relatives_load(screen: ui.Screen[relatives_load.Settings, relatives_load.Result]) -> None:
    screen.controls("locations", "noise", "beta")
    screen.presets(relatives_load.PRESETS)
    screen.more()
    result = screen.run()
    screen.show(figures.recall_by_load(result), figures.words_by_locations(result))
    screen.say()
    screen.maths(r"""
A cue is recalled if it reaches its word exactly within ten reads. The **words held** are the load at which half of
the cues are. A curve ends once a tenth or less are. More words never help, so its points are put in falling order
before that load is read off.

The **bars** are Wilson's intervals, at 1.5 standard errors, and count cues for the same word as one. A model is said to
hold the most only if its range lies above all the others.

Hopfield's network has $N^2$ weights, and SDM and Jaeckel's design have $MN$ counters, so **equal storage** is
$M = N = 256$. That flatters the two designs: their addresses are not counted, and Hopfield's weights are symmetric, so
half would do. Attention keeps $TN$ bits, which is less than any of them at these sizes until $T$ passes 256, but it
compares the cue with every word.

A cue can find its word only through **rows that both activate**. So at each $M$ and each noise, the radius and
Jaeckel's $k$ are those at which theory expects most nearly the number set under More settings. With fewer, some cues
share none, and fail even in a nearly empty memory. With more, the words crowd each other sooner. A step in $k$ halves
the activated rows, so Jaeckel's design grows unevenly.
""")


@ui.draws(catalogue.ATTENTION_WEIGHTS)
def draw_attention_weights(screen: ui.Screen[attention_weights.Settings, attention_weights.Result]) -> None:
    screen.controls("radius", "beta")
    can_fit = screen.settings.fitting_beta is not None
    fit = screen.button("Fit β to the radius", attention_weights.Settings.with_fitting_beta, enabled=can_fit)
    screen.buttons("fit", fit)
    screen.presets(attention_weights.PRESETS)
    screen.more()
    screen.show(figures.weights(screen.run()))
    screen.say()
    screen.maths(r"""
With exact counters, a read's sums are $\sum_t I_t x_t$, where word $x_t$ shares $I_t$ rows with the cue. Attention's
are $\sum_t w_t x_t$, with $w_t \propto e^{\beta (1 - 2 d_t / N)}$ for a word $d_t$ bits away. Both sets of weights are
scaled here to add up to 1. The words lie at even steps from the cue, since random ones would all be about 128 bits off.

The **β that fits** is the slope of a least-squares line through $\ln I$ against $1 - 2d/N$, for $d < r$ (Bricken &
Pehlevan 2021). It fits the logarithms, so another β may leave a smaller gap.
""")


@ui.draws(catalogue.READINGS)
def draw_readings(screen: ui.Screen[readings.Settings, readings.Result]) -> None:
    screen.controls("reading", "radius")
    screen.presets(readings.PRESETS)
    screen.on("address", lambda now, cell: now.changed(cue=flip_bit(now.cue, cell[1])))
    screen.show(relabelled(screen.run()))
    screen.say()
    screen.maths(r"""
Write bits as $\pm 1$. A hidden unit whose weights are a hard address $a$ gets the input $a \cdot c = N - 2d$ from a cue
$d$ bits away. So it fires at a threshold of $N - 2r$ exactly when its row is activated. A write is Hebbian learning:
each weight from a firing unit grows by its target output.

| Memory | Network | Cerebellum |
|---|---|---|
| Address bits | Input units | Mossy fibres |
| Hard locations | Hidden units, with fixed weights | Granule cells |
| Counters | Output weights | Synapses on Purkinje cells |
| The data of a write | Target outputs | Climbing fibres |

The likeness to the cerebellum is one of wiring (Kanerva 1993). This page does not model real neurons.
""")


ui.page(draw_side_by_side, draw_relatives_load, draw_attention_weights, draw_readings)
