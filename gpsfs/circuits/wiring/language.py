"""The primitives of a tree that lists parts. `part_list.py` relies on their order."""

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.wiring.rules import SearchSpace, pin_count
from gpsfs.gp.language import Constant, Primitive, Tree

ROOT_OPCODE = 0
VALUE_OPCODE = 1
END_OPCODE = 2
FIRST_KIND_OPCODE = 3  # the kinds of part follow, then the terminals, and then the inner nodes

_PARTS = "parts"
_NODE = "node"
_VALUE = "value"
_NAMES = {Law.OPAMP: "opamp", Law.WIRE: "wire"}


def wiring_primitives(search_space: SearchSpace) -> tuple[list[Primitive], Tree]:
    """The root takes a value for each tuned part, and then the list of the added ones."""
    primitives = [
        Primitive("circuit", "circuit", (_VALUE,) * len(search_space.tuned) + (_PARTS,)),
        Primitive("value", _VALUE, parameter=True, constant=Constant(-1, 1)),
        Primitive("end", _PARTS),
    ]
    for choice in search_space.kinds:
        component = choice.component
        arguments = [_NODE] * pin_count(component)
        if component.is_element:
            arguments.append(_VALUE)
        name = _NAMES.get(component.law, component.letter)
        primitives.append(Primitive(name, _PARTS, (*arguments, _PARTS)))

    # The mark keeps terminals apart from numbers, and from the other primitives.
    primitives += [Primitive(f"@{terminal}", _NODE) for terminal in search_space.terminals]
    primitives += [Primitive(f"n{n}", _NODE) for n in range(1, search_space.inner_nodes() + 1)]
    names = tuple(primitive.name for primitive in primitives[1:])
    return primitives, Tree("circuit", "circuit", names, root="circuit")
