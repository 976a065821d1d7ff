"""Kanerva's figure as a live machine."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from sdm_core import format_bits, parse_bits, ui
from sdm_core._wording import count_of
from sdm_core.bits import Bits
from sdm_core.experiments import machine
from sdm_core.experiments._shared.recipe import build
from sdm_core.experiments._shared.steps import word_count
from sdm_core.experiments.machine import NUMBERED_BITS, Settings
from sdm_core.explorer import catalogue
from sdm_core.figures import machine as figures
from sdm_core.ui import importer

Screen: TypeAlias = ui.Screen[Settings, machine.Result]


@ui.draws(catalogue.MACHINE)
def draw_machine(screen: Screen) -> None:
    settings = screen.settings
    screen.controls("radius")
    register(screen, "address")
    register(screen, "data")
    actions(screen)
    screen.controls("rule", where=screen.extras)
    if labels := settings.imported_labels():
        screen.pick("Read an imported word", labels, Settings.cued_with)
    screen.more(idle=("noise", "many"))
    importer.patterns(screen, "Write", Settings.after_patterns, (16, 16))
    steps(screen)

    built = screen.compute(build, settings.recipe())
    result = screen.run(partial(machine.run, built=built), settings.bytes_to_look())
    rows = result.rows
    screen.on(
        "output",
        lambda now, cell: now.changed(bit=None if (now.bit, now.row) == (cell[1], None) else cell[1], row=None),
    )
    screen.on("counter", lambda now, cell: now.changed(bit=cell[1], row=int(rows[cell[0]])))
    screen.show(figures.machine(result))
    if result.explanation:
        screen.say(("note", result.explanation.sentence), *result.findings)
    else:
        screen.say(*result.findings)
    if settings.address_bits > NUMBERED_BITS:
        for name, column in zip(("address", "data"), screen.stage.columns(2), strict=True):
            screen.bit_grid(
                name,
                f"{name.capitalize()} bits: click or drag",
                partial(bits_in, name),
                32 if settings.address_bits <= 512 else 64,
                column,
            )
    screen.maths(r"""
The **Hamming distance** between two words is the number of bits in which they differ. A memory has $M$ locations with
addresses of $N$ bits, and a location is **activated** when its distance from your address is at most the radius $r$.

A write adds a **vote** $v = +1$ for each 1 of the data, and $v = -1$ for each 0, to every activated row. A read at a
**cue** sums each column of the activated rows: a negative sum gives 0, and anything else 1. Kanerva reads a tie as 0,
so ties are marked. Bits and rows are counted from 0.
""")


def bits_in(register: str, settings: Settings) -> Bits:
    """The address or the data."""
    return parse_bits(getattr(settings, register))


def register(screen: Screen, name: str) -> None:
    """The box for the address or the data, and the buttons that change it."""
    screen.controls(name)
    screen.on(name, lambda now, cell: now.flipped(name, cell[1]))
    noise = screen.settings.bits_of_noise() / screen.settings.address_bits
    buttons = [
        screen.button("Random", lambda now: now.randomised(name), f"random {name}"),
        screen.button(f"{noise:.0%} noise", lambda now: now.made_noisy(name), f"noisy {name}"),
    ]
    copy = [screen.button("Copy address", lambda now: now.changed(data=now.address))] if name == "data" else []
    screen.buttons(f"{name}.buttons", *buttons, *copy)


def actions(screen: Screen) -> None:
    """The buttons that write and read."""
    many, typed = screen.settings.many, screen.once_typed
    screen.buttons(
        "actions",
        screen.button("Write", typed(Settings.after_write, "address", "data"), primary=True),
        screen.button("Read", typed(lambda now: now.at_step(0), "address"), primary=True),
        screen.button("Read from output", lambda now: now.changed(address=output_of(screen, now))),
        screen.button(
            f"Write {count_of(many, 'time')}",
            typed(lambda now: now.after_write(now.many), "address", "data"),
            "write many",
        ),
        screen.button(
            f"Write {count_of(many, 'random word')}", lambda now: now.after_random_words(now.many), "write random"
        ),
        importer.opener(screen, "Import words…"),
        screen.button(
            "Clear",
            lambda now: now.changed(writes=(), step=0),
            replaces=["writes"],
            enabled=bool(screen.settings.writes),
        ),
    )


def output_of(screen: Screen, settings: Settings) -> str:
    """What a read gives now. Clicks can outrun the picture, so this asks the memory and not the last result."""
    memory = screen.compute_now(build, settings.at_step(0).recipe()).memory
    return format_bits(memory.read(settings.address))


def steps(screen: Screen) -> None:
    """Go through the writes one by one. The read comes last. The presets share this line."""
    count, step = len(screen.settings.writes), screen.settings.step
    words = sum(map(word_count, screen.settings.writes))
    title = (
        f"Write {step} of {count}"
        if step
        else f"A read, after {count_of(words, 'write' if words == count else 'word')}"
    )

    def move(by: int, now: Settings) -> Settings:
        order = [*range(1, len(now.writes) + 1), 0]  # step 0 is the read
        place = order.index(now.step) + by
        return now.at_step(order[place]) if 0 <= place < len(order) else now

    def preset(make: Callable[[], Settings], _: Settings) -> Settings:
        screen.tab.forget_refusals()
        return make()

    screen.buttons(
        "steps",
        screen.button("◀ Earlier", partial(move, -1), enabled=count > 0 and step != 1),
        screen.button("Later ▶", partial(move, 1), enabled=step > 0),
        f"<b>{title}</b>",
        '<span class="sdm-spacer">Try:</span>',
        *(screen.button(label, partial(preset, make)) for label, make in machine.EXAMPLES.items()),
        where=screen.stage,
    )


ui.page(draw_machine)
