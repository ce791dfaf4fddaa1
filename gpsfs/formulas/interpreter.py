"""A tree's values on a block of rows, each node computed across all of them."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.gp.population import MAX_DEPTH, Genes
from gpsfs.jit.elementary import (
    LARGEST_ANGLE,
    cosine,
    exponential,
    hyperbolic_tangent,
    logarithm,
    sine,
)
from gpsfs.jit.lanes import WIDTH, Lanes, aligned, every, load, magnitude, root, store, where
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, helper, inlined, kernel, signed

BLOCK = 512  # rows; the slots that a tree uses then fit the first-level cache


class Operation(IntEnum):
    """Those with two arguments come first, and terminals last. Input i is INPUT + i."""

    MULTIPLY = 0
    DIVIDE = 1
    ADD = 2
    SUBTRACT = 3
    POW = 4
    SIN = 5
    COS = 6
    EXP = 7
    RLOG = 8
    SQRT = 9
    SQUARE = 10
    ABS = 11
    TANH = 12
    CONSTANT = 13
    INPUT = 14

    @property
    def arity(self) -> int:
        return 2 if self < Operation.SIN else 1


FUNCTIONS = {
    "*": Operation.MULTIPLY,
    "/": Operation.DIVIDE,
    "+": Operation.ADD,
    "-": Operation.SUBTRACT,
    "sin": Operation.SIN,
    "cos": Operation.COS,
    "exp": Operation.EXP,
    "rlog": Operation.RLOG,
    "sqrt": Operation.SQRT,
    "square": Operation.SQUARE,
    "abs": Operation.ABS,
    "tanh": Operation.TANH,
    "pow": Operation.POW,
}


def vocabulary(
    functions: Sequence[str], inputs: Sequence[str], has_constants: bool
) -> tuple[Language, Array]:
    """The language, and each opcode's operation."""
    meanings: dict[Primitive, int] = {
        Primitive(name, "number", ("number",) * FUNCTIONS[name].arity): FUNCTIONS[name]
        for name in functions
    }
    meanings |= {Primitive(name, "number"): Operation.INPUT + i for i, name in enumerate(inputs)}
    if has_constants:
        constant = Primitive("constant", "number", parameter=True, constant=Constant(-1, 1))
        meanings[constant] = Operation.CONSTANT
    tree = Tree("TREE", "number", tuple(primitive.name for primitive in meanings))
    return Language(list(meanings), [tree]), np.array([*meanings.values()])


class Operand(NamedTuple):
    start: int
    mask: int  # of the row: all ones, or 0 for a value that is the same in every row


class Sheet(NamedTuple):
    """Slots of BLOCK values: first the inputs' current rows, then a stack."""

    operations: Array  # [opcode]
    inputs: Array  # [input, row], padded to whole lanes
    values: Array
    loaded: Array  # [input]: the first row of the block that its slot holds
    starts: Array  # [stack level]
    masks: Array

    @classmethod
    def empty(cls, operations: Array, inputs: Array, tree_size: int) -> "Sheet":
        levels = min(tree_size, MAX_DEPTH) + 2
        values, loaded = aligned((len(inputs) + levels) * BLOCK), np.full(len(inputs), -1)
        return cls(operations, inputs, values, loaded, *np.zeros((2, levels + 1), np.int64))


def in_lanes(columns: Array) -> Array:
    """Padded with copies of the last row."""
    rows = columns.shape[-1]
    padded = aligned(*columns.shape[:-1], rows + -rows % WIDTH)
    padded[..., :rows], padded[..., rows:] = columns, columns[..., -1:]
    return padded


@kernel
def tabulate(sheet: Sheet, tree: Genes, outputs: Array) -> None:
    """The tree's values on as many rows as `outputs` has room for, in whole lanes."""
    for start in range(0, len(outputs), BLOCK):
        tabulate_block(sheet, tree, start, outputs)


@helper
def tabulate_block(sheet: Sheet, tree: Genes, start: int, outputs: Array) -> None:
    rows = min(BLOCK, len(outputs) - start)
    result = _calculate(sheet, tree, start, rows)
    for row in range(0, rows, WIDTH):
        store(outputs, start + row, at(sheet.values, result, row))


@inlined
def _calculate(sheet: Sheet, tree: Genes, start: int, rows: int) -> Operand:
    values, starts, masks, inputs = sheet.values, sheet.starts, sheet.masks, len(sheet.inputs)
    top, unread = 0, len(tree.constants)
    for index in range(len(tree.opcodes) - 1, -1, -1):
        operation = signed(sheet.operations[tree.opcodes[index]])
        if operation >= Operation.INPUT:
            top, column = top + 1, operation - Operation.INPUT
            starts[top], masks[top] = column * BLOCK, -1
            if sheet.loaded[column] != start:
                sheet.loaded[column], count = start, min(BLOCK, sheet.inputs.shape[1] - start)
                copy_range(values, starts[top], sheet.inputs[column], start, count)
        elif operation == Operation.CONSTANT:
            top, unread = top + 1, unread - 1
            starts[top], masks[top] = (inputs + top - 1) * BLOCK, 0
            store(values, starts[top], tree.constants[unread])
        else:
            left = Operand(starts[top], masks[top])
            top -= operation < Operation.SIN
            right = Operand(starts[top], masks[top])
            starts[top], masks[top] = (inputs + top - 1) * BLOCK, left.mask | right.mask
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
    elif operation == Operation.SQRT:
        for row in rows:
            store(values, result + row, root(magnitude(at(values, left, row))))
    elif operation == Operation.SQUARE:
        for row in rows:
            store(values, result + row, at(values, left, row) * at(values, left, row))
    elif operation == Operation.ABS:
        for row in rows:
            store(values, result + row, magnitude(at(values, left, row)))
    elif operation == Operation.TANH:
        for row in rows:
            store(values, result + row, hyperbolic_tangent(at(values, left, row)))
    elif operation == Operation.POW:
        for row in rows:
            size = magnitude(at(values, left, row))
            power = exponential(at(values, right, row) * logarithm(size))
            store(values, result + row, where(size < 5e-324, 0.0, power))
    else:
        for row in rows:
            _wave(values, left.start + (row & left.mask), result + row, operation == Operation.SIN)


@inlined
def _wave(values: Array, source: int, result: int, is_sine: bool) -> None:
    """The few huge angles go to the system's slow functions, one by one."""
    angle = load(values, source)
    wave = sine(angle) if is_sine else cosine(angle)
    is_huge = magnitude(angle) > LARGEST_ANGLE
    if every(~is_huge):
        store(values, result, wave)
    else:
        store(values, result, where(is_huge & (magnitude(angle) < math.inf), angle, wave))
        for index in range(result, result + WIDTH):
            value = values[index]
            if abs(value) > LARGEST_ANGLE:
                values[index] = math.sin(value) if is_sine else math.cos(value)


@inlined
def at(values: Array, operand: Operand, row: int) -> Lanes:
    return load(values, operand.start + (row & operand.mask))
