"""The equations of one write or one read, with the numbers that are in the picture."""

import numpy as np

from sdm_core._wording import count_of
from sdm_core.experiments.machine import Result
from sdm_core.reads import threshold

_MOST_TERMS = 12  # a longer sum or set is not written out


def equations(result: Result) -> str:
    """Work through each stage for one row and one bit: those that are selected, or else the nearest row and bit 0.

    Parameters
    ----------
    result : machine.Result
        From `sdm_core.experiments.machine.run`.

    Returns
    -------
    str
        Markdown, with LaTeX between dollar signs.

    Examples
    --------
    >>> from sdm_core.experiments.machine import Settings, run
    >>> "= (-1) + (-1) + 0 + (-1) = -3$" in equations(run(Settings()))
    True
    """
    settings = result.settings
    rows = result.rows.tolist()
    index = rows.index(settings.row) if settings.row in rows else int(np.argmin(result.distances))
    bit = settings.bit or 0
    stages = [_compare(result, index), _select(result)]
    stages += [_vote(result, index, bit)] if settings.step else [_sum(result, bit), _threshold(result, bit)]
    symbols = (
        f"The memory has $M = {settings.locations}$ locations, or rows. Row $i$ has a hard address $a_i$ of "
        f"$N = {settings.address_bits}$ bits, and a counter $c_{{i,j}}$ for each bit $j$. The address register holds "
        "$x$, which a read calls its **cue**. Bits and rows are counted from 0. Click a counter to work through it."
    )
    return "\n\n".join([symbols, *stages])


def _number(value: float) -> str:
    return str(round(value)) if value == round(value) else np.format_float_positional(value, 4, fractional=False)


def _terms(values: list[float]) -> str:
    """A sum written out and followed by an equals sign; or nothing, if it has one term or too many."""
    if not 1 < len(values) <= _MOST_TERMS:
        return ""
    return " + ".join(f"({_number(value)})" if value < 0 else _number(value) for value in values) + " = "


def _compare(result: Result, index: int) -> str:
    row = result.rows[index]
    terms = _terms((result.addresses[index] ^ result.address).tolist())
    return (
        "**Compare.** The **Hamming distance** counts the bits in which two words differ: "
        rf"$d_i = \sum_j |x_j - a_{{i,j}}|$. For row {row}, $d_{{{row}}} = {terms}{result.distances[index]}$."
    )


def _select(result: Result) -> str:
    radius = result.settings.radius
    members = ""
    if result.active.sum() == result.activated <= _MOST_TERMS:
        members = rf" = \{{{', '.join(map(str, result.rows[result.active]))}\}}"
    return (
        f"**Select.** The rows within the radius $r = {radius}$ are **activated**: "
        rf"$A = \{{i : d_i \le {radius}\}}{members}$, which has {count_of(result.activated, 'row')}."
    )


def _vote(result: Result, index: int, bit: int) -> str:
    row = result.rows[index]
    counter = f"c_{{{row},{bit}}}"
    before, after = _number(result.counters_before[index, bit]), _number(result.counters[index, bit])
    if result.active[index]:
        outcome = f"Under the rule {result.settings.rule}, this write takes ${counter}$ from ${before}$ to ${after}$."
    else:
        outcome = f"Row {row} is not in $A$, so ${counter} = {after}$ gets no vote."
    data = int(result.data[bit])
    return (
        r"**Vote.** Bit $j$ of the data $w$ casts the **vote** $v_j = 2 w_j - 1$ in each row of $A$. An exact counter "
        r"adds it, each time that the word is written: $c_{i,j} \leftarrow c_{i,j} + v_j$. "
        rf"Here $v_{{{bit}}} = 2 \cdot {data} - 1 = {2 * data - 1:+}$. {outcome}"
    )


def _sum(result: Result, bit: int) -> str:
    are_all_on_show = result.active.sum() == result.activated
    terms = _terms(result.counters[result.active, bit].tolist()) if are_all_on_show else ""
    return (
        r"**Sum.** Each column is added up over the activated rows: $s_j = \sum_{i \in A} c_{i,j}$. "
        f"For bit {bit}, $s_{{{bit}}} = {terms}{_number(result.sums[bit])}$."
    )


def _threshold(result: Result, bit: int) -> str:
    if result.empty:
        outcome = "No row of $A$ was ever written, so this read has no output."
    else:
        outcome = f"Here $s_{{{bit}}} = {_number(result.sums[bit])}$, so $z_{{{bit}}} = {threshold(result.sums)[bit]}$."
    return (
        r"**Threshold.** The output is $z_j = 0$ if $s_j < 0$, and $z_j = 1$ otherwise. "
        f"{outcome} A tie, $s_j = 0$, reads as 1 here and as 0 in Kanerva's book, so ties are marked."
    )
