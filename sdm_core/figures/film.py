"""How a figure plays. Its frames are all in the figure itself, so playing needs no server."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Film:
    """The frames of a figure. At rest, and in a report, the figure shows the last one.

    Parameters
    ----------
    count : int
        How many frames there are.
    seconds : float
        How long each is shown.
    captions : tuple of str
        A short text for each frame, or none at all.
    stages : tuple of str
        A name for each frame, which gets a button. Without names there is a slider.
    starts, loops : bool
        Whether it plays as soon as it appears, and whether it then goes round. Under reduced motion it does not start.

    Examples
    --------
    >>> Film(2, stages=("Compare", "Select")).seconds
    0.8
    """

    count: int
    seconds: float = 0.8
    captions: tuple[str, ...] = ()
    stages: tuple[str, ...] = ()
    starts: bool = False
    loops: bool = False
