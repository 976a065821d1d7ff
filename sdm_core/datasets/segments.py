"""The capital letters in a font of 14 segments, and how frequent each is in English.

`BITS` has a row for each of `LETTERS` and a column for each of `SEGMENTS`. `ENGLISH` has each letter's frequency in
percent, which serves as a prior.

References
----------
The font is from Rumelhart & Siple (1974), and the frequencies are from Lewand (2000).

Examples
--------
>>> [segment for segment, bit in zip(SEGMENTS, BITS[LETTERS.index("L")]) if bit]
['lower left', 'upper left', 'bottom']
>>> LETTERS[ENGLISH.argmax()]
'E'
"""

import numpy as np

# Each segment in bit order: its name, and its ends (x, y, x, y) on a grid that is 2 wide and 2 high, from the top left.
SEGMENTS = {
    "lower left": (0, 1, 0, 2),
    "upper left": (0, 0, 0, 1),
    "top": (0, 0, 2, 0),
    "upper right": (2, 0, 2, 1),
    "lower right": (2, 1, 2, 2),
    "bottom": (0, 2, 2, 2),
    "middle left": (0, 1, 1, 1),
    "upper centre": (1, 0, 1, 1),
    "middle right": (1, 1, 2, 1),
    "lower centre": (1, 1, 1, 2),
    "upper left diagonal": (0, 0, 1, 1),
    "upper right diagonal": (2, 0, 1, 1),
    "lower right diagonal": (1, 1, 2, 2),
    "lower left diagonal": (1, 1, 0, 2),
}
_FONT = """
    A 11111010100000  8.167    J 10011100000000 0.153    S 01101110100000 6.327
    B 00111101110000  1.492    K 11000010000110 0.772    T 00100001010000 9.056
    C 11100100000000  2.782    L 11000100000000 4.025    U 11011100000000 2.758
    D 00111101010000  4.253    M 11011000001100 2.406    V 11000000000101 0.978
    E 11100110000000 12.702    N 11011000001010 6.749    W 11011000000011 2.361
    F 11100010000000  2.228    O 11111100000000 7.507    X 00000000001111 0.150
    G 11101100100000  2.015    P 11110010100000 1.929    Y 00000000011100 1.974
    H 11011010100000  6.094    Q 11111100000010 0.095    Z 00100100000101 0.074
    I 00100101010000  6.966    R 11110010100010 5.987
"""
_ENTRIES = sorted(np.reshape(_FONT.split(), (-1, 3)).tolist())  # letter, bits and percent, from A to Z

LETTERS: tuple[str, ...] = tuple(letter for letter, _, _ in _ENTRIES)
BITS = np.array([list(bits) for _, bits, _ in _ENTRIES]).astype(np.uint8)
ENGLISH = np.array([float(percent) for _, _, percent in _ENTRIES])
BITS.flags.writeable = False
ENGLISH.flags.writeable = False
