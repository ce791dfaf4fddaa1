"""Hashes, and a table from integers to indices in an array that the caller owns.

The table is an array of entries with a `key` and a `value`. It is used like this:

    index = find_entry(table, key)
    if table[index].value < 0:  # the key is new
        table[index].key = key
        table[index].value = value
"""

import numpy as np

from gpsfs.jit.policy import Array, inlined

# 2^64 divided by the golden ratio. Its multiples spread evenly over all 64-bit numbers.
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_ENTRY = np.dtype([("key", "i8"), ("value", "i8")])


@inlined
def scramble(bits: np.uint64) -> np.uint64:
    """Scramble 64 bits so that each affects all the others. The constants are SplitMix64's."""
    bits ^= bits >> np.uint64(30)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def extend_hash(digest: int, part: int) -> int:
    """The hash of a sequence, from its last `part` and the `digest` of all the parts before."""
    combined = np.uint64(digest) * GOLDEN_GAMMA + np.uint64(part) + GOLDEN_GAMMA
    return int(np.int64(scramble(combined)))


@inlined
def bits_of_float(value: float) -> int:
    """The 64 bits of a float as an integer, which can be hashed."""
    return int(np.float64(value).view(np.int64))


def hash_table(most_keys: int) -> Array:
    """An empty table with room for so many keys. A negative value marks a free entry."""
    # A third of the entries or more stay free, so that searches are short.
    least_length = 3 * most_keys // 2
    length = 2 ** least_length.bit_length()

    keys_and_values = np.full(2 * length, -1, np.int64)
    return keys_and_values.view(_ENTRY)


@inlined
def find_entry(table: Array, key: int) -> int:
    """The index of the entry that holds the key, or of the free one where it belongs."""
    index_mask = len(table) - 1  # the length is a power of two, so `& index_mask` wraps around
    hashed = (np.uint64(key) * GOLDEN_GAMMA) >> np.uint64(32)  # a product's high bits mix best

    index = np.int64(hashed) & index_mask
    while table[index].value >= 0 and table[index].key != key:
        index = (index + 1) & index_mask
    return int(index)
