"""An individual as postfix code, in which arguments are evaluated from left to right.

An argument that is evaluated on demand becomes DEFER, its own code, and RETURN. DEFER leaves a
note of where that code is, and jumps over it.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.compiler.interpreter.layout import Layout
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.policy import Array, helper, inlined, kernel

RETURN, DEFER, FIRST_OPCODE = 0, 1, 2
_OPEN = np.dtype([("opcode", "i8"), ("argument", "i8"), ("defer", "i8")])


class Code(NamedTuple):
    instructions: Array
    operands: Array  # a constant's value, or where DEFER jumps to
    entries: Array  # [tree]


class Translator(NamedTuple):
    opcodes: Array
    is_lazy: Array  # [opcode, argument]
    calls: Array  # those that still wait for arguments
    code: Code

    @classmethod
    def empty(cls, layout: Layout, size: int) -> "Translator":
        grammar = layout.language.grammar
        is_lazy = np.zeros(grammar.argument_types.shape, bool)
        for opcode, meaning in enumerate(layout.meanings):
            is_lazy[opcode, : len(meaning.arguments)] = [each.is_lazy for each in meaning.arguments]
        length = 3 * size + 1
        code = Code(
            np.zeros(length, np.uint32), np.zeros(length), np.zeros(len(grammar.families), np.int64)
        )
        return cls(grammar.opcodes, is_lazy, np.empty(size + 1, _OPEN), code)


@kernel
def translate_one(translator: Translator, population: Population, individual: int) -> int:
    return translate(translator, population, individual)


@helper
def translate(translator: Translator, population: Population, individual: int) -> int:
    """Fill the translator's code, and return its length."""
    table, is_lazy, calls, code = translator
    length = 0
    for tree, span in enumerate(population.spans[individual]):
        opcodes, constants = genes_of(population.genes, span)
        code.entries[tree], depth, read = length, 0, 0
        for opcode in opcodes:
            if depth and is_lazy[calls[depth].opcode, calls[depth].argument]:
                calls[depth].defer = length
                length = _emit(code, length, DEFER)
            if table[opcode].arity:
                depth += 1
                calls[depth].opcode, calls[depth].argument = opcode, 0
                continue
            if table[opcode].constant:
                code.operands[length] = constants[read]
                read += 1
            length = _emit(code, length, FIRST_OPCODE + opcode)
            while depth:
                call = calls[depth]
                if is_lazy[call.opcode, call.argument]:
                    length = _emit(code, length, RETURN)
                    code.operands[call.defer] = length
                call.argument += 1
                if call.argument < table[call.opcode].arity:
                    break
                length, depth = _emit(code, length, FIRST_OPCODE + call.opcode), depth - 1
        length = _emit(code, length, RETURN)
    return length


@inlined
def _emit(code: Code, length: int, instruction: int) -> int:
    code.instructions[length] = instruction
    return length + 1
