"""The experiments, one module for each view of the app.

Every module has the same three names. ``Settings`` holds all that decides the outcome, ``run(settings)`` does the
experiment, and its ``Result`` has a ``summary`` in words, its headline numbers as ``measures``, and a ``table()``.
`sweep` gives the measures of many runs.

Examples
--------
>>> from sdm_core.experiments import overflow
>>> overflow.run(overflow.Settings(votes=200)).summary
'The 8-bit integer wraps at vote 128: 127 becomes −128. ...'
"""

from sdm_core.experiments._shared.sweeping import sweep

__all__ = ["sweep"]
