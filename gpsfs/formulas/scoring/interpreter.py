"""A tree's value in each row of a table.

The interpreter is a stack machine. It goes through a tree's prefix order backwards, so that the
arguments of a function are on the stack, the first one on top, when the function is reached:

    (- x 2)     push 2, push x, replace both by x - 2

Each step computes a whole block of rows, so the cost of interpreting a node is shared among them.
The values of a block lie in a register, which is a stretch of one array, and the stack only says
where they are. An input has a register of its own, and pushing it copies nothing. A value that is
the same in every row, as that of any subtree without an input, is computed for the first `WIDTH`
rows only.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gpsfs.formulas.functions import FUNCTIONS
from gpsfs.formulas.vocabulary import (
    CONSTANT_OPERATION,
    FIRST_INPUT_OPERATION,
    FUNCTION_OPERATIONS,
    is_input,
)
from gpsfs.gp.population import MAX_DEPTH, Genes
from gpsfs.jit.lanes import WIDTH, Lanes, aligned_zeros, load, store
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, helper, inlined, kernel

# A block has so few rows that the registers which a tree uses fit the first-level cache.
BLOCK_ROWS = 512

_ARITIES = np.array([function.arity for function in FUNCTIONS.values()])  # [operation]
_NO_BLOCK = -1  # in `loaded_blocks`, for a register that is still empty

# The two strides that an operand can have. A result has the larger of its arguments'.
_SAME_IN_ALL_ROWS = 0
_ONE_FOR_EACH_ROW = 1


class BlockInterpreter(NamedTuple):
    """The interpreter's inputs and working memory, for one thread."""

    operations: Array  # [opcode]: its operation; see `vocabulary.py`
    inputs: Array  # [input, row], padded
    registers: Array  # BLOCK_ROWS values for each input, and then for each level of the stack
    loaded_blocks: Array  # [input]: the first row of the block that its register holds
    stack_starts: Array  # [level]: the `start` of the operand there
    stack_strides: Array  # [level]: its `stride`

    @classmethod
    def create(cls, operations: Array, inputs: Array, tree_size: int) -> "BlockInterpreter":
        """An interpreter on these inputs, with room for trees of up to so many nodes."""
        # The stack holds at most one operand for each level of the tree.
        levels = min(tree_size, MAX_DEPTH) + 2
        return cls(
            operations=operations,
            inputs=inputs,
            registers=aligned_zeros((len(inputs) + levels) * BLOCK_ROWS),
            loaded_blocks=np.full(len(inputs), _NO_BLOCK),
            stack_starts=np.zeros(levels, np.int64),
            stack_strides=np.zeros(levels, np.int64),
        )


class _Operand(NamedTuple):
    """Where a subtree's values are. That of a row is `registers[start + row * stride]`."""

    start: int
    stride: int


def tree_values(operations: Array, inputs: Array, tree: Genes) -> Array:
    """One tree's value in each row of the padded `inputs`, in a new array."""
    interpreter = BlockInterpreter.create(operations, inputs, len(tree.opcodes))
    values = aligned_zeros(inputs.shape[1])
    fill_values(interpreter, tree, values)
    return values


@kernel
def fill_values(interpreter: BlockInterpreter, tree: Genes, values: Array) -> None:
    """Fill `values`, whose length is a multiple of `WIDTH`, with the tree's value in each row."""
    for first_row in range(0, len(values), BLOCK_ROWS):
        fill_block(interpreter, tree, first_row, values)


@helper
def fill_block(interpreter: BlockInterpreter, tree: Genes, first_row: int, values: Array) -> None:
    """Fill one block of `values`, the one that starts at `first_row`, with the tree's values."""
    rows = min(BLOCK_ROWS, len(values) - first_row)
    result = _run_tree(interpreter, tree, first_row, rows)
    for row in range(0, rows, WIDTH):
        store(values, first_row + row, _load_rows(interpreter.registers, result, row))


