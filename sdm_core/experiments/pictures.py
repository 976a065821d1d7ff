"""Store pictures, spoil one, and let iterated reads clean it up."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from sdm_core import bayes
from sdm_core._engine.progress import Progress, quiet, stage
from sdm_core._wording import count_of
from sdm_core.bits import Array, Bits, distance, parse_bits
from sdm_core.datasets import glyphs
from sdm_core.errors import InputError
from sdm_core.experiments._shared import picture_advice
from sdm_core.experiments._shared.ballot import MOST_OTHERS, MOST_VOTERS, Ballot, ballot_of
from sdm_core.experiments._shared.gaps import clean_up, known_part
from sdm_core.experiments._shared.material import Material
from sdm_core.experiments._shared.measures import Headline, Measure
from sdm_core.experiments._shared.one_rule import is_exact
from sdm_core.experiments._shared.pattern_set import AnyPatterns, PatternSet, as_pattern_set
from sdm_core.experiments._shared.picture_task import PictureSettings, paragraph
from sdm_core.experiments._shared.reporting import reports_progress
from sdm_core.experiments._shared.results import BaseResult, Block, tidy
from sdm_core.memory import Memory
from sdm_core.model import option
from sdm_core.reads import Recall

READS = 6  # at most, for each cue
TESTED = 200  # the most pictures that are scored

PRESETS: dict[str, dict[str, Any]] = {
    "Uniform locations": {"placement": "uniform"},
    "Erase the top": {"erase": "top", "noise": 0.05},
    "Heavy noise": {"noise": 0.47},
}

_LOCATIONS_PER_PICTURE = 20  # that an import makes sure of


class Settings(PictureSettings):
    """How the cue is made. The pictures, the noise, the memory and its rule are inherited from `PictureSettings`.

    Parameters
    ----------
    erase : {"nothing", "top", "bottom", "left", "right"}
        The third of the cue that is erased, after the noise. Its pixels are unknown: the first read leaves them out.
    gap_is_white : bool
        Whether erased pixels count as blank instead.
    canvas : str
        The drawing in progress, as a bit string.
    from_canvas : bool
        Whether the cue is that drawing as it is, and not a spoilt picture.
    read : int
        The read whose voters are looked at, counting from 1. If there are fewer reads, it is the last.
    opened : int
        Which of the locations on show is opened, counting from 0. If there are fewer, it is the last.
    """

    viewing = frozenset({"picture", "from_canvas", "read", "opened"})

    erase: Literal["nothing", "top", "bottom", "left", "right"] = option(
        "nothing", "Erase", "Make a third of the cue unknown. The first read goes by the rest."
    )
    gap_is_white: bool = option(
        False, "Treat the gap as white", "Erased pixels then count as blank, and not as unknown."
    )
    canvas: Annotated[str, Field(pattern="^[01]*$", max_length=4096)] = ""
    from_canvas: bool = False
    read: Annotated[int, Field(ge=1, le=READS)] = 1
    opened: Annotated[int, Field(ge=0, lt=MOST_VOTERS + MOST_OTHERS)] = 0

    def consequences(self, changes: dict[str, Any]) -> dict[str, Any]:
        """Choosing or spoiling a picture makes it the cue again."""
        if any(name in changes for name in ("picture", "noise", "erase", "gap_is_white")):
            return {"from_canvas": False}
        return {}

    def material(self) -> dict[str, Material]:
        """The visitor's own pictures, and the drawing in progress."""
        return super().material() | {"canvas": Material.one("drawing", self.canvas, bool(self.drawing().any()))}

    def kept(self) -> Array:
        """Which pixels are not erased: those whose centres lie over a third of the way from the chosen edge.

        Examples
        --------
        >>> int(Settings(erase="top").kept().sum())
        176
        """
        if self.erase == "nothing":
            return np.ones(self.width, bool)
        height, width = self.shape
        rows, columns = np.indices(self.shape)
        from_top = (rows + 0.5) / height
        from_left = (columns + 0.5) / width
        from_edge = {"top": from_top, "bottom": 1 - from_top, "left": from_left, "right": 1 - from_left}
        return np.asarray(from_edge[self.erase].ravel() > 1 / 3)

    def known(self) -> Array | None:
        """Which pixels of a spoilt picture are known, or None if all are taken as they stand.

        Examples
        --------
        >>> Settings(erase="top").known().shape, Settings(erase="top", gap_is_white=True).known()
        ((256,), None)
        """
        kept = self.kept()
        return None if self.gap_is_white or kept.all() else kept

    def drawing(self) -> Bits:
        """The canvas as bits, shaped (width,). It is blank unless it has the size of the pictures.

        Examples
        --------
        >>> Settings(canvas="1" + "0" * 255).drawing()[:3].tolist()
        [1, 0, 0]
        """
        if len(self.canvas) != self.width:
            return np.zeros(self.width, np.uint8)
        return parse_bits(self.canvas)

    def with_drawing_stored(self) -> Self:
        """A copy in which the drawing is one of the pictures, and the canvas is blank again.

        Examples
        --------
        >>> Settings(canvas="10" * 128).with_drawing_stored().labels[-2:]
        ('9', '#1')
        """
        drawing = self.drawing()
        if not drawing.any():
            raise InputError("The canvas is blank. Draw something first.")
        return self.with_imported(PatternSet.of(drawing, shape=self.shape)).changed(canvas="")

    def with_imported(self, new: AnyPatterns) -> Self:
        """A copy with more pictures, and enough locations for them. The first new one is chosen.

        Parameters
        ----------
        new : array, list of str, or what `load_patterns` returns
            If these have another shape, they take the place of all the others.

        Examples
        --------
        >>> Settings().with_imported(PatternSet.of(["1001", "0110"], ["down", "up"])).labels
        ('down', 'up')
        """
        new = as_pattern_set(new)
        if new.shape != self.shape:
            return self.changed(own=new, builtin="none", picture=0, locations=self._locations_for(new))
        own = self.own.followed_by(new) if self.own else new
        return self.changed(own=own, picture=len(self.labels), locations=self._locations_for(own))

    def _locations_for(self, own: PatternSet) -> int:
        return max(self.locations, _LOCATIONS_PER_PICTURE * len(own.labels))

    @property
    def has_own_chosen(self) -> bool:
        """Whether the cue is made from one of the visitor's own pictures."""
        return not self.from_canvas and self.picture >= len(glyphs.labels(self.builtin))

    def with_picture_removed(self) -> Self:
        """A copy without the chosen picture, which has to be one of the visitor's own.

        Examples
        --------
        >>> two = Settings().with_imported(PatternSet.of(["1001", "0110"], ["down", "up"]))
        >>> two.with_picture_removed().labels
        ('up',)
        """
        if self.own is None or not self.has_own_chosen:
            raise InputError("Choose one of your own pictures first.")
        own_labels = list(self.own.labels)
        index = self.picture - len(glyphs.labels(self.builtin))
        del own_labels[index]
        if not own_labels:
            return self.without_own()
        bits = np.delete(self.own.bits, index, axis=0)
        return self.changed(own=PatternSet.of(bits, own_labels, self.shape))

    def without_own(self) -> Self:
        """A copy with built-in pictures alone: the digits, if there were none.

        Examples
        --------
        >>> Settings(builtin="none", own=PatternSet.of(["1001"])).without_own().builtin
        'digits'
        """
        return self.changed(own=None, builtin="digits" if self.builtin == "none" else self.builtin)


