"""The smallest complete subtree of each type, by height or by size.

A primitive's smallest subtree has the smallest subtree of the right type at each argument:

    least[type] = min, over the primitives that return the type, of measure(least[arguments])

The equation is applied again and again until no type improves. A type that never gets a value has
no complete subtree.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, TypeAlias

IMPOSSIBLE = 2**30  # the measure of a subtree that can't be completed; more than any real one

# Gives the measure of a subtree from the measures of its root's arguments.
Measure: TypeAlias = Callable[[list[int]], int]


class _Signature(Protocol):
    """The types of a primitive."""

    @property
    def returns(self) -> str: ...

    @property
    def arguments(self) -> tuple[str, ...]: ...


def height_over(argument_heights: list[int]) -> int:
    """The height of a subtree whose root has arguments of these heights. A leaf has 0."""
    if not argument_heights:
        return 0
    return 1 + max(argument_heights)


def size_over(argument_sizes: list[int]) -> int:
    """The number of nodes in a subtree whose root has arguments of these sizes."""
    return 1 + sum(argument_sizes)


def least_by_type(primitives: Sequence[_Signature], measure: Measure) -> dict[str, int]:
    """The measure of the smallest complete subtree, for each type that has one."""
    least: dict[str, int] = {}
    improved = True
    while improved:
        improved = False
        for primitive in primitives:
            found = least_with_root(primitive, least, measure)
            if found < least.get(primitive.returns, IMPOSSIBLE):
                least[primitive.returns] = found
                improved = True
    return least


def least_with_root(root: _Signature, least: Mapping[str, int], measure: Measure) -> int:
    """The measure of the smallest subtree with this root; at least IMPOSSIBLE if there is none."""
    return measure([least.get(argument, IMPOSSIBLE) for argument in root.arguments])