@inlined
def _run_tree(interpreter: BlockInterpreter, tree: Genes, first_row: int, rows: int) -> _Operand:
    """Compute the tree on so many rows from `first_row` on, and return where its values are."""
    height = 0  # of the stack
    unread_constants = len(tree.constants)
    for node in range(len(tree.opcodes) - 1, -1, -1):
        operation = interpreter.operations[tree.opcodes[node]]
        if is_input(operation):
            result = _load_input(interpreter, operation - FIRST_INPUT_OPERATION, first_row)
        elif operation == CONSTANT_OPERATION:
            unread_constants -= 1
            result = _Operand(_register_of_level(interpreter, height), _SAME_IN_ALL_ROWS)
            store(interpreter.registers, result.start, tree.constants[unread_constants])
        else:
            # Pop the arguments. If there is only one, it is both the first and the last.
            first = _operand_at(interpreter, height - 1)
            height -= _ARITIES[operation]
            last = _operand_at(interpreter, height)
            result = _Operand(
                _register_of_level(interpreter, height), max(first.stride, last.stride)
            )
            rows_to_compute = WIDTH if result.stride == _SAME_IN_ALL_ROWS else rows
            _apply(operation, interpreter.registers, first, last, result.start, rows_to_compute)

        interpreter.stack_starts[height] = result.start
        interpreter.stack_strides[height] = result.stride
        height += 1
    return _operand_at(interpreter, 0)


@inlined
def _load_input(interpreter: BlockInterpreter, column: int, first_row: int) -> _Operand:
    """The input's register, into which the block is copied unless an earlier node has done so."""
    start = column * BLOCK_ROWS
    if interpreter.loaded_blocks[column] != first_row:
        interpreter.loaded_blocks[column] = first_row
        rows = min(BLOCK_ROWS, interpreter.inputs.shape[1] - first_row)
        copy_range(interpreter.registers, start, interpreter.inputs[column], first_row, rows)
    return _Operand(start, _ONE_FOR_EACH_ROW)


@inlined
def _register_of_level(interpreter: BlockInterpreter, level: int) -> int:
    """The start of the register for the values that are computed at a level of the stack."""
    return (len(interpreter.inputs) + level) * BLOCK_ROWS


@inlined
def _operand_at(interpreter: BlockInterpreter, level: int) -> _Operand:
    """The operand at a level of the stack, whose bottom is level 0."""
    return _Operand(interpreter.stack_starts[level], interpreter.stack_strides[level])


@inlined
def _load_rows(registers: Array, operand: _Operand, row: int) -> Lanes:
    """The operand's values in the `WIDTH` rows of the block from `row` on."""
    return load(registers, operand.start + row * operand.stride)


# Compiled code can't look a function up in a table, so `_apply` is written out from the table,
# with a branch for each function. Its loops go from the last rows down, since the result takes the
# register of the last argument, whose first rows may stand for all rows.
_APPLY_HEAD = """
def apply(operation, registers, first, last, result_start, rows):
"""
_APPLY_BRANCH = """
    if operation == {operation}:
        for row in range(rows - WIDTH, -1, -WIDTH):
            store(registers, result_start + row, value_{operation}({arguments}))
        return
"""
_ARGUMENTS_BY_ARITY = {
    1: "load_rows(registers, first, row)",
    2: "load_rows(registers, first, row), load_rows(registers, last, row)",
}


def _write_apply() -> Callable[..., None]:
    """Make the function that computes any operation on its first and last argument.

    It fills so many rows of the register at `result_start`.
    """
    source = _APPLY_HEAD
    names: dict[str, Any] = {
        "__name__": __name__,
        "WIDTH": WIDTH,
        "store": store,
        "load_rows": _load_rows,
    }
    for function in FUNCTIONS.values():
        operation = FUNCTION_OPERATIONS[function.name]
        arguments = _ARGUMENTS_BY_ARITY[function.arity]
        source += _APPLY_BRANCH.format(operation=operation, arguments=arguments)
        names[f"value_{operation}"] = function.value

    exec(source, names)
    apply: Callable[..., None] = names["apply"]
    return apply


_apply = inlined(_write_apply())
