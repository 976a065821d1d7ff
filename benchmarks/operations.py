"""Saving, loading, importing, theory and every experiment, at their usual size and at ten times that."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import ms, race, table
from sdm_core import Memory, load_patterns, theory
from sdm_core._engine.progress import quiet
from sdm_core._engine.streams import Stream
from sdm_core.explorer.catalogue import VIEWS
from sdm_core.explorer.lessons import hand_in
from sdm_core.explorer.lessons.class_answers import read_reports
from sdm_core.explorer.lessons.course import Answer, Sheet, Words
from sdm_core.explorer.lessons.shelf import BUILT_IN

GROWS = ("votes", "writes", "repeats", "rehearsals", "letters", "before", "words", "runs", "locations", "exemplars")


def compared(name: str, grown: str, usual, tenfold) -> list[object]:
    times = race({"usual": usual, "tenfold": tenfold}, rounds=3)
    return [name, grown, ms(times["usual"]), ms(times["tenfold"]), f"{times['tenfold'] / times['usual']:.1f}×"]


def files(folder: Path) -> Iterator[list[object]]:
    memories, sheets = [], []
    for rows in 6000, 60_000:
        memories.append((Memory(784, rows, 363), folder / f"{rows}.npz"))
        memories[-1][0].write(Stream(0, "words").words(300, 784))
        sheets.append(folder / f"{rows}.csv")
        levels = np.random.default_rng(0).integers(0, 256, (rows, 784)) * (Stream(0, "ink").uniform(rows, 784) < 0.2)
        np.savetxt(sheets[-1], levels, "%d", ",", header=",".join(f"pixel{n}" for n in range(784)), comments="")
    yield compared("`save`, 784 bits", "6,000 rows", *(partial(memory.save, path) for memory, path in memories))
    yield compared("`load`, 784 bits", "6,000 rows", *(partial(Memory.load, path) for _, path in memories))
    yield compared("`load_patterns`, 784 columns", "6,000 rows", *(partial(load_patterns, path) for path in sheets))


def reports() -> list[object]:
    """Different students' reports on the first lesson, with every task answered."""
    lesson, words = BUILT_IN["first"], Words(prediction="A guess. " * 20, explanation="A reason. " * 50)
    sheet = Sheet(lesson, {index: Answer(words, task) for index, task in enumerate(lesson.tasks)})
    seen = hand_in.SeenJob(sheet, "visitor").run(quiet).by_task
    files = [(f"{name}.html", hand_in.report(sheet, str(name), seen, "")[0].encode()) for name in range(200)]
    return compared(
        "The class's table", "20 reports", *(partial(read_reports, some, "") for some in (files[:20], files))
    )


def uncached_theory(bits: int) -> None:
    for function in vars(theory).values():
        getattr(function, "cache_clear", lambda: None)()
    theory.critical_distance(bits, 10**6, theory.radius_for(bits, 0.001), 10**4)


def experiments() -> Iterator[list[object]]:
    for name, view in VIEWS.items():
        usual = view.settings()
        for field in GROWS:
            try:
                tenfold = usual.changed(**{field: 10 * int(getattr(usual, field))})
            except (AttributeError, TypeError, ValueError):
                continue
            runs = (partial(view.run, settings) for settings in (usual, tenfold))
            yield compared(f"`{name}`", f"{getattr(usual, field):,} {field}", *runs)
            break


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        closed_form = compared(
            "`critical_distance`", "1,000 bits", *(partial(uncached_theory, bits) for bits in (1000, 10_000))
        )
        header = ["Operation", "Usual size", "Usual", "Ten times", "Growth"]
        table("Other operations (ms)", header, [*files(Path(folder)), reports(), closed_form, *experiments()])


if __name__ == "__main__":
    main()
