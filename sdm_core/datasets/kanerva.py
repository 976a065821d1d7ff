"""Kanerva's worked example: twelve locations of ten bits, and two writes. It is small enough to follow by hand.

References
----------
Kanerva, *A Cerebellar-Model Associative Memory as a Generalized Random-Access Memory*, Figures 6 and 7.

Examples
--------
>>> from sdm_core import Memory, format_bits
>>> memory = Memory.from_addresses(ADDRESSES, RADIUS)
>>> for address, data in WRITES:
...     _ = memory.write(address, data)
>>> format_bits(memory.read("0101010110"))
'0001110101'
"""

RADIUS = 3
ADDRESSES = (
    "1101100111",
    "1010101010",
    "0000011110",
    "0011011001",
    "1011101100",
    "0010101111",
    "1101101101",
    "0100000110",
    "0110101001",
    "1011010110",
    "1100010111",
    "1111110011",
)
WRITES = (  # address, data
    ("1011001010", "1011101010"),
    ("0101010110", "0001110101"),
)
