"""The worked example in Kanerva's *A Cerebellar-Model Associative Memory as a Generalized Random-Access Memory*."""

RADIUS = 3
ADDRESSES = (
    *("1101100111", "1010101010", "0000011110", "0011011001", "1011101100", "0010101111"),
    *("1101101101", "0100000110", "0110101001", "1011010110", "1100010111", "1111110011"),
)
WRITES = (("1011001010", "1011101010"), ("0101010110", "0001110101"))  # address, data
