"""A tree's values on a block of rows, each node computed across all of them."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.gp.population import Genes
from gpsfs.jit.elementary import LARGEST_ANGLE, cosine, exponential, logarithm, sine
from gpsfs.jit.lanes import WIDTH, Lanes, aligned, every, load, magnitude, store, where
from gpsfs.jit.policy import Array, inlined, signed

BLOCK = 256  # rows; the slots that a tree uses then fit the first-level cache


class Operation(IntEnum):
    """Those with two arguments come first, and terminals last. Input i is INPUT + i."""

    MULTIPLY = 0
    DIVIDE = 1
    ADD = 2
    SUBTRACT = 3
    SIN = 4
    COS = 5
    EXP = 6
    RLOG = 7
    CONSTANT = 8
    INPUT = 9


FUNCTIONS = {
    "*": Operation.MULTIPLY,
    "/": Operation.DIVIDE,
    "+": Operation.ADD,
    "-": Operation.SUBTRACT,
    "sin": Operation.SIN,
    "cos": Operation.COS,
    "exp": Operation.EXP,
    "rlog": Operation.RLOG,
}


def arity(operation: Operation) -> int:
    return 2 if operation < Operation.SIN else 1


class Operand(NamedTuple):
    start: int
    mask: int  # of the row: all ones, or 0 for a value that is the same in every row


class Sheet(NamedTuple):
    """Slots of BLOCK values: first the inputs' current rows, then a stack."""

    operations: Array  # [opcode]
    inputs: int
    values: Array
    starts: Array  # [stack level]
    masks: Array

    @classmethod
    def empty(cls, operations: Array, inputs: int, levels: int) -> "Sheet":
        return cls(
            operations,
            inputs,
            aligned((inputs + levels) * BLOCK),
            *np.zeros((2, levels + 1), np.int64),
        )


@inlined
def calculate(sheet: Sheet, tree: Genes, rows: int) -> Operand:
    """Where the tree's values are, for the rows that the inputs' slots hold."""
    values, starts, masks = sheet.values, sheet.starts, sheet.masks
    top, unread = 0, len(tree.constants)
    for index in range(len(tree.opcodes) - 1, -1, -1):
        operation = signed(sheet.operations[tree.opcodes[index]])
        if operation >= Operation.INPUT:
            top += 1
            starts[top], masks[top] = (operation - Operation.INPUT) * BLOCK, -1
        elif operation == Operation.CONSTANT:
            top, unread = top + 1, unread - 1
            starts[top], masks[top] = (sheet.inputs + top - 1) * BLOCK, 0
            store(values, starts[top], tree.constants[unread])
        else:
            left = Operand(starts[top], masks[top])
            top -= operation < Operation.SIN
            right = Operand(starts[top], masks[top])
            starts[top], masks[top] = (sheet.inputs + top - 1) * BLOCK, left.mask | right.mask
            _apply(operation, values, left, right, starts[top], (rows - 1) & masks[top] & -WIDTH)
    return Operand(starts[1], masks[1])


@inlined
def _apply(
    operation: int, values: Array, left: Operand, right: Operand, result: int, last: int
) -> None:
    """From the last rows down, since the result may lie over an operand that all rows read."""
    rows = range(last, -1, -WIDTH)
    if operation == Operation.MULTIPLY:
        for row in rows:
            store(values, result + row, at(values, left, row) * at(values, right, row))
    elif operation == Operation.ADD:
        for row in rows:
            store(values, result + row, at(values, left, row) + at(values, right, row))
    elif operation == Operation.SUBTRACT:
        for row in rows:
            store(values, result + row, at(values, left, row) - at(values, right, row))
    elif operation == Operation.DIVIDE:
        for row in rows:
            divisor = at(values, right, row)
            is_zero = magnitude(divisor) < 5e-324
            store(values, result + row, where(is_zero, 1.0, at(values, left, row) / divisor))
    elif operation == Operation.EXP:
        for row in rows:
            store(values, result + row, exponential(at(values, left, row)))
    elif operation == Operation.RLOG:
        for row in rows:
            size = magnitude(at(values, left, row))
            store(values, result + row, where(size < 5e-324, 0.0, logarithm(size)))
    else:
        for row in rows:
            _wave(values, left.start + (row & left.mask), result + row, operation == Operation.SIN)


@inlined
def _wave(values: Array, source: int, result: int, is_sine: bool) -> None:
    angle = load(values, source)
    if every(~(magnitude(angle) > LARGEST_ANGLE)):
        store(values, result, sine(angle) if is_sine else cosine(angle))
    else:
        for lane in range(WIDTH):
            value = values[source + lane]
            values[result + lane] = math.sin(value) if is_sine else math.cos(value)


@inlined
def at(values: Array, operand: Operand, row: int) -> Lanes:
    return load(values, operand.start + (row & operand.mask))
