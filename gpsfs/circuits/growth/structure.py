"""From a tree's skeleton to the nodes of its graph, in one pass from the source outward.

The skeleton is a tree without its *numbers*, the subtrees that give parts their values.

The skeleton is read in prefix order, while `here` is the graph node that the next new node will
hang on. A node can be added only when the bond that leads to it has been grown. So a function
does not add its node at once: it leaves that to one of its arguments, on a stack.
"""

from gpsfs.circuits.bondgraph.network import is_junction
from gpsfs.circuits.growth.primitives import Edit
from gpsfs.circuits.growth.tables import NONE, GraphBuffers, GrowthTables
from gpsfs.jit.policy import Array, inlined


@inlined
def grow_structure(tables: GrowthTables, buffers: GraphBuffers) -> None:
    """Fill the network from `buffers.skeleton`, but for the values that the tree's numbers give.

    This also sets the buffers' `size`, `number_of` and `index_of_given`.
    """
    buffers.size[0] = 0
    buffers.index_of_given[0] = 0  # the source is its own parent
    for index, given in enumerate(tables.embryo):
        arguments = tables.site_arguments[index]
        parent = buffers.index_of_given[given.parent]
        if arguments.on_bond != NONE:
            parent = _grow_site(tables.meanings, buffers, arguments.on_bond, parent)

        node = _add_node(buffers, given.kind, parent, NONE)
        buffers.network[node].value = given.value
        buffers.index_of_given[index] = node
        if arguments.on_node != NONE:
            _grow_site(tables.meanings, buffers, arguments.on_node, node)


@inlined
def _grow_site(meanings: Array, buffers: GraphBuffers, root_argument: int, here: int) -> int:
    """Run one of the root's arguments, starting at the graph node `here`.

    For a bond, this returns the node that the bond's far end is to hang on.
    """
    position, number = _find_argument(meanings, buffers.skeleton, root_argument)
    stack = buffers.pending
    height = _push_stay(stack, 0)
    while height > 0:
        height -= 1
        pending = stack[height]
        meaning = meanings[buffers.skeleton[position]]
        position += 1

        # First comes what the function above has left to this argument.
        if pending.go_back_to != NONE:
            here = pending.go_back_to
        elif is_junction(pending.kind):
            # With nothing attached, it would only pass power on, and is left out.
            if meaning.edit != Edit.NOTHING:
                here = _add_node(buffers, pending.kind, here, NONE)
            stack[height - 1].go_back_to = here  # the far bond starts at the junction
        elif pending.kind != NONE:
            here = _add_node(buffers, pending.kind, here, pending.number)

        # Then come the argument's own arguments, of which the last is pushed first.
        if meaning.edit == Edit.ADD:
            height = _push_new_node(stack, height, meaning.kind, number)  # the element
            height = _push_go_back(stack, height, here)  # its bond
            height = _push_stay(stack, height)  # more on the same junction
        elif meaning.edit == Edit.INSERT_JUNCTION:
            height = _push_stay(stack, height)  # the far bond
            height = _push_new_node(stack, height, meaning.kind, NONE)  # the junction
            height = _push_stay(stack, height)  # the near bond
        elif meaning.edit == Edit.INSERT_TWO_PORT:
            height = _push_new_node(stack, height, meaning.kind, number)  # the far bond
            height = _push_stay(stack, height)  # the near bond
        elif meaning.edit == Edit.REPLACE:
            buffers.network[here].kind = meaning.kind
            buffers.number_of[here] = number
            height = _push_stay(stack, height)  # more on the same element
        number += meaning.numbers
    return here


@inlined
def _find_argument(meanings: Array, skeleton: Array, root_argument: int) -> tuple[int, int]:
    """Where one of the root's arguments starts in the skeleton, and how many numbers precede it."""
    position = 1  # after the root
    numbers = 0
    subtrees_to_skip = root_argument
    while subtrees_to_skip > 0:
        meaning = meanings[skeleton[position]]
        subtrees_to_skip += meaning.sites - 1
        numbers += meaning.numbers
        position += 1
    return position, numbers


@inlined
def _add_node(buffers: GraphBuffers, kind: int, parent: int, number: int) -> int:
    """Append a node to the network, and return its index. `number` is to give its value."""
    index = int(buffers.size[0])
    buffers.network[index].kind = kind
    buffers.network[index].parent = parent
    buffers.number_of[index] = number
    buffers.size[0] = index + 1
    return index


@inlined
def _push_stay(stack: Array, height: int) -> int:
    """Push an argument that goes on wherever the one before it ends. Returns the new height."""
    return _push_go_back(stack, height, NONE)


@inlined
def _push_go_back(stack: Array, height: int, node: int) -> int:
    """Push an argument that starts at this graph node. Returns the new height."""
    stack[height].go_back_to = node
    stack[height].kind = NONE
    return height + 1


@inlined
def _push_new_node(stack: Array, height: int, kind: int, number: int) -> int:
    """Push an argument that starts by adding a node. Returns the new height."""
    stack[height].go_back_to = NONE
    stack[height].kind = kind
    stack[height].number = number
    return height + 1
