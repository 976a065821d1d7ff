"""The app's pages. Each has a few views, and each view asks one question of one experiment.

Links and saved work use the page paths and the view names, so those never change.
"""

from dataclasses import dataclass
from importlib import import_module
from types import ModuleType


@dataclass(frozen=True)
class View:
    name: str  # of its module in `sdm_core.experiments`, and of its function in the page's script
    label: str
    question: str

    @property
    def experiment(self) -> ModuleType:
        return import_module(f"sdm_core.experiments.{self.name}")


@dataclass(frozen=True)
class Page:
    path: str
    title: str
    views: tuple[View, ...]
    shared: tuple[str, ...] = ()  # settings that a change in one view carries to the page's other views

    @property
    def script(self) -> str:
        return f"pages/{self.path or 'write_and_read'}.py"


_SIZE = ("address_bits", "locations", "radius", "seed")
PAGES = (
    Page("", "Write and read", (View("machine", "The memory", "How does a memory recall a word by a vote?"),)),
    Page(
        "pictures",
        "Pictures",
        (
            View("pictures", "Clean up", "Can the memory restore a spoilt picture?"),
            View("prototype", "Prototype", "Can it recall a picture that it never stored?"),
            View("sequence", "Sequence", "Can one picture call up the next?"),
            View("damage", "Damage", "What is lost when locations are deleted?"),
        ),
        ("own", "builtin", "locations"),
    ),
    Page(
        "geometry",
        "Geometry",
        (
            View("geometry", "Distances", "How far away is everything?"),
            View("overlap", "Shared rows", "How many rows do two cues share?"),
        ),
        ("address_bits", "radius"),
    ),
    Page(
        "capacity",
        "Capacity",
        (
            View("capacity", "Critical distance", "How noisy may a cue be?"),
            View("load", "Load and radius", "How many words fit?"),
            View("designer", "Designer", "How large a memory do you need?"),
        ),
    ),
    Page(
        "overflow",
        "Overflow",
        (
            View("overflow", "One counter", "What happens when a counter runs out of room?"),
            View("saturation", "The argument", "Does a geometric series cure overflow?"),
            View("guard", "The guard", "Is the guard really slow?"),
        ),
    ),
    Page(
        "forgetting",
        "Forgetting",
        (
            View("history", "Counters", "What does one history leave under each rule?"),
            View("rehearsal", "Rehearse", "Can rehearsal ruin a memory?"),
            View("forgetting", "Age", "What does a bounded counter forget?"),
            View("overwrite", "Overwrite", "How soon does a memory change its mind?"),
            View("retention", "Best step", "Should SARSA retain or adapt?"),
        ),
        ("rules", *_SIZE),
    ),
    Page(
        "letters",
        "Letters",
        (
            View("letter_cue", "One cue", "Which letter was this?"),
            View("letter_scatter", "All cues", "How near to Bayes is the memory?"),
            View("letters", "Figure 3", "How many locations does inference need?"),
            View("letter_errors", "Sources of error", "Where does the error come from?"),
        ),
        ("own", "prior", "edits", "text", "exemplars", "locations", "write_radius", "read_radius", "placement", "seed"),
    ),
    Page(
        "induction",
        "Property induction",
        (
            View("argument", "One argument", "These animals have it. Which others do?"),
            View("induction", "Sweep", "How many locations does induction need?"),
            View("people", "People", "Do people reason like this?"),
        ),
        ("prior", "rate", "penalty", "exemplars", "sampling", "locations", "write_radius", "ratings", "seed"),
    ),
    Page(
        "prior",
        "Learning the prior",
        (
            View("prior", "Implied prior", "Which counters keep the prior?"),
            View("prior_step", "A tiny step", "Does a tiny SARSA step save the prior?"),
            View("prior_change", "A changing prior", "Which counter follows a change?"),
        ),
        ("rules", "seed"),
    ),
)
VIEWS = {view.name: view for page in PAGES for view in page.views}
PAGE_OF = {view.name: page for page in PAGES for view in page.views}


def view_name(settings: object) -> str:
    """The name of the view that these settings belong to."""
    return type(settings).__module__.rpartition(".")[2]
