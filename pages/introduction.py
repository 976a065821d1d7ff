"""The introduction: an opening, six steps with one idea each, and where to go next."""

from html import escape
from typing import NamedTuple, TypeAlias

from sdm_core import ui
from sdm_core.experiments import introduction
from sdm_core.experiments.introduction import AGAIN, BITS, ENDING, LOCATIONS, OPENING, RADIUS, RANDOM_WORDS, Settings
from sdm_core.explorer import catalogue
from sdm_core.figures import introduction as figures
from sdm_core.ui import components

Screen: TypeAlias = ui.Screen[Settings, introduction.Result]


class Step(NamedTuple):
    """The words beside a picture. ``{name}`` stands for the picture that is followed."""

    title: str
    text: str
    to_try: str = ""


STEPS = {
    OPENING: Step(
        "It remembers by likeness",
        "This memory was shown the {name} once. A computer's memory would need an exact address to find it again. This "
        "one needs only a rough likeness, much as you know a face in bad light.",
    ),
    introduction.WORD: Step(
        "A picture is a word of bits",
        f"Write 1 for ink and 0 for blank, and the {{name}} becomes a word of {BITS} bits. The distance between two "
        "words is the number of bits in which they differ. An address is only bits too, so the word can serve as its "
        "own address.",
        "Change the picture, and find its shape in the bits.",
    ),
    introduction.SCATTER: Step(
        "Locations are scattered",
        f"There are more words of {BITS} bits than could ever have a place each. So the memory has just "
        f"{LOCATIONS:,} locations, at addresses picked at random: it is sparse. Each has a counter for every bit, "
        "and as one line in a table of them is also called a row.",
        "Look into a few. Does any address look like the {name}?",
    ),
    introduction.WRITE: Step(
        "A write spreads over a circle",
        f"No location has the {{name}}'s own address, so it goes to all whose address is within {RADIUS} bits, the "
        "radius: it is distributed. There each 1 adds one to its counter, and each 0 takes one away. To crowd the "
        f"memory, three more pictures and {RANDOM_WORDS} random words follow, and some of them reach the same rows.",
        "Step through the writes, with the buttons under the picture.",
    ),
    introduction.OVERLAP: Step(
        "A spoilt copy's circle overlaps the original's",
        "To read, you give the memory a cue: here, a spoilt {name}. The cue has a circle of its own, and because it is "
        "near the {name}, the two share some rows, shown in green. To scale, nearly "
        "all rows are about equally far away, so each circle catches only the edge of the crowd.",
        "Flip more pixels to move the cue away, and watch the shared rows dwindle.",
    ),
    introduction.VOTE: Step(
        "The shared rows outvote the rest",
        "A read adds up all the rows in the cue's circle. The shared rows are few, but every one has the {name} among "
        "its words, so on that they agree. All other words differ from row to row, and mostly cancel out.",
        "Flip more pixels, until the shared rows are too few.",
    ),
    AGAIN: Step(
        "Reading again finishes the job",
        "One read may leave some bits wrong, but its answer is a better cue. That cue shares more rows with the "
        "{name}, and so wins a clearer vote. Repeat until nothing changes.",
        "Find the most flipped pixels that it can still mend.",
    ),
    ENDING: Step(
        "That is the whole memory",
        "Write into a circle, read from a circle, and take the majority. Pentti Kanerva proposed it as a model of "
        "human long-term memory.",
    ),
}
FURTHER = (
    ("Write and read", catalogue.MACHINE, "Work a tiny memory by hand, and check every sum."),
    ("Overflow", catalogue.OVERFLOW, "Real counters fill up. What should they do then?"),
    ("Letters", catalogue.LETTER_CUE, "See a read weigh clues against how common each answer is: Bayesian inference."),
)


@ui.draws(catalogue.INTRODUCTION)
def draw_introduction(screen: Screen) -> None:
    tell(screen)
    offer(screen)
    lead_on(screen)
    screen.show(figures.figure(screen.run()))
    screen.say()


def tell(screen: Screen) -> None:
    """Where the reader is, and the step's words."""
    step = screen.settings.step
    name = introduction.NAMES[screen.settings.picture]
    title, text, to_try = (escape(words.format(name=name)) for words in STEPS[step])
    html = f"<h2>{title}</h2><p>{text}</p>"
    if to_try:
        marks = "●" * step + "○" * (AGAIN - step)
        place = f'<small><span aria-hidden="true">{marks}</span> Step {step} of {AGAIN}</small>'
        html = f"{place}{html}<p><b>Try it.</b> {to_try}</p>"
    kind = "sdm-opening" if step == OPENING else "sdm-reveal"
    with screen.side:
        components.markup("story", f'<div class="sdm-story {kind}">{html}</div>')


def offer(screen: Screen) -> None:
    """The step's one thing to try, or at the end, the ways on."""

    def next_picture(settings: Settings) -> Settings:
        return settings.changed(picture=(settings.picture + 1) % len(introduction.NAMES))

    def next_location(settings: Settings) -> Settings:
        return settings.changed(location=(settings.location + 1) % LOCATIONS)

    step = screen.settings.step
    if step in (OPENING, introduction.OVERLAP, introduction.VOTE, AGAIN):
        screen.controls("noise")
    if step in (OPENING, introduction.WORD):
        screen.buttons("try", screen.button("Another picture", screen.replaying(next_picture)))
    elif step == introduction.SCATTER:
        screen.buttons("try", screen.button("Another location", next_location))
    elif step == ENDING:
        ways = (f"{components.row([screen.link(label, view)])}<p>{about}</p>" for label, view, about in FURTHER)
        with screen.side:
            components.markup("further", f'<div class="sdm-further"><b>Where next?</b>{"".join(ways)}</div>')


def lead_on(screen: Screen) -> None:
    """Back and Next. Each keeps its event from step to step, so that the keyboard's focus stays on it."""

    def move(by: int, settings: Settings) -> Settings:
        step = min(max(settings.step + by, OPENING), ENDING)
        return settings.changed(step=step, noise=Settings().noise)  # each step opens on a cue that works

    step = screen.settings.step
    back = screen.button("← Back", lambda settings: move(-1, settings))
    label = "See how, in six steps →" if step == OPENING else "Next →"
    onward = screen.button(label, lambda settings: move(1, settings), "next", primary=True)
    if step == ENDING:
        onward = screen.button("Start again", lambda _: Settings())
    screen.buttons("steps", *([onward] if step == OPENING else [back, onward]), where=screen.extras)


ui.page(draw_introduction)
