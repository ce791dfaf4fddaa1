"""What a problem's trees are made of.

A problem declares its `Primitive`s and `Tree`s, and puts them together in a `Language`:

    primitives = [
        Primitive("+", returns="number", arguments=("number", "number")),
        Primitive("x", returns="number"),
        Primitive("c", returns="number", constant=Constant(-1, 1)),
    ]
    language = Language(primitives, [Tree("main", "number", ("+", "x", "c"))])

Types are any names. Kernels can't read these objects, so they get the same facts as arrays, in
`language.grammar`.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.gp.smallest import (
    IMPOSSIBLE,
    Measure,
    height_over,
    least_by_type,
    least_with_root,
    size_over,
)
from gpsfs.jit.policy import Array, inlined

MAX_PRIMITIVES = 60_000  # an opcode is stored in 16 bits
FREE_ROOT = -1  # in place of an opcode, where any primitive may be the root

# What kernels know of one primitive. An array of these, indexed by opcode, is an "opcode table".
OPCODE = np.dtype(
    [
        ("low", "f8"),  # the least value of a constant
        ("span", "f8"),  # and the width of its range
        ("arity", "i4"),
        ("type", "i4"),  # the number of the type that it returns
        ("constant", "?"),
        ("whole", "?"),  # whether the constant is a whole number
        ("parameter", "?"),
        ("fixed", "?"),  # whether it is the prescribed root of a tree
    ],
    align=True,
)


def _finite(text: str) -> float:
    value = float(text)
    if not math.isfinite(value):
        raise ValueError(text)
    return value


@dataclass(frozen=True)
class Constant:
    """An ephemeral constant: uniform in [low, high), or among the whole numbers there.

    Any other finite set of values is a whole number with its own `show` and `read`, which turn
    a value into text and back. `read` raises ValueError on text that is not such a value.
    """

    low: float
    high: float
    whole: bool = False
    show: Callable[[float], str] = repr
    read: Callable[[str], float] = _finite


@dataclass(frozen=True)
class Primitive:
    """A function or a terminal, with the names of the types that it returns and takes.

    A subtree of `parameter` primitives alone is a variable to SFS: changing it leaves the
    individual's structure as it is. So does reordering the arguments of a `commutative` primitive,
    and regrouping nested uses of an `associative` one.
    """

    name: str
    returns: str
    arguments: tuple[str, ...] = ()
    parameter: bool = False
    constant: Constant | None = None
    commutative: bool = field(default=False, kw_only=True)
    associative: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Tree:
    """One of an individual's trees: the type that it returns, and the primitives it may use.

    If a `root` is named, that primitive stands at the top of the tree, and nowhere else.
    """

    name: str
    returns: str
    primitives: tuple[str, ...]
    root: str | None = None


class Grammar(NamedTuple):
    """A language as arrays, for kernels. Types, primitives and trees are known by their numbers.

    New nodes are drawn from a *primitive set*. Each tree has two: `all_primitives_of(tree)` and
    `parameter_primitives_of(tree)`. A set's primitives of one type are sorted by the height of the
    shallowest subtree that they can be the root of. So the terminals come first, and the primitives
    that fit into any given height are always the first so many.
    """

    opcodes: Array  # [opcode]: the opcode table, of OPCODE records
    argument_types: Array  # [opcode, argument]
    choices: Array  # [primitive set, type, position]: opcodes, in the order described above
    choice_counts: Array  # [primitive set, type, height]: how many fit; the last counts them all
    root_types: Array  # [tree]
    root_opcodes: Array  # [tree]: the prescribed root, or FREE_ROOT
    families: Array  # [tree]: the first tree with the same primitives; a family can swap subtrees


@inlined
def all_primitives_of(tree: int) -> int:
    """The number of the primitive set that holds everything that a tree may use."""
    return 2 * tree


@inlined
def parameter_primitives_of(tree: int) -> int:
    """The number of the primitive set that holds only a tree's parameter primitives."""
    return 2 * tree + 1


@inlined
def count_choices(grammar: Grammar, primitive_set: int, type_number: int) -> int:
    """How many positions of `grammar.choices` are in use for a primitive set and a type."""
    return int(grammar.choice_counts[primitive_set, type_number, -1])


