"""The primitives and trees that a problem declares, and their tables for compiled code."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.jit.policy import Array

MAX_PRIMITIVES = 60_000
IMPOSSIBLE = 2**30

OPCODE = np.dtype(
    [
        ("low", "f8"),
        ("span", "f8"),
        ("arity", "i4"),
        ("type", "i4"),
        ("constant", "?"),
        ("whole", "?"),
        ("parameter", "?"),
        ("fixed", "?"),
    ],
    align=True,
)


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


@dataclass(frozen=True)
class Constant:
    """An ephemeral constant: uniform in [low, high), or among the whole numbers there.

    Any other finite set of values is a whole number with its own `show` and `read`, of which the
    second raises ValueError on text that is not such a value.
    """

    low: float
    high: float
    whole: bool = False
    show: Callable[[float], str] = repr
    read: Callable[[str], float] = _finite


@dataclass(frozen=True)
class Primitive:
    """A function or a terminal. A subtree of `parameter` primitives alone is a variable to SFS."""

    name: str
    returns: str
    arguments: tuple[str, ...] = ()
    parameter: bool = False
    constant: Constant | None = None


@dataclass(frozen=True)
class Tree:
    """One of an individual's trees. A `root` stands at its top, and nowhere else."""

    name: str
    returns: str
    primitives: tuple[str, ...]
    root: str | None = None


class Grammar(NamedTuple):
    """A menu is the choice of primitives for a tree: 2 * tree, plus 1 for parameters only."""

    opcodes: Array  # [opcode]
    argument_types: Array  # [opcode, argument]
    choices: Array  # [menu, type]: opcodes, those that can make the lowest subtree first
    fitting: Array  # [menu, type, height]: how many of them can end within that height
    root_types: Array  # [tree]
    root_opcodes: Array  # [tree]: -1 where the root is free
    families: Array  # [tree]: trees with the same primitives can swap subtrees


class Language:
    """A primitive's opcode is its position in `primitives`."""

    def __init__(self, primitives: Sequence[Primitive], trees: Sequence[Tree]) -> None:
        self.primitives, self.trees = tuple(primitives), tuple(trees)
        self.opcodes = {primitive.name: opcode for opcode, primitive in enumerate(primitives)}
        self._check_names()
        names = [tree.returns for tree in trees]
        names += (name for each in primitives for name in (each.returns, *each.arguments))
        self.types = {name: index for index, name in enumerate(dict.fromkeys(names))}
        for tree in trees:
            self._check_completion(tree)
        self.grammar = self._tabulate()

    def members(self, tree: Tree) -> list[Primitive]:
        return [self.primitives[self.opcodes[name]] for name in tree.primitives]

    def least_depth(self, tree: Tree) -> int:
        return self._least(tree, _height)

    def least_size(self, tree: Tree) -> int:
        return self._least(tree, _size)

    def _least(self, tree: Tree, measure: Callable[[list[int]], int]) -> int:
        least = _least_by_type(self.members(tree), measure)
        if tree.root is None:
            return least[tree.returns]
        return measure([least[name] for name in self.primitives[self.opcodes[tree.root]].arguments])

    def _check_names(self) -> None:
        if len(self.primitives) > MAX_PRIMITIVES:
            raise InputError(f"a problem can have at most {MAX_PRIMITIVES:,} primitives")
        for opcode, primitive in enumerate(self.primitives):
            if self.opcodes[primitive.name] != opcode:
                raise InputError(f"two primitives are named {primitive.name!r}")
            if not re.fullmatch(r"[^\s()]+", primitive.name):
                raise InputError(f"the name {primitive.name!r} has a space or a parenthesis")
        for tree in self.trees:
            for name in (*tree.primitives, *filter(None, [tree.root])):
                if name not in self.opcodes:
                    raise InputError(f"tree {tree.name!r} uses {name!r}, which is no primitive")

    def _check_completion(self, tree: Tree) -> None:
        members = self.members(tree)
        least = _least_by_type(members, _height)
        top = self.primitives[self.opcodes[tree.root]].arguments if tree.root else [tree.returns]
        needed = {*top, *(name for member in members for name in member.arguments)}
        if endless := sorted(needed - least.keys()):
            raise InputError(
                f"tree {tree.name!r} can't be completed: no terminal, and no function that leads "
                f"to terminals, returns the type {' or '.join(map(repr, endless))}"
            )

    def _tabulate(self) -> Grammar:
        roots = [self.opcodes[tree.root] if tree.root else -1 for tree in self.trees]
        widest = max(len(primitive.arguments) for primitive in self.primitives)
        opcodes = np.zeros(len(self.primitives), OPCODE)
        argument_types = np.zeros((len(opcodes), max(widest, 1)), np.int32)
        for opcode, primitive in enumerate(self.primitives):
            arity, constant = len(primitive.arguments), primitive.constant or Constant(0, 0)
            opcodes[opcode] = (
                *(constant.low, constant.high - constant.low, arity, self.types[primitive.returns]),
                *(bool(primitive.constant), constant.whole, primitive.parameter, opcode in roots),
            )
            argument_types[opcode, :arity] = [self.types[name] for name in primitive.arguments]
        sets = [frozenset(tree.primitives) for tree in self.trees]
        return Grammar(
            opcodes,
            argument_types,
            *self._menus(),
            np.array([self.types[tree.returns] for tree in self.trees], np.int64),
            np.array(roots, np.int64),
            np.array([sets.index(names) for names in sets], np.int64),
        )

    def _menus(self) -> tuple[Array, Array]:
        shape = (2 * len(self.trees), len(self.types))
        choices = np.zeros((*shape, len(self.primitives)), np.int32)
        fitting = np.zeros((*shape, len(self.types) + 1), np.int32)
        for menu in range(shape[0]):
            members = self.members(self.trees[menu // 2])
            members = [member for member in members if member.parameter or menu % 2 == 0]
            least = _least_by_type(members, _height)
            heights = [_measure(member, least, _height) for member in members]
            for height, member in sorted(zip(heights, members, strict=True), key=lambda x: x[0]):
                if height < IMPOSSIBLE:
                    row = (menu, self.types[member.returns])
                    choices[row][fitting[row][-1]] = self.opcodes[member.name]
                    fitting[row][height:] += 1
        return choices, fitting


def _height(of_arguments: list[int]) -> int:
    return 1 + max(of_arguments, default=-1)


def _size(of_arguments: list[int]) -> int:
    return 1 + sum(of_arguments)


def _measure(
    primitive: Primitive, least: dict[str, int], measure: Callable[[list[int]], int]
) -> int:
    return measure([least.get(name, IMPOSSIBLE) for name in primitive.arguments])


def _least_by_type(members: list[Primitive], measure: Callable[[list[int]], int]) -> dict[str, int]:
    """The measure of the smallest complete subtree, for each type that has one."""
    least: dict[str, int] = {}
    improved = True
    while improved:
        improved = False
        for member in members:
            if (found := _measure(member, least, measure)) < least.get(member.returns, IMPOSSIBLE):
                least[member.returns], improved = found, True
    return least
