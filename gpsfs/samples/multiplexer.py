"""Koza's 11-multiplexer: three address lines choose which of eight data lines is the output.

Each of the 2,048 settings of the lines is a case. The primitives work on 64 cases at once: a word
is an integer that has a line's value in each of those cases, one in each bit.

`program` is an evolved tree, and `program.map(inputs)` gives its output for each row of `inputs`.
"""

from typing import Any

import numpy as np

from gpsfs.compiler.definition import problem
from gpsfs.compiler.task import Task, primitive
from gpsfs.jit.policy import Array

ADDRESS_LINES = ("a0", "a1", "a2")  # a0 is the lowest bit of the address
DATA_LINES = ("d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7")
LINES = ADDRESS_LINES + DATA_LINES
CASES = 2 ** len(LINES)
CASES_IN_WORD = 64
ONES_IN_BYTE = np.array([byte.bit_count() for byte in range(256)])


@primitive(commutative=True, associative=True)
def and_(a: int, b: int) -> int:
    """True in the cases in which both are."""
    return a & b


@primitive(commutative=True, associative=True)
def or_(a: int, b: int) -> int:
    """True in the cases in which either is."""
    return a | b


def not_(a: int) -> int:
    """True in the cases in which `a` is not."""
    return ~a


def if_(condition: int, then: int, otherwise: int) -> int:
    """`then` in the cases in which the condition is true, and `otherwise` in the rest."""
    return (condition & then) | (~condition & otherwise)


def count_ones(word: int) -> int:
    """How many of a word's bits are 1. Compiled code has no `int.bit_count`."""
    ones = 0
    for shift in range(0, CASES_IN_WORD, 8):
        byte = (word >> shift) & 0xFF
        ones += ONES_IN_BYTE[byte]
    return ones


def wrong_cases(program: Any, data: tuple[Array, Array], errors: Array) -> tuple[int, int]:
    """The fitness: in how many cases the output is wrong, and in how many it is right.

    It also fills `errors` with a 1 for each wrong case and a 0 for each right one, unless
    selection has no use for them and the array is empty.
    """
    inputs, right_outputs = data
    wrong = 0
    for word, output in enumerate(program.map(inputs)):
        wrong_bits = output ^ right_outputs[word]
        wrong += count_ones(wrong_bits)
        if len(errors) > 0:
            for bit in range(CASES_IN_WORD):
                errors[word * CASES_IN_WORD + bit] = (wrong_bits >> bit) & 1
    return wrong, CASES - wrong


def as_words(bits: Array) -> Array:
    """A 0 or a 1 for each case, packed into words."""
    return np.packbits(bits).view(np.int64)


@problem
def multiplexer() -> Task:
    """The task, in which the bits of a case's number are the values of the lines."""
    cases = np.arange(CASES)
    values = np.array([(cases >> line) & 1 for line in range(len(LINES))])  # [line, case]
    addresses = cases % len(DATA_LINES)
    right_outputs = values[len(ADDRESS_LINES) + addresses, cases]
    inputs = np.column_stack([as_words(line_values) for line_values in values])  # [word, line]

    return Task(
        primitives=[and_, or_, not_, if_],
        inputs=dict.fromkeys(LINES, int),
        returns=int,
        fitness=wrong_cases,
        data=(inputs, as_words(right_outputs)),
        fitness_cases=CASES,
        raw=lambda standardized, hits: hits,
    )