class Language:
    """The primitives and trees of a problem. Raises InputError if they make no valid trees.

    A primitive's opcode is its position in `primitives`. `opcodes` gives it by the primitive's
    name, and `types` gives a type's number by the type's name.
    """

    def __init__(self, primitives: Sequence[Primitive], trees: Sequence[Tree]) -> None:
        self.primitives = tuple(primitives)
        self.trees = tuple(trees)
        self.opcodes = {primitive.name: opcode for opcode, primitive in enumerate(primitives)}
        self._check_names()
        for primitive in primitives:
            _check_laws(primitive)

        self.types = self._number_types()
        for tree in trees:
            self._check_completion(tree)
        self.grammar = self._make_grammar()

    def primitive_named(self, name: str) -> Primitive:
        """The primitive with this name."""
        return self.primitives[self.opcodes[name]]

    def members(self, tree: Tree) -> list[Primitive]:
        """The primitives that a tree may use, apart from a prescribed root."""
        return [self.primitive_named(name) for name in tree.primitives]

    def least_depth(self, tree: Tree) -> int:
        """The least depth that a complete tree can have."""
        return self._least(tree, height_over)

    def least_size(self, tree: Tree) -> int:
        """The fewest nodes that a complete tree can have."""
        return self._least(tree, size_over)

    def _least(self, tree: Tree, measure: Measure) -> int:
        least = least_by_type(self.members(tree), measure)
        if tree.root is None:
            return least[tree.returns]
        return least_with_root(self.primitive_named(tree.root), least, measure)

    def _number_types(self) -> dict[str, int]:
        names = [tree.returns for tree in self.trees]
        for primitive in self.primitives:
            names.append(primitive.returns)
            names.extend(primitive.arguments)
        distinct_names = dict.fromkeys(names)
        return {name: number for number, name in enumerate(distinct_names)}

    def _check_names(self) -> None:
        if len(self.primitives) > MAX_PRIMITIVES:
            raise InputError(f"a problem can have at most {MAX_PRIMITIVES:,} primitives")

        for opcode, primitive in enumerate(self.primitives):
            if self.opcodes[primitive.name] != opcode:
                raise InputError(f"two primitives are named {primitive.name!r}")
            if not re.fullmatch(r"[^\s()]+", primitive.name):
                raise InputError(f"the name {primitive.name!r} has a space or a parenthesis")

        for tree in self.trees:
            names = list(tree.primitives)
            if tree.root:
                names.append(tree.root)
            for name in names:
                if name not in self.opcodes:
                    raise InputError(f"tree {tree.name!r} uses {name!r}, which is no primitive")

    def _check_completion(self, tree: Tree) -> None:
        """Every type that the tree can ask for must have a subtree that ends in terminals."""
        members = self.members(tree)
        needed = set(self.primitive_named(tree.root).arguments) if tree.root else {tree.returns}
        for member in members:
            needed.update(member.arguments)

        can_be_completed = least_by_type(members, height_over).keys()
        endless = sorted(needed - can_be_completed)
        if endless:
            raise InputError(
                f"tree {tree.name!r} can't be completed: no terminal, and no function that leads "
                f"to terminals, returns the type {' or '.join(map(repr, endless))}"
            )

    def _make_grammar(self) -> Grammar:
        root_types = [self.types[tree.returns] for tree in self.trees]
        root_opcodes = [self.opcodes[tree.root] if tree.root else FREE_ROOT for tree in self.trees]
        name_sets = [frozenset(tree.primitives) for tree in self.trees]
        families = [name_sets.index(names) for names in name_sets]
        choices, choice_counts = self._choice_tables()
        return Grammar(
            opcodes=self._opcode_table(root_opcodes),
            argument_types=self._argument_type_table(),
            choices=choices,
            choice_counts=choice_counts,
            root_types=np.array(root_types, np.int64),
            root_opcodes=np.array(root_opcodes, np.int64),
            families=np.array(families, np.int64),
        )

    def _opcode_table(self, root_opcodes: list[int]) -> Array:
        table = np.zeros(len(self.primitives), OPCODE)
        for opcode, primitive in enumerate(self.primitives):
            record = table[opcode]
            record["arity"] = len(primitive.arguments)
            record["type"] = self.types[primitive.returns]
            record["parameter"] = primitive.parameter
            record["fixed"] = opcode in root_opcodes
            if primitive.constant:
                record["constant"] = True
                record["low"] = primitive.constant.low
                record["span"] = primitive.constant.high - primitive.constant.low
                record["whole"] = primitive.constant.whole
        return table

    def _argument_type_table(self) -> Array:
        largest_arity = max(len(primitive.arguments) for primitive in self.primitives)
        table = np.zeros((len(self.primitives), max(largest_arity, 1)), np.int32)
        for opcode, primitive in enumerate(self.primitives):
            for argument, type_name in enumerate(primitive.arguments):
                table[opcode, argument] = self.types[type_name]
        return table

    def _choice_tables(self) -> tuple[Array, Array]:
        """The grammar's `choices` and `choice_counts`."""
        primitive_sets = {}
        for number, tree in enumerate(self.trees):
            members = self.members(tree)
            parameters = [member for member in members if member.parameter]
            primitive_sets[all_primitives_of(number)] = members
            primitive_sets[parameter_primitives_of(number)] = parameters

        # Below the root of a shallowest subtree no path repeats a type, which bounds its height.
        heights = len(self.types) + 1
        choices = np.zeros((len(primitive_sets), len(self.types), len(self.primitives)), np.int32)
        counts = np.zeros((len(primitive_sets), len(self.types), heights), np.int32)
        for primitive_set, members in primitive_sets.items():
            for height, member in _sorted_by_least_height(members):
                type_number = self.types[member.returns]
                position = counts[primitive_set, type_number, -1]
                choices[primitive_set, type_number, position] = self.opcodes[member.name]
                counts[primitive_set, type_number, height:] += 1
        return choices, counts


def _check_laws(primitive: Primitive) -> None:
    """A primitive's types must allow the rearrangements that it is declared to be blind to."""
    name = primitive.name
    arguments = primitive.arguments
    signature = f"it takes ({', '.join(arguments)}) and returns {primitive.returns}"

    can_be_reordered = len(arguments) >= 2 and len(set(arguments)) == 1
    if primitive.commutative and not can_be_reordered:
        need = "two or more arguments, all of one type"
        raise InputError(f"to be commutative, the primitive {name!r} needs {need}; {signature}")

    can_be_regrouped = list(arguments) == [primitive.returns] * 2
    if primitive.associative and not can_be_regrouped:
        need = "two arguments of the type that it returns"
        raise InputError(f"to be associative, the primitive {name!r} needs {need}; {signature}")


def _sorted_by_least_height(primitives: list[Primitive]) -> list[tuple[int, Primitive]]:
    """Each primitive that can root a complete subtree, with the height of the lowest such one."""
    least = least_by_type(primitives, height_over)
    found = []
    for primitive in primitives:
        height = least_with_root(primitive, least, height_over)
        if height < IMPOSSIBLE:
            found.append((height, primitive))
    return sorted(found, key=lambda height_and_primitive: height_and_primitive[0])
