"""NumPy's pairwise sum for compiled code. numba adds from left to right, so it rounds differently.

NumPy adds the numbers in this order:

    sum(values) = block_sum(values)                          for up to 128 values
    sum(values) = sum(values[:half]) + sum(values[half:])    where `half` is a multiple of 8

`block_sum` keeps eight interleaved sums, adds those in pairs, and then adds the values left over.
"""

import numpy as np

from gpsfs.jit.extensions.decorators import users_inlined
from gpsfs.jit.extensions.giving_up import give_up_if
from gpsfs.jit.policy import Array, helper

_BLOCK_LENGTH = 128
_INTERLEAVED_SUMS = 8
_MOST_HALVINGS = 64  # a length has no more bits


@users_inlined
def pairwise_sum(array: Array) -> float:
    """`np.sum(array)` for floats, to the last bit."""
    values = array.ravel()
    if len(values) <= _BLOCK_LENGTH:
        return _block_sum(values)

    # numba can't cache recursion, so the halvings that are under way are kept on a stack.
    second_lengths = np.empty(_MOST_HALVINGS, np.int64)  # 0 once the second half is begun
    first_sums = np.empty(_MOST_HALVINGS)
    depth = 0
    start = 0
    length = len(values)
    while True:
        # Go down into first halves until one is a block.
        while length > _BLOCK_LENGTH:
            half = length // 2 // _INTERLEAVED_SUMS * _INTERLEAVED_SUMS
            second_lengths[depth] = length - half
            depth += 1
            length = half
        total = _block_sum(values[start : start + length])
        start += length

        # Go up through the halvings whose second half ends with this block.
        while depth > 0 and second_lengths[depth - 1] == 0:
            depth -= 1
            total += first_sums[depth]
        if depth == 0:
            return total

        # The total is that of a first half. Begin the second.
        first_sums[depth - 1] = total
        length = second_lengths[depth - 1]
        second_lengths[depth - 1] = 0


@users_inlined
def pairwise_mean(array: Array) -> float:
    """`np.mean(array)` for floats, to the last bit."""
    give_up_if(array.size == 0)  # that is left to Python
    return pairwise_sum(array) / array.size


@helper
def _block_sum(values: Array) -> float:
    """The sum of one block."""
    end = len(values) // _INTERLEAVED_SUMS * _INTERLEAVED_SUMS
    total = _four_interleaved_sums(values, 0, end) + _four_interleaved_sums(values, 4, end)
    for index in range(end, len(values)):
        total += values[index]
    return total


@helper
def _four_interleaved_sums(values: Array, first: int, end: int) -> float:
    """The total of four of the eight sums over `values[:end]`, from the one at `first` on."""
    sum0 = 0.0
    sum1 = 0.0
    sum2 = 0.0
    sum3 = 0.0
    for index in range(first, end, _INTERLEAVED_SUMS):
        sum0 += values[index]
        sum1 += values[index + 1]
        sum2 += values[index + 2]
        sum3 += values[index + 3]
    return (sum0 + sum1) + (sum2 + sum3)
