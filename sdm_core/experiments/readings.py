"""One machine, read three ways: as a memory, as a neural network, and as the cerebellum."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from sdm_core._engine.progress import Progress, quiet
from sdm_core.bits import format_bits
from sdm_core.datasets import kanerva
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.experiments._shared.settings import BaseSettings
from sdm_core.memory import Memory
from sdm_core.model import knob, option
from sdm_core.reads import Trace

BITS = len(kanerva.ADDRESSES[0])
ADDRESS, DATA = kanerva.WRITES[-1]  # the word that is asked for

PRESETS: dict[str, dict[str, Any]] = {"Everything fires": {"radius": BITS}, "Nothing fires": {"radius": 0}}


class Settings(BaseSettings):
    """A read of Kanerva's worked example, and what to call its parts.

    Parameters
    ----------
    reading : {"memory", "network", "cerebellum"}
        It changes the names, and no number.
    radius : int
        For the two writes and the read.
    cue : str
        Ten bits.
    """

    viewing = frozenset({"reading"})

    reading: Literal["memory", "network", "cerebellum"] = option(
        "network", "See it as", "Only the names change. Every number stays the same."
    )
    radius: int = knob(
        kanerva.RADIUS, 0, BITS, "Radius r (bits)", "In a network this is the hidden units' threshold, N − 2r."
    )
    cue: Annotated[str, Field(pattern=f"^[01]{{{BITS}}}$")] = ADDRESS

    @property
    def threshold(self) -> int:
        """With bits as ±1, an address that is d away gives an input of N − 2d. So this is the least that fires."""
        return BITS - 2 * self.radius


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """One read.

    The table has a row for each ``location``, with its ``distance`` from the cue, its ``input`` as a hidden unit, and
    whether it is ``activated``.

    Attributes
    ----------
    trace : Trace

    Measures
    --------
    activated_rows
        How many locations the cue activates: hidden units, or granule cells, that fire.
    wrong_bits
        Of the output, against the second word's data. NaN for an empty read.
    """

    trace: Trace


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Write the example's two words, and read once.

    Parameters
    ----------
    settings : Settings
    progress : callable or True, optional
        Hears the share of the run that is done. True shows a bar.

    Returns
    -------
    Result

    References
    ----------
    Kanerva (1993), *Sparse Distributed Memory and Related Models*.

    Examples
    --------
    >>> run(Settings()).measures
    {'activated_rows': 4.0, 'wrong_bits': 0.0}
    """
    memory = Memory.from_addresses(kanerva.ADDRESSES, settings.radius)
    for address, data in kanerva.WRITES:
        memory.write(address, data, allow_empty=True)
    trace = memory.trace(settings.cue)
    output = None if trace.output is None else format_bits(trace.output)
    wrong = float("nan") if output is None else sum(got != wanted for got, wanted in zip(output, DATA, strict=True))
    headline: Headline = {
        "activated_rows": Measure("Activated rows", len(trace.rows), "rows"),
        "wrong_bits": Measure("Bits wrong in the output", wrong, "bits"),
    }
    columns: Block = {
        "location": range(memory.locations),
        "distance": trace.distances,
        "input": BITS - 2 * trace.distances,
        "activated": [row in trace.rows for row in range(memory.locations)],
    }
    summary = f"{_who_fires(settings, headline['activated_rows'])} {_output(output, headline['wrong_bits'])}"
    return Result(settings=settings, summary=summary, records=tidy([columns]), headline=headline, trace=trace)


def _who_fires(settings: Settings, activated: Measure) -> str:
    share, threshold = f"{activated.number} of {len(kanerva.ADDRESSES)}", f"{settings.threshold}".replace("-", "−")
    return {
        "memory": f"The rows within radius {settings.radius} are activated, {share}, and their counters are added up.",
        "network": (
            f"Hidden units with an input of {threshold} or more fire, {share}, and each output adds up its weights "
            "from them. Only those weights are ever learnt."
        ),
        "cerebellum": (
            f"Granule cells with an input of {threshold} or more fire, {share}, and each Purkinje cell adds up its "
            "synapses from them. Its climbing fibre is what changes those synapses."
        ),
    }[settings.reading]


def _output(output: str | None, wrong: Measure) -> str:
    if output is None:
        return "Nothing that was ever written is reached, so there is no output."
    return f"The output, {output}, is {f'{wrong} off' if wrong.value else 'exactly'} the second word that was stored."
