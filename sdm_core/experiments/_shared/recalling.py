"""Iterated reads of many cues, in parts so that they report their progress."""

from sdm_core._engine.progress import Progress, in_parts
from sdm_core.bits import Bits
from sdm_core.memory import Memory


def share_recalled(memory: Memory, cues: Bits, words: Bits, progress: Progress, reads: int = 10) -> float:
    """The share of the cues that end exactly on their words, within so many reads."""
    recalled = 0
    for part in in_parts(memory, len(cues), progress):
        recall = memory.recall(cues[part], reads, allow_empty=True)
        recalled += int(recall.found(words[part]).sum())
    return recalled / len(cues)
