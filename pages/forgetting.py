"""Forgetting: one history of writes, replayed under every rule on the same locations."""

from sdm_core import ui
from sdm_core.experiments import forgetting, history, overwrite, rehearsal, retention
from sdm_core.explorer import catalogue
from sdm_core.figures import forgetting as figures

SCALES = ("Geometric.increment", "Sarsa.target")  # these change no bit that is read


@ui.draws(catalogue.HISTORY)
def draw_history(screen: ui.Screen[history.Settings, history.Result]) -> None:
    screen.controls("writes", "favourite")
    screen.presets(history.PRESETS)
    screen.more()
    screen.show(figures.counters(screen.run()))
    screen.say()


@ui.draws(catalogue.REHEARSAL)
def draw_rehearsal(screen: ui.Screen[rehearsal.Settings, rehearsal.Result]) -> None:
    screen.controls("repeats", "Wrapping.bits")
    screen.presets(rehearsal.PRESETS)
    screen.more(idle=SCALES)
    result = screen.run()
    screen.show(figures.recalled(result))
    screen.show(figures.error_by_rehearsal(result))
    screen.say()


@ui.draws(catalogue.FORGETTING)
def draw_forgetting(screen: ui.Screen[forgetting.Settings, forgetting.Result]) -> None:
    screen.controls("words", "Sarsa.step")
    screen.presets(forgetting.PRESETS)
    screen.more(idle=SCALES)
    screen.show(figures.error_by_age(screen.run()))
    screen.say()
    screen.maths(r"""
Exact counters weigh all words alike, so overload harms them all alike. Under SARSA a vote that is $k$ writes old *in
its row* weighs $(1-\alpha)^k$, so old words make room for new ones. Columns do not affect one another, so only the
first 32 bits of each word are stored and scored. A guess gets 50% of them wrong.
""")


@ui.draws(catalogue.OVERWRITE)
def draw_overwrite(screen: ui.Screen[overwrite.Settings, overwrite.Result]) -> None:
    screen.controls("rehearsals", "Sarsa.step")
    screen.presets(overwrite.PRESETS)
    screen.more(idle=(*SCALES, "address_bits", "locations", "radius", "seed"))  # all activated rows are alike
    screen.show(figures.writes_needed(screen.run()))
    screen.say()


@ui.draws(catalogue.RETENTION)
def draw_retention(screen: ui.Screen[retention.Settings, retention.Result]) -> None:
    screen.controls("words", "old_writes", "new_writes")
    screen.presets(retention.PRESETS)
    screen.more()
    screen.show(figures.error_by_step(screen.run()))
    screen.say()


ui.page(draw_history, draw_rehearsal, draw_forgetting, draw_overwrite, draw_retention)
