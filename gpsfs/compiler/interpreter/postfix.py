"""An individual as postfix code, in which arguments are evaluated from left to right.

A tree is stored in prefix order. In its code, each function follows its arguments:

    (add x (negate y))       x  y  negate  add  RETURN

A lazy argument is evaluated only when its function uses it. It becomes DEFER, its own code, and
RETURN. DEFER leaves a note of where that code is, and jumps over it. With two lazy arguments:

    (if_food left right)     DEFER left RETURN  DEFER right RETURN  if_food  RETURN
"""

from typing import NamedTuple

import numpy as np

from gpsfs.compiler.interpreter.layout import TaskLayout
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.policy import Array, helper, inlined, kernel

# The instructions. That of a primitive is FIRST_OPCODE plus its opcode.
RETURN = 0
DEFER = 1
FIRST_OPCODE = 2

_MOST_INSTRUCTIONS_PER_NODE = 3  # its own, and DEFER and RETURN if it is a lazy argument

# A function whose arguments are still being translated.
_OPEN_CALL = np.dtype(
    [
        ("opcode", "i8"),
        ("argument", "i8"),  # the number of the argument that is under way
        ("defer_position", "i8"),  # where its DEFER is, if that argument is lazy
    ]
)


class Code(NamedTuple):
    """The postfix code of one individual's trees, one after another."""

    instructions: Array  # [position]
    operands: Array  # [position]: a node's constant, or the position that a DEFER jumps to
    tree_starts: Array  # [tree]: the position of its first instruction


class Translator(NamedTuple):
    """The tables and the memory that `translate` needs, and the `code` that it fills."""

    primitives: Array  # [opcode]: the grammar's record, with `arity` and `constant`
    is_lazy: Array  # [opcode, argument]
    open_calls: Array  # [depth]: a stack whose bottom, at depth 0, is not used
    code: Code

    @classmethod
    def empty(cls, layout: TaskLayout, size: int) -> "Translator":
        """A translator for individuals of up to `size` nodes."""
        grammar = layout.language.grammar
        is_lazy = np.zeros(grammar.argument_types.shape, bool)
        for opcode, operation in enumerate(layout.operations):
            for number, argument in enumerate(operation.arguments):
                is_lazy[opcode, number] = argument.is_lazy

        length = _MOST_INSTRUCTIONS_PER_NODE * size + 1
        code = Code(
            instructions=np.zeros(length, np.uint32),
            operands=np.zeros(length),
            tree_starts=np.zeros(len(layout.language.trees), np.int64),
        )
        return cls(grammar.opcodes, is_lazy, np.empty(size + 1, _OPEN_CALL), code)


@kernel
def translate_from_python(translator: Translator, population: Population, individual: int) -> int:
    """`translate`, for Python to call."""
    return translate(translator, population, individual)


@helper
def translate(translator: Translator, population: Population, individual: int) -> int:
    """Fill the translator's code with that of one individual, and return its length."""
    primitives, is_lazy, open_calls, code = translator
    length = 0
    for tree, span in enumerate(population.spans[individual]):
        opcodes, constants = genes_of(population.genes, span)
        code.tree_starts[tree] = length
        depth = 0
        constants_read = 0

        for opcode in opcodes:
            # Each node but the root starts an argument of the innermost open call.
            call = open_calls[depth]
            if depth > 0 and is_lazy[call.opcode, call.argument]:
                call.defer_position = length
                length = _append(code, length, DEFER)

            # A function has to wait for its arguments.
            if primitives[opcode].arity > 0:
                depth += 1
                open_calls[depth].opcode = opcode
                open_calls[depth].argument = 0
                continue

            # A terminal is written at once.
            if primitives[opcode].constant:
                code.operands[length] = constants[constants_read]
                constants_read += 1
            length = _append(code, length, FIRST_OPCODE + opcode)

            # That ends an argument. If it was a call's last, the call ends an argument in turn.
            while depth > 0:
                call = open_calls[depth]
                if is_lazy[call.opcode, call.argument]:
                    length = _append(code, length, RETURN)
                    code.operands[call.defer_position] = length
                call.argument += 1
                if call.argument < primitives[call.opcode].arity:
                    break
                length = _append(code, length, FIRST_OPCODE + call.opcode)
                depth -= 1

        length = _append(code, length, RETURN)
    return length


@inlined
def _append(code: Code, length: int, instruction: int) -> int:
    """Add an instruction to code of this length, and return the new length."""
    code.instructions[length] = instruction
    return length + 1
