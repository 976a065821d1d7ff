"""What the memory and its relatives share: iterated reads, masks of known bits, and the error of an empty read."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from sdm_core.bits import Array, Bits, Words, as_batch, format_bits
from sdm_core.errors import EmptyReadError, InputError, whole_number
from sdm_core.reads import Recall, threshold

# From cues and their mask of known bits, to their sums and a count for each that is 0 if its read is empty.
AddUp: TypeAlias = Callable[[Bits, Array | None], tuple[Array, Array]]


def iterate(add_up: AddUp, cues: Bits, single: bool, steps: int, mask: Array | None, allow_empty: bool) -> Recall:
    """Read, then read again from the output, as `Memory.recall` describes."""
    trajectory = [cues]
    converged, empty = np.zeros(len(cues), bool), np.zeros(len(cues), bool)
    moving = np.arange(len(cues))  # the cues that have neither converged nor met an empty read
    for step in range(whole_number("steps", steps, 1)):
        before, gaps = trajectory[-1][moving], mask if step == 0 else None
        sums, reached = add_up(before, gaps)
        after, is_empty = threshold(sums), reached == 0
        if is_empty.any():
            if not allow_empty:
                raise empty_read(trajectory[-1], moving[is_empty], f"At read {step + 1}: ")
            empty[moving], after[is_empty] = is_empty, before[is_empty]
        if mask is not None:
            after = np.where(mask[moving], cues[moving], after)
        trajectory.append(trajectory[-1].copy())
        trajectory[-1][moving] = after
        if gaps is None:  # a cue with gaps is no answer yet, whatever stood in them
            converged[moving] = ~is_empty & (after == before).all(axis=1)
        moving = moving[~is_empty & ~converged[moving]]
        if len(moving) == 0:
            break
    if single:
        return Recall(np.stack(trajectory)[:, 0], converged[0], empty[0])
    return Recall(np.stack(trajectory), converged, empty)


def as_known(known: ArrayLike | None, cues: Bits) -> Array | None:
    """A boolean mask shaped as the cues, or None if every bit is known."""
    if known is None:
        return None
    marks, _ = as_batch(cast(Words, known), cues.shape[1], "mask of known bits")
    if len(marks) not in (1, len(cues)):
        raise InputError(f"known must be one mask, or one for each of the {len(cues):,} cues, not {len(marks):,}.")
    if not marks.any(axis=1).all():
        raise InputError("A cue needs at least one known bit.")
    return None if marks.all() else np.broadcast_to(marks.view(bool), cues.shape)


def empty_read(cues: Bits, empty: Array, when: str = "") -> EmptyReadError:
    """The error for the cues at these places in a batch."""
    return EmptyReadError(
        f"{when}The cue {first_of(cues, empty)} reaches no written row, so there is nothing to recall."
    )


def first_of(words: Bits, at_fault: Sequence[int] | Array) -> str:
    """Name the first word at fault, and its place in the batch."""
    text = format_bits(words[at_fault[0]])
    if len(text) > 64:
        text = text[:60] + "…"
    if len(words) == 1:
        return text
    return f"{text} (index {at_fault[0]}; {len(at_fault)} of {len(words)} in this batch)"