@dataclass(frozen=True)
class Result(BaseResult[Settings]):
    """The clean-up of one cue, read by read, and the outcome for every picture.

    The table has a row for each ``picture`` of the first 200: its wrong bits in the cue (``cue_errors``) and at the
    end (``final_errors``), whether a read was ``empty``, and whether it was ``recalled`` exactly. A cue's unknown bits
    are not counted as wrong.

    Measures: ``recalled``, the number of pictures that come back exactly; and for the film, ``final_errors`` (NaN after
    an empty read), ``cue_errors`` and ``reads``.

    Attributes
    ----------
    pictures : ndarray, shape (pictures, bits)
        All that are stored.
    target : int
        The picture that the film is scored against.
    film : ndarray, shape (frames, bits)
        The cue, then each read that changed it.
    known : ndarray of bool, shape (bits,), or None
        Which bits of that cue are known, if some are not. The film has 0 for the others.
    empty : bool
        Whether the film ends in an empty read.
    recalled : ndarray of bool, shape (tested,)
        The table's last column.
    read : int
        The read that is looked at, counting from 1.
    ballot : Ballot
        Who voted in it.
    """

    pictures: Bits
    target: int
    film: Bits
    known: Array | None
    empty: bool
    recalled: Array
    read: int
    ballot: Ballot

    @property
    def reads(self) -> int:
        """How many reads the film has, counting an empty one."""
        return int(self.headline["reads"].value)

    @property
    def nbytes(self) -> int:
        """About how much room the result takes in a cache."""
        return super().nbytes + self.ballot.nbytes


