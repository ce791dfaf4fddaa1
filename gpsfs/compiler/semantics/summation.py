"""NumPy's pairwise sum for compiled code. numba adds from left to right, and rounds otherwise."""

import numpy as np

from gpsfs.compiler.semantics.arithmetic import exposed
from gpsfs.compiler.semantics.fallback import give_up_if
from gpsfs.jit.policy import Array, helper

_BLOCK = 128  # NumPy halves a longer stretch
_WAYS = 8  # and adds a block in so many interleaved sums


@exposed
def pairwise_sum(array: Array) -> float:
    values = array.ravel()
    if len(values) <= _BLOCK:
        return _block_sum(values)
    # A stack in place of recursion: the second halves that wait, and the sums of the first.
    waiting = np.empty(64, np.int64)
    firsts = np.empty(64)
    depth, start, length = 0, 0, len(values)
    while True:
        while length > _BLOCK:
            half = length // 2 // _WAYS * _WAYS
            waiting[depth] = length - half
            depth += 1
            length = half
        total = _block_sum(values[start : start + length])
        start += length
        while depth and not waiting[depth - 1]:
            depth -= 1
            total += firsts[depth]
        if not depth:
            return total
        firsts[depth - 1] = total
        length = waiting[depth - 1]
        waiting[depth - 1] = 0


@exposed
def pairwise_mean(array: Array) -> float:
    give_up_if(array.size == 0)
    return pairwise_sum(array) / array.size


@helper
def _block_sum(values: Array) -> float:
    whole = len(values) // _WAYS * _WAYS
    total = _four_ways(values, 0, whole) + _four_ways(values, 4, whole)
    for index in range(whole, len(values)):
        total += values[index]
    return total


@helper
def _four_ways(values: Array, first: int, end: int) -> float:
    a = b = c = d = 0.0
    for index in range(first, end, _WAYS):
        a += values[index]
        b += values[index + 1]
        c += values[index + 2]
        d += values[index + 3]
    return (a + b) + (c + d)
