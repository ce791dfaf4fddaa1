"""The functions and terminals of the trees that grow circuits.

A subtree's type is the kind of site that it works on: a junction, a bond or an element. Each
function changes its site, and its arguments go on at the sites that result. So

    (add_C 0.5 end_junction end_bond end_element)

attaches a C to a junction, and does no more at that junction, at the new bond or at the new C.
A subtree of the type number, here 0.5, gives a part its value.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from gpsfs.circuits.bondgraph.network import Kind, is_two_port
from gpsfs.gp.language import Constant, Language, Primitive, Tree

# The types of subtrees.
CIRCUIT = "circuit"
JUNCTION = "junction"
BOND = "bond"
ELEMENT = "element"
NUMBER = "number"

ROOT_OPCODE = 0


class Edit(IntEnum):
    """What a primitive does to its site. Beside each are its arguments."""

    NOTHING = 0
    ADD = 1  # the value, the same junction, the new bond, the new element
    INSERT_JUNCTION = 2  # the near bond, the new junction, the far bond
    INSERT_TWO_PORT = 3  # the value, the near bond, the far bond
    REPLACE = 4  # the value, the same element


class GrowthPrimitive(NamedTuple):
    """A primitive, and what it means for the graph."""

    primitive: Primitive
    edit: Edit = Edit.NOTHING
    kind: Kind | None = None  # of the node that it makes


def growth_primitives(site_types: Sequence[str], kinds: Sequence[Kind]) -> list[GrowthPrimitive]:
    """The primitives for an embryo with such sites, to which such kinds of part may be added.

    Their places in the list are their opcodes: the root is first, and those of numbers are last.
    """
    root = GrowthPrimitive(Primitive("embryo", CIRCUIT, tuple(site_types)))
    primitives = [root, _insert_junction(Kind.J0), _insert_junction(Kind.J1)]
    for kind in kinds:
        if is_two_port(kind):
            primitives.append(_insert_two_port(kind))
        else:
            primitives += [_add_element(kind), _replace_element(kind)]

    ends = [Primitive(f"end_{site}", site) for site in (JUNCTION, BOND, ELEMENT)]
    arithmetic = [
        Primitive("+", NUMBER, (NUMBER, NUMBER), parameter=True),
        Primitive("-", NUMBER, (NUMBER, NUMBER), parameter=True),
        Primitive("constant", NUMBER, parameter=True, constant=Constant(-1, 1)),
    ]
    return primitives + [GrowthPrimitive(primitive) for primitive in ends + arithmetic]


def growth_language(primitives: Sequence[GrowthPrimitive]) -> Language:
    """The language of individuals with one tree, made of these primitives."""
    root, *others = [each.primitive for each in primitives]
    names = tuple(primitive.name for primitive in others)
    return Language([root, *others], [Tree("circuit", CIRCUIT, names, root.name)])


def _insert_junction(kind: Kind) -> GrowthPrimitive:
    primitive = Primitive(f"insert_{kind.name}", BOND, (BOND, JUNCTION, BOND))
    return GrowthPrimitive(primitive, Edit.INSERT_JUNCTION, kind)


def _insert_two_port(kind: Kind) -> GrowthPrimitive:
    primitive = Primitive(f"insert_{kind.name}", BOND, (NUMBER, BOND, BOND))
    return GrowthPrimitive(primitive, Edit.INSERT_TWO_PORT, kind)


def _add_element(kind: Kind) -> GrowthPrimitive:
    primitive = Primitive(f"add_{kind.name}", JUNCTION, (NUMBER, JUNCTION, BOND, ELEMENT))
    return GrowthPrimitive(primitive, Edit.ADD, kind)


def _replace_element(kind: Kind) -> GrowthPrimitive:
    primitive = Primitive(f"replace_{kind.name}", ELEMENT, (NUMBER, ELEMENT))
    return GrowthPrimitive(primitive, Edit.REPLACE, kind)
