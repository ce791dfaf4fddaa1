"""Koza's 11-multiplexer. Each integer holds 64 of the 2,048 cases, a bit each."""

from typing import Any

import numpy as np

from gpsfs.compiler.definition import problem
from gpsfs.compiler.task import Task
from gpsfs.jit.policy import Array

CASES = 2048


def and_(a: int, b: int) -> int:
    return a & b


def or_(a: int, b: int) -> int:
    return a | b


def not_(a: int) -> int:
    return ~a


def if_(condition: int, then: int, otherwise: int) -> int:
    return condition & then | ~condition & otherwise


def count_bits(word: int) -> int:
    count = 0
    for part in (word & 0xFFFFFFFF, word >> 32 & 0xFFFFFFFF):
        part -= part >> 1 & 0x55555555
        part = (part & 0x33333333) + (part >> 2 & 0x33333333)
        count += ((part + (part >> 4) & 0x0F0F0F0F) * 0x01010101 >> 24) & 0xFF
    return count


def wrong_cases(program: Any, data: tuple[Array, Array], errors: Array) -> tuple[int, int]:
    inputs, wanted = data
    wrong = 0
    for word, output in enumerate(program.map(inputs)):
        misses = output ^ wanted[word]
        wrong += count_bits(misses)
        for bit in range(64 if len(errors) else 0):
            errors[64 * word + bit] = misses >> bit & 1
    return wrong, CASES - wrong


@problem
def multiplexer() -> Task:
    case = np.arange(CASES)
    lines = case >> np.arange(11)[:, None] & 1
    words = np.packbits([*lines, lines[3 + case % 8, case]], axis=1).view(np.int64)
    return Task(
        primitives=[and_, or_, not_, if_],
        inputs=dict.fromkeys(["a0", "a1", "a2", *(f"d{line}" for line in range(8))], int),
        returns=int,
        fitness=wrong_cases,
        data=(words[:-1].T.copy(), words[-1].copy()),
        fitness_cases=CASES,
        raw=lambda standardized, hits: hits,
    )
