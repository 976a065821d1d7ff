"""Estimates of the room that a run takes, so that the server can refuse one before it starts."""

from sdm_core._engine.storage import bytes_per_location
from sdm_core.rules import smallest_integer
from sdm_core.theory import activation_probability

UNCOUNTED_BYTES = 8_000_000  # the few megabytes that any run may take beyond its estimate
MOST_WORDS_AT_ONCE = 4096  # experiments cut a longer batch into parts
_MOST_SCAN_BYTES = 2**24  # and a memory cuts those again, to stay within this
_LISTED_ROW_BYTES = 5  # the marks of one word, as a list of rows


def exact_counter_bytes(share: float, words: int, repeated_writes: int = 0) -> int:
    """The most bytes that one exact counter is likely to take. They start at one, and widen to suit the busiest row.

    Parameters
    ----------
    share : float
        The share of the rows that a write activates.
    words : int
        How many different words are written.
    repeated_writes : int
        The writes of words that are written more than once. All of those may land in one row.

    Examples
    --------
    >>> exact_counter_bytes(0.001, words=10_000), exact_counter_bytes(0.001, words=1, repeated_writes=200)
    (1, 3)
    """
    words_in_busiest_row = min(words, int(1.5 * share * words) + 30)  # well above the mean, to allow for chance
    size = smallest_integer(words_in_busiest_row + repeated_writes).itemsize
    if size == 1:
        return 1
    return size + size // 2  # while counters widen, the narrower ones are still there


def filled_memory_bytes(address_bits: int, locations: int, radius: int, words: int, counter_bytes: int = 1) -> int:
    """A uniform memory while so many random words are written to it, with exact counters or these if they are wider."""
    counter_bytes = max(counter_bytes, exact_counter_bytes(activation_probability(address_bits, radius), words))
    return locations * bytes_per_location(address_bits, address_bits, counter_bytes) + scan_bytes(locations, words)


def scan_bytes(locations: int, words: int) -> int:
    """The marks of the activated rows while a batch is written or read: a bit for each location and word.

    If the memory cuts the batch, one part's marks are still there while the next one's are made.
    """
    return min(locations * min(words, MOST_WORDS_AT_ONCE) // 8, 2 * _MOST_SCAN_BYTES) + _LISTED_ROW_BYTES * locations