@reports_progress
def run(settings: Settings, progress: Progress = quiet) -> Result:
    """Store each picture at its own address, spoil it, and read again and again from the output.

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
    Kanerva (1988), *Sparse Distributed Memory*.

    Examples
    --------
    >>> run(Settings(noise=0.1)).summary
    'The cue is 26 bits off “3”. After 1 read it is 0 bits off. 10 of 10 pictures come back exactly.'
    """
    pictures = settings.pictures()
    memory = _stored(settings, pictures, stage(progress, 0, 0.5))

    spoilt_count = max(TESTED, settings.picture + 1)  # the chosen picture may lie beyond the tested ones
    spoilt = _spoilt(settings, pictures[:spoilt_count])
    if settings.from_canvas:
        cue, known = settings.drawing(), None
        target = int(distance(pictures, cue).argmin())
    else:
        cue, known = spoilt[settings.picture], settings.known()
        target = settings.picture
    recall = clean_up(memory, cue, known, READS)
    film = _film(recall)
    read_cues = film if recall.empty else film[:-1]
    read = min(settings.read, len(read_cues))

    tested = pictures[:TESTED]
    cues = spoilt[:TESTED]
    progress(0.5)
    recalls = _recalls(settings, memory, cues)
    recalled = recalls.found(tested)
    columns: Block = {
        "picture": settings.labels[:TESTED],
        "cue_errors": _known_errors(cues, tested, settings.known()),
        "final_errors": distance(recalls.output, tested),
        "empty": recalls.empty,
        "recalled": recalled,
    }

    truth = pictures[target]
    found = {
        "recalled": Measure("Pictures recalled exactly", recalled.sum(), "pictures"),
        "final_errors": Measure(
            "Bits wrong at the end", np.nan if recall.empty else int(distance(film[-1], truth)), "bits"
        ),
        "cue_errors": Measure("Bits wrong in the cue", int(_known_errors(cue, truth, known)), "bits"),
        "reads": Measure("Reads made", len(read_cues), "reads"),
    }

    sentences = [_about_film(settings, found, film[-1], pictures, target, known), _about_all(found, len(pictures))]
    if not recalled.all():
        sentences.append(_whose_fault(settings, memory, pictures, cues, ~recalled, stage(progress, 0.5, 0.6)))
        sentences.append(_advice(settings, memory, recalled, stage(progress, 0.6, 1)))
    return Result(
        settings=settings,
        summary=paragraph(*sentences, settings.about_sizes(memory)),
        records=tidy([columns]),
        headline=found,
        pictures=pictures,
        target=target,
        film=film,
        known=known,
        empty=bool(recall.empty),
        recalled=recalled,
        read=read,
        ballot=ballot_of(memory, read_cues[read - 1], known if read == 1 else None),
    )


def _stored(settings: Settings, pictures: Bits, progress: Progress = quiet) -> Memory:
    return settings.memory_holding(pictures, min(TESTED, len(pictures)), progress)


def _spoilt(settings: Settings, pictures: Bits) -> Bits:
    """Noisy cues, with 0 in place of what is erased."""
    return np.where(settings.kept(), settings.noisy(pictures), 0)


def _recalls(settings: Settings, memory: Memory, cues: Bits) -> Recall:
    return clean_up(memory, cues, settings.known(), READS)


def _known_errors(cues: Bits, truths: Bits, known: Array | None) -> Array:
    return distance(known_part(cues, known), known_part(truths, known))


def _film(recall: Recall) -> Bits:
    """The trajectory without a last frame that only repeats the one before. A first read that is not empty stays."""
    frames = recall.trajectory
    reads = len(frames) - 1
    if recall.empty or (recall.converged and reads > 1):
        return frames[:-1]
    return frames


