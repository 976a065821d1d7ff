"""Forgetting: one history of writes, replayed under every rule on the same locations."""

from sdm_core import ui
from sdm_core.figures import forgetting as figures


def history(screen: ui.Screen) -> None:
    """Every memory here has the same locations and gets the same writes: random words, and one word that keeps coming
    back. Only the counter rule differs."""
    screen.controls("writes", "favourite")
    screen.presets({"Early": {"writes": 40}, "Overloaded": {"writes": 3000, "favourite": 0.002}})
    screen.more()
    screen.show(figures.counters(screen.run()))
    screen.say()


def rehearsal(screen: ui.Screen) -> None:
    """One picture is written again and again. That should only make it surer, unless its counters wrap."""
    screen.controls("repeats", "Wrapping.bits")
    screen.presets({"Before the wrap": {"repeats": 5}})
    screen.more()
    result = screen.run()
    screen.show(figures.recalled(result))
    screen.show(figures.error_by_rehearsal(result))
    screen.say()


def forgetting(screen: ui.Screen) -> None:
    """After all the words are written, each is read back from its own address. A word's age is the number of writes
    that came after it."""
    screen.controls("words", "Sarsa.step")
    screen.presets({"A light load": {"words": 100}, "Overload": {"words": 10_000, "own_address": False}})
    screen.more()
    screen.show(figures.error_by_age(screen.run()))
    screen.say()
    screen.maths(r"""
Exact counters weigh all words alike, so overload harms them all alike. Under SARSA a vote that is $k$ writes old *in
its row* weighs $(1-\alpha)^k$, so old words make room for new ones. Columns do not affect one another, so only the
first 32 bits of each word are stored and scored. A guess gets 50% of them wrong.
""")


def overwrite(screen: ui.Screen) -> None:
    """One address is given the same data many times, and then its opposite. Counters cannot be erased, so the old votes
    have to be outvoted."""
    screen.controls("rehearsals", "Sarsa.step")
    screen.presets({"A deep habit": {"rehearsals": 1000}})
    screen.more()
    screen.show(figures.writes_needed(screen.run()))
    screen.say()


def retention(screen: ui.Screen) -> None:
    """A small step retains words that were written once. A large step adapts when an address gets new data. The best
    step has the lowest mean error."""
    screen.controls("words", "old_writes", "new_writes")
    screen.presets({"A light load": {"words": 30}, "A stubborn habit": {"old_writes": 60, "new_writes": 2}})
    screen.more()
    screen.show(figures.error_by_step(screen.run()))
    screen.say()


ui.page(history, rehearsal, forgetting, overwrite, retention)
