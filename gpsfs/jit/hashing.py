"""A hash table from integers to indices, in an array that the caller owns."""

import numpy as np

from gpsfs.jit.policy import Array, inlined

_ENTRY = np.dtype([("key", "i8"), ("value", "i8")])


def hash_table(most_keys: int) -> Array:
    """An empty table. A negative value marks a free entry."""
    return np.full(2 << (2 * most_keys).bit_length(), -1, np.int64).view(_ENTRY)


@inlined
def find_slot(table: Array, key: int) -> int:
    """The entry that holds the key, or the free one where it belongs."""
    last = len(table) - 1
    slot = np.int64((np.uint64(key) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(32)) & last
    while table[slot].value >= 0 and table[slot].key != key:
        slot = (slot + 1) & last
    return int(slot)
