"""Hashes, and a table from integers to indices in an array that the caller owns."""

import numpy as np

from gpsfs.jit.policy import Array, inlined

GAMMA = np.uint64(0x9E3779B97F4A7C15)
_ENTRY = np.dtype([("key", "i8"), ("value", "i8")])


@inlined
def mix(bits: np.uint64) -> np.uint64:
    """SplitMix64's scrambler."""
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def absorb(digest: int, part: int) -> int:
    """The hash of a sequence, from the hash of all but its last part."""
    return int(np.int64(mix(np.uint64(digest) * GAMMA + np.uint64(part) + GAMMA)))


@inlined
def bits(value: float) -> int:
    return int(np.float64(value).view(np.int64))


def hash_table(most_keys: int) -> Array:
    """An empty table. A negative value marks a free entry."""
    table = np.empty(2 << (3 * most_keys // 2).bit_length(), np.int64)
    table.fill(-1)
    return table.view(_ENTRY)


@inlined
def find_slot(table: Array, key: int) -> int:
    """The entry that holds the key, or the free one where it belongs."""
    last = len(table) - 1
    slot = np.int64((np.uint64(key) * GAMMA) >> np.uint64(32)) & last
    while table[slot].value >= 0 and table[slot].key != key:
        slot = (slot + 1) & last
    return int(slot)
