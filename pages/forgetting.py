"""Forgetting: one history of writes, replayed under every rule on the same locations."""

from sdm_core import ui
from sdm_core.figures import forgetting as figures


def history(view: ui.View) -> None:
    """Every memory here has the same locations and gets the same writes: random words, and one word that keeps coming
    back. Only the counter rule differs."""
    view.controls("writes", "favourite")
    view.presets({"Early": {"writes": 40}, "Overloaded": {"writes": 3000, "favourite": 0.002}})
    view.more()
    view.show(figures.counters(view.run()))
    view.say()


def rehearsal(view: ui.View) -> None:
    """One picture is written again and again. That should only make it surer, unless its counters wrap."""
    view.controls("repeats", "Wrapping.bits")
    view.presets({"Before the wrap": {"repeats": 5}})
    view.more()
    result = view.run()
    view.show(figures.recalled(result))
    view.show(figures.error_by_rehearsal(result))
    view.say()


def forgetting(view: ui.View) -> None:
    """After all the words are written, each is read back from its own address. A word's age is the number of writes
    that came after it."""
    view.controls("words", "Sarsa.step")
    view.presets({"A light load": {"words": 100}, "Overload": {"words": 10_000, "own_address": False}})
    view.more()
    view.show(figures.error_by_age(view.run()))
    view.say()
    view.maths(r"""
Exact counters weigh all words alike, so overload harms them all alike. Under SARSA a vote that is $k$ writes old *in
its row* weighs $(1-\alpha)^k$, so old words make room for new ones. Columns do not affect one another, so only the
first 32 bits of each word are stored and scored. A guess gets 50% of them wrong.
""")


def overwrite(view: ui.View) -> None:
    """One address is given the same data many times, and then its opposite. Counters cannot be erased, so the old votes
    have to be outvoted."""
    view.controls("rehearsals", "Sarsa.step")
    view.presets({"A deep habit": {"rehearsals": 1000}})
    view.more()
    view.show(figures.writes_needed(view.run()))
    view.say()


def retention(view: ui.View) -> None:
    """A small step retains words that were written once. A large step adapts when an address gets new data. The best
    step has the lowest mean error."""
    view.controls("words", "old_writes", "new_writes")
    view.presets({"A light load": {"words": 30}, "A stubborn habit": {"old_writes": 60, "new_writes": 2}})
    view.more()
    view.show(figures.error_by_step(view.run()))
    view.say()


ui.page(history, rehearsal, forgetting, overwrite, retention)
