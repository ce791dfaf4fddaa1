"""Hashes of individuals' structures: of all their nodes but what their variables hold.

A subtree's hash is made from its root's opcode and the hashes of its *operands*. Those are its
arguments, except that nested uses of one associative primitive are a *chain* with one list of
operands: `(+ (+ a b) c)` and `(+ a (+ b c))` both have a, b and c.

A list of operands is hashed as the digits of a number, ((a * base) + b) * base + c. So two lists
can be joined without going through them again. For a commutative primitive the base is 1, which
makes the number a sum, and blind to the order.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gpsfs.gp.language import Primitive
from gpsfs.gp.population import Genes, Population, genes_of
from gpsfs.jit.hashing import bits_of_float, extend_hash
from gpsfs.jit.policy import Array, inlined, kernel, unsigned

_ANY_VARIABLE = 0x2545F4914F6CDD1D  # the hash of every variable; any well-mixed bits will do
_ORDERED_BASE = 0x5851F42D4C957F2D  # odd, so that none of its powers overflows to 0
_NO_CHAIN = -1  # in place of an opcode

# What the hash needs to know of one primitive.
_RULE = np.dtype(
    [
        ("base", "i8"),
        ("arity", "i4"),
        ("associative", "?"),
        ("constant", "?"),
        ("parameter", "?"),
    ],
    align=True,
)
# A subtree that has been hashed, and waits on the stack for its parent.
_SUBTREE = np.dtype(
    [
        ("digest", "i8"),
        ("operands", "i8"),  # the number whose digits are the hashes of its operands
        ("shift", "i8"),  # the base to the power of how many they are
        ("chain", "i4"),  # the opcode of a parent that would take its operands over, or _NO_CHAIN
        ("is_variable", "?"),
    ],
    align=True,
)


def structure_hashes(primitives: Sequence[Primitive], population: Population) -> Array:
    """A hash for each individual, whose opcodes are positions in `primitives`.

    It is blind to what variables hold, to the order of a commutative primitive's arguments, and to
    the grouping of an associative one's. A constant outside the variables counts by its value.
    """
    rules = np.array([_rule_of(primitive) for primitive in primitives], _RULE)
    stack = np.empty(population.largest_size(), _SUBTREE)
    hashes = np.empty(len(population.spans), np.int64)
    _hash_individuals(population, rules, stack, hashes)
    return hashes


def _rule_of(primitive: Primitive) -> tuple[int, int, bool, bool, bool]:
    base = 1 if primitive.commutative else _ORDERED_BASE
    is_constant = primitive.constant is not None
    return base, len(primitive.arguments), primitive.associative, is_constant, primitive.parameter


@kernel
def _hash_individuals(population: Population, rules: Array, stack: Array, hashes: Array) -> None:
    """Fill `hashes`, by individual. `stack` is working memory."""
    for individual, spans in enumerate(population.spans):
        digest = 0
        for span in spans:
            tree = genes_of(population.genes, span)
            digest = extend_hash(digest, _hash_tree(tree, rules, stack))
        hashes[individual] = digest


@inlined
def _hash_tree(tree: Genes, rules: Array, stack: Array) -> int:
    """One tree's hash. Going backwards, a node's arguments are on the stack, the first on top."""
    height = unsigned(0)  # which spares numba its test for a negative index
    unread_constants = len(tree.constants)
    for node in range(len(tree.opcodes) - 1, -1, -1):
        opcode = tree.opcodes[unsigned(node)]
        rule = rules[opcode]
        operands = 0
        if rule.constant:
            unread_constants -= 1
            operands = bits_of_float(tree.constants[unread_constants])

        shift = 1
        is_variable = rule.parameter
        for _ in range(rule.arity):
            height -= unsigned(1)
            digits, digits_shift = _as_digits(stack[height], opcode, rule.base)
            operands = operands * digits_shift + digits
            shift *= digits_shift
            is_variable &= stack[height].is_variable

        subtree = stack[height]
        subtree.digest = _ANY_VARIABLE if is_variable else extend_hash(operands, opcode)
        subtree.operands = operands
        subtree.shift = shift
        subtree.chain = opcode if rule.associative and not is_variable else _NO_CHAIN
        subtree.is_variable = is_variable
        height += unsigned(1)
    return int(stack[0].digest)


@inlined
def _as_digits(argument: Any, parent_opcode: int, base: int) -> tuple[int, int]:
    """What an argument adds to its parent's operands, and the factor that makes room for that."""
    if argument.chain == parent_opcode:
        return argument.operands, argument.shift
    return argument.digest, base