def _about_film(
    settings: Settings, found: Headline, output: Bits, pictures: Bits, target: int, known: Array | None
) -> str:
    name = f"“{settings.labels[target]}”"
    if settings.from_canvas:
        name += " (the nearest stored picture)"
    errors = found["final_errors"]
    start = f"The cue is {found['cue_errors']} off {name}."
    if known is not None:
        start = (
            f"The cue has {count_of((~known).sum(), 'unknown bit')}, and the rest is {found['cue_errors']} off {name}."
        )
    if np.isnan(errors.value):
        return f"{start} A read reached no written row, so nothing is recalled."
    end = f"After {found['reads']} it is {errors} off"
    matches = np.flatnonzero(distance(pictures, output) == 0)
    if errors.value > 0 and len(matches) > 0:
        end += f": it has become “{settings.labels[matches[0]]}”"
    return f"{start} {end}."


def _about_all(found: Headline, stored: int) -> str:
    count = int(found["recalled"].value)
    if stored == 1:
        return "The one stored picture comes back exactly." if count else "The one stored picture does not come back."
    if stored > TESTED:
        return f"Of {stored:,} stored pictures, the first {TESTED} were tried, and {_come_back(count)} exactly."
    return f"{count} of {stored} pictures {'comes' if count == 1 else 'come'} back exactly."


def _come_back(count: int) -> str:
    return "1 comes back" if count == 1 else f"{count} come back"


def _whose_fault(
    settings: Settings, memory: Memory, pictures: Bits, cues: Bits, has_failed: Array, progress: Progress
) -> str:
    """The rule answers for the cues that exact counters recall. Only for the others is another cause sought."""
    failed = np.flatnonzero(has_failed)
    if is_exact(settings.rule):
        return _why_not(settings, memory, pictures, cues[failed], failed)
    exact = _stored(settings.with_exact_counters(), pictures, progress)
    failed_anyway = failed[~_recalls(settings, exact, cues[failed]).found(pictures[failed])]
    lost = f"The rule {settings.rule} loses {count_of(len(failed) - len(failed_anyway), 'picture')}"
    if len(failed_anyway) == 0:
        return f"{lost}."
    if len(failed_anyway) == len(failed):
        verdict = f"The rule {settings.rule} is not the cause."
    else:
        verdict = f"{lost}, and {len(failed_anyway)} would fail with exact counters too."
    return paragraph(verdict, _why_not(settings, exact, pictures, cues[failed_anyway], failed_anyway))


def _why_not(settings: Settings, memory: Memory, pictures: Bits, cues: Bits, sources: Array) -> str:
    """Why these cues failed, where that can be told. ``sources`` has the picture that each was made from."""
    originals = pictures[sources]
    fails_unspoilt = ~memory.recall(originals, READS, allow_empty=True).found(originals)
    if fails_unspoilt.mean() >= 0.5:  # so the fault lies with the memory, and not with the cues
        if memory.locations < len(pictures):
            return "There are fewer locations than pictures."
        return picture_advice.about_blur(settings, pictures) or "Pictures that share rows outvote each other."

    is_another = bayes.distances(originals, pictures) > 0
    known = settings.known()
    to_each = bayes.distances(known_part(cues, known), known_part(pictures, known))
    is_as_near = to_each <= _known_errors(cues, originals, known)[:, None]
    ambiguous = np.count_nonzero((is_another & is_as_near).any(axis=1))
    if ambiguous == 0:
        return ""
    subject = f"{count_of(ambiguous, 'failed cue')} {'is' if ambiguous == 1 else 'are'}"
    return f"{subject} at least as near to another picture{'' if known is None else ', going by the known bits'}."


def _advice(settings: Settings, memory: Memory, recalled: Array, progress: Progress) -> str:
    """A change that was tried, and brought more pictures back. Empty if none did."""
    remedies = list(picture_advice.remedies(settings, memory))
    if not settings.kept().all():
        if settings.gap_is_white:
            remedies.insert(0, ("the gap treated as unknown", {"gap_is_white": False}))
        remedies.append(("nothing erased", {"erase": "nothing"}))
    best = picture_advice.best_remedy(settings, remedies, _count_recalled, recalled.sum(), len(recalled), progress)
    if best is None:
        return ""
    change, count = best
    return f"With {change}, {_come_back(count)}."


def _count_recalled(settings: Settings, progress: Progress) -> int:
    pictures = settings.pictures()
    tested = pictures[:TESTED]
    recalls = _recalls(settings, _stored(settings, pictures, progress), _spoilt(settings, tested))
    return int(recalls.found(tested).sum())
