"""Kanerva's figure as a live machine."""

from concurrent.futures import CancelledError, wait
from functools import partial
from typing import TypeAlias

from sdm_core import format_bits, parse_bits, ui
from sdm_core._wording import count_of
from sdm_core.bits import Bits
from sdm_core.errors import InputError
from sdm_core.experiments import machine
from sdm_core.experiments._shared.recipe import build
from sdm_core.experiments._shared.steps import word_count
from sdm_core.experiments.machine import NUMBERED_BITS, Settings
from sdm_core.explorer import catalogue
from sdm_core.explorer.budget import JOBS, check_budget, key_of
from sdm_core.explorer.jobs import PATIENCE_SECONDS
from sdm_core.figures import machine as figures
from sdm_core.figures.machine_maths import equations
from sdm_core.rules import Exact
from sdm_core.ui import importer

Screen: TypeAlias = ui.Screen[Settings, machine.Result]

READ_AGAIN = "Read from output"
RULE_EXAMPLE = "A wrap"  # it is offered beside the rule, and not with the other examples


@ui.draws(catalogue.MACHINE)
def draw_machine(screen: Screen) -> None:
    settings = screen.settings
    screen.controls("radius", "address", "data")
    actions(screen)
    steps(screen)
    if labels := settings.imported_labels():
        screen.pick("Read an imported word", labels, Settings.cued_with)
    examples = [example(screen, label) for label in machine.EXAMPLES if label != RULE_EXAMPLE]
    screen.buttons("examples", *examples, caption="Try:", where=screen.extras)
    more_actions(screen)
    screen.more("rule", idle=("noise", "many"))
    importer.patterns(screen, "Write", Settings.after_patterns, (16, 16))

    built = screen.compute(build, settings.recipe())
    if built.nbytes + settings.bytes_to_look() > JOBS.largest:  # the look could never start beside the memory
        check_budget(settings)
    result = screen.run(partial(machine.run, built=built), settings.bytes_to_look())
    rows = result.rows
    screen.on("address", lambda now, cell: now.flipped("address", cell[1]))
    screen.on("data", lambda now, cell: now.flipped("data", cell[1]))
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
    if READ_AGAIN in result.summary:  # a button that is advised should not have to be looked for
        screen.buttons("advised", read_again(screen), where=screen.stage)
    if settings.address_bits > NUMBERED_BITS:
        for name, column in zip(("address", "data"), screen.stage.columns(2), strict=True):
            screen.bit_grid(
                name,
                f"{name.capitalize()} bits: click or drag",
                partial(bits_in, name),
                32 if settings.address_bits <= 512 else 64,
                column,
            )
    screen.maths(equations(result))


def bits_in(register: str, settings: Settings) -> Bits:
    """The address or the data."""
    return parse_bits(getattr(settings, register))


def noise_button(screen: Screen, register: str, label: str) -> str:
    """The button that flips a share of a register's bits. The share is put before its ``label``."""
    noise = screen.settings.bits_of_noise() / screen.settings.address_bits
    return screen.button(f"{noise:.0%} {label}", lambda now: now.made_noisy(register), f"noisy {register}")


def actions(screen: Screen) -> None:
    """The buttons that write and read, which play the stages, and the one that spoils the cue."""
    write = screen.once_typed(Settings.after_write, "address", "data")
    read = screen.once_typed(lambda now: now.at_step(0), "address")
    screen.buttons(
        "actions",
        screen.button("Write", screen.replaying(write), primary=True),
        screen.button("Read", screen.replaying(read), primary=True),
        noise_button(screen, "address", "noise in the address"),
    )


def more_actions(screen: Screen) -> None:
    """Fold away the other ways to fill the registers and the memory, and the rule unless it has been changed."""
    many = screen.settings.many
    write_many = screen.once_typed(lambda now: now.after_write(now.many), "address", "data")
    rows = {
        "Address:": [
            screen.button("Random", lambda now: now.randomised("address"), "random address"),
            read_again(screen),
        ],
        "Data:": [
            screen.button("Random", lambda now: now.randomised("data"), "random data"),
            noise_button(screen, "data", "noise"),
            screen.button("Copy address", lambda now: now.changed(data=now.address)),
        ],
        "Memory:": [
            screen.button(f"Write {count_of(many, 'time')}", screen.replaying(write_many), "write many"),
            screen.button(
                f"Write {count_of(many, 'random word')}",
                screen.replaying(lambda now: now.after_random_words(now.many)),
                "write random",
            ),
            importer.opener(screen, "Import words…"),
            screen.button(
                "Clear",
                lambda now: now.changed(writes=(), step=0),
                replaces=["writes"],
                enabled=bool(screen.settings.writes),
            ),
        ],
    }
    wrap = example(screen, RULE_EXAMPLE)
    if fold := screen.fold("Bulk writes, import and rules"):
        for caption, buttons in rows.items():
            screen.buttons(caption, *buttons, caption=caption, where=fold)
        screen.controls("rule", where=fold)
        screen.buttons("wrap", wrap, caption="Try:", where=fold)
    elif screen.settings.rule != Exact():
        screen.controls("rule", where=screen.extras)


def example(screen: Screen, label: str) -> str:
    """The button that opens one of the examples."""

    def open_example(_: Settings) -> Settings:
        screen.tab.forget_refusals()
        return machine.EXAMPLES[label]()

    return screen.button(label, open_example)


def read_again(screen: Screen) -> str:
    """The button that takes the output as the next cue."""
    return screen.button(READ_AGAIN, screen.replaying(lambda now: now.changed(address=output_of(screen, now))))


def output_of(screen: Screen, settings: Settings) -> str:
    """What a read gives now. Clicks can outrun the picture, so this asks the memory and not the last result.

    A click has no Stop button, so it waits only briefly for the memory.
    """
    recipe = settings.at_step(0).recipe()
    job = JOBS.submit(key_of(recipe), check_budget(recipe), partial(build, recipe), screen.tab.token)
    if not wait([job.future], PATIENCE_SECONDS).done or isinstance(job.future.exception(), CancelledError):
        raise InputError("The memory is not built yet. Press Read, and try again once its output is shown.")
    built = job.future.result()
    return format_bits(built.memory.read(settings.address))


def steps(screen: Screen) -> None:
    """Go through the writes one by one. The read comes last."""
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

    screen.buttons(
        "steps",
        screen.button("◀ Earlier", partial(move, -1), enabled=count > 0 and step != 1),
        screen.button("Later ▶", partial(move, 1), enabled=step > 0),
        f"<b>{title}</b>",
    )


ui.page(draw_machine)
