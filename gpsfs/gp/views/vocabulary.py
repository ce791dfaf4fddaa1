"""What one of an individual's trees may be made of, with the checks on a new node."""

import math

import numpy as np

from gpsfs.config.errors import quoted
from gpsfs.gp.language import (
    Language,
    Primitive,
    all_primitives_of,
    count_choices,
    parameter_primitives_of,
)
from gpsfs.gp.views.growing import SubtreeGrower, SubtreeKind

_MOST_NAMES_SUGGESTED = 30


class TreeVocabulary:
    """The primitives of the tree with this `number`. Its methods raise ValueError on a mistake.

    Only an operator's trees have a `grower`. With `grows_parameters`, the operation is one that SFS
    wants within a variable, and random subtrees keep to parameter primitives.
    """

    def __init__(
        self,
        language: Language,
        number: int,
        grower: SubtreeGrower | None = None,
        grows_parameters: bool = False,
    ) -> None:
        self.language = language
        self.tree = language.trees[number]
        self.primitives = language.primitives
        self.opcode_table = language.grammar.opcodes
        # Subtrees can pass between trees for which this is equal.
        self.family = (id(language), int(language.grammar.families[number]))
        self._number = number
        self._grower = grower
        self._grows_parameters = grows_parameters
        self._kinds: dict[object, SubtreeKind] = {}

    def opcode_of(self, name: str) -> int:
        """The opcode of a primitive that the tree may use."""
        if name not in self.tree.primitives:
            known = ", ".join(self.tree.primitives[:_MOST_NAMES_SUGGESTED])
            raise ValueError(f"this tree has no primitive {quoted(name)}; it has {known}")
        return self.language.opcodes[name]

    def random_nodes(self, type_name: str, depth: int | tuple[int, int]) -> memoryview:
        """The nodes of a random subtree."""
        if self._grower is None:
            raise ValueError("only the trees that an operator is given can grow new subtrees")
        request = (type_name, depth)
        if request not in self._kinds:
            self._kinds[request] = self._subtree_kind(type_name, depth)
        return self._grower.next_subtree(self._kinds[request])

    def _subtree_kind(self, type_name: str, depth: int | tuple[int, int]) -> SubtreeKind:
        least, greatest = depth if isinstance(depth, tuple) else (depth, depth)
        are_whole = isinstance(least, int | np.integer) and isinstance(greatest, int | np.integer)
        if not are_whole or not 0 <= least <= greatest:
            raise ValueError(f"expected a depth such as 2 or (0, 4), not {quoted(depth)}")

        known = dict.fromkeys(member.returns for member in self.language.members(self.tree))
        if type_name not in known:
            cause = f"this tree has no type {quoted(type_name)}"
            raise ValueError(f"{cause}; it has {', '.join(map(repr, known))}")

        type_number = self.language.types[type_name]
        primitive_set = all_primitives_of(self._number)
        parameters = parameter_primitives_of(self._number)
        if self._grows_parameters and count_choices(self.language.grammar, parameters, type_number):
            primitive_set = parameters
        return SubtreeKind(primitive_set, type_number, int(least), int(greatest))


def checked_value(primitive: Primitive, value: float | None) -> float:
    """The value that a node of this primitive is to hold. Kernels may use it as an index."""
    constant = primitive.constant
    if constant is None:
        if value is not None:
            raise ValueError(f"{primitive.name} is no constant, and takes no value")
        return 0.0

    if value is None or not math.isfinite(value):
        raise ValueError(f"the constant {primitive.name} needs a finite value, not {value}")
    is_allowed = value == int(value) and constant.low <= value < constant.high
    if constant.whole and not is_allowed:
        allowed = f"a whole number from {constant.low:g} to {constant.high - 1:g}"
        raise ValueError(f"the constant {primitive.name} needs {allowed}, not {value}")
    return float(value)
