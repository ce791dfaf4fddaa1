"""A grown graph without its redundant parts and junctions.

Added elements of one kind on one junction are merged into one. An added junction is dissolved if
it only passes power on, or if it merges with a neighbour. That can bring further elements together,
so the two steps alternate until neither finds anything. The embryo's nodes, which are called
*given*, all stay.

Two C in series, or two I in parallel, have an eigenvalue at 0 that one part lacks. Where such
eigenvalues matter, `keeps_zeros` is set, and those parts stay apart.
"""

import numpy as np

from gpsfs.circuits.bondgraph.graph import BondGraph
from gpsfs.circuits.bondgraph.junctions import merges_with, only_passes_power
from gpsfs.circuits.bondgraph.network import Kind, is_element
from gpsfs.circuits.growth.development import Development, develop
from gpsfs.circuits.growth.tables import NONE, GraphBuffers, GrowthTables
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array, inlined, kernel

_REMOVED = -2  # in place of a parent

# Where a node is in the tidied graph. Tidying changes these links, and moves no node.
_LINK = np.dtype(
    [
        ("parent", "i8"),
        # A node's branches are a linked list, in which those that lead to given nodes come last.
        # An added node lies on a bond, and its last branch is where that bond goes on.
        ("first_branch", "i8"),
        ("last_branch", "i8"),
        ("branch_count", "i8"),
        ("next_sibling", "i8"),
        ("is_given", "?"),
        ("leads_to_given", "?"),  # it or a node beyond it is given
        ("may_grow", "?"),  # it is added, or is a site of the embryo
    ],
    align=True,
)


def empty_links(buffers: GraphBuffers) -> Array:
    """The array that `tidy` fills, with an entry for each node that the buffers can hold."""
    return np.zeros(len(buffers.network), _LINK)


def tidy_graph(development: Development, individual: Population, keeps_zeros: bool) -> BondGraph:
    """An individual's circuit as it is shown and exported."""
    buffers = GraphBuffers.empty(development.tables, individual.largest_size())
    links = empty_links(buffers)
    size = _develop_and_tidy(development.tables, individual, buffers, links, keeps_zeros)
    return development.named_graph(buffers, links["parent"][:size].tolist())


@kernel
def _develop_and_tidy(
    tables: GrowthTables,
    individual: Population,
    buffers: GraphBuffers,
    links: Array,
    keeps_zeros: bool,
) -> int:
    """Fill the buffers and links for one individual, and return the size of its untidied graph."""
    size = develop(tables, individual, 0, buffers, rounds_to_series=True)
    tidy(tables, buffers, links, keeps_zeros)
    return size


@inlined
def tidy(tables: GrowthTables, buffers: GraphBuffers, links: Array, keeps_zeros: bool) -> None:
    """Fill `links` with the tidied form of the graph in the buffers, and set the merged values."""
    network = buffers.network[: buffers.size[0]]
    _start_links(tables, buffers, links)
    for index in range(len(network)):
        _merge_like_elements(tables.ranges, network, links, index, keeps_zeros)

    while True:
        junction, receiver = _first_redundant_junction(network, links)
        if junction == NONE:
            return
        parent = links[junction].parent
        _dissolve(links, junction, receiver)

        # Only these two have gained branches.
        _merge_like_elements(tables.ranges, network, links, parent, keeps_zeros)
        if receiver != parent:
            _merge_like_elements(tables.ranges, network, links, receiver, keeps_zeros)


@inlined
def _start_links(tables: GrowthTables, buffers: GraphBuffers, links: Array) -> None:
    """Give each node its parent in the network, and mark what belongs to the embryo."""
    for index in range(buffers.size[0]):
        link = links[index]
        link.parent = buffers.network[index].parent
        link.first_branch = NONE
        link.last_branch = NONE
        link.branch_count = 0
        link.is_given = False
        link.leads_to_given = False
        link.may_grow = True

    for given, index in enumerate(buffers.index_of_given):
        links[index].is_given = True
        links[index].may_grow = tables.site_arguments[given].on_node != NONE
        ancestor = index
        while not links[ancestor].leads_to_given:
            links[ancestor].leads_to_given = True
            ancestor = links[ancestor].parent

    # From the last to the first, most nodes belong at the front of their list.
    for index in range(buffers.size[0] - 1, 0, -1):
        _attach(links, index, links[index].parent)


@inlined
def _merge_like_elements(
    ranges: Array, network: Array, links: Array, junction: int, keeps_zeros: bool
) -> None:
    """Merge a junction's added elements of one kind, where the merged value can be had."""
    branch = links[junction].first_branch
    while branch != NONE:
        kind = network[branch].kind
        if is_element(kind) and not links[branch].is_given:
            values_add = _values_add(kind, network[junction].kind)
            would_lose_zero = keeps_zeros and kind != Kind.R and not values_add
            # Two values of a series like E12 can make one that it lacks.
            has_series = ranges[kind].series_length > 0
            if not would_lose_zero and not has_series:
                _absorb_later_siblings(ranges, network, links, branch, values_add)
        branch = links[branch].next_sibling


@inlined
def _absorb_later_siblings(
    ranges: Array, network: Array, links: Array, element: int, values_add: bool
) -> None:
    """Merge into an element each later one of its kind that leaves its value within the range."""
    node = network[element]
    allowed = ranges[node.kind]
    other = links[element].next_sibling
    while other != NONE:
        following = links[other].next_sibling
        if network[other].kind == node.kind and not links[other].is_given:
            merged = _merged_value(node.value, network[other].value, values_add)
            if allowed.low <= merged <= allowed.high:
                node.value = merged
                _detach(links, other)
        other = following


@inlined
def _values_add(element_kind: int, junction_kind: int) -> bool:
    """Whether the values of such elements add on such a junction; if not, their inverses do."""
    is_series = junction_kind == Kind.J1
    if element_kind == Kind.C:
        return not is_series
    return is_series


@inlined
def _merged_value(first: float, second: float, values_add: bool) -> float:
    """The value of the one element that acts as these two."""
    if values_add:
        return first + second
    return first * second / (first + second)


@inlined
def _first_redundant_junction(network: Array, links: Array) -> tuple[int, int]:
    """The first added junction that can go, and the receiver of its branches; or NONE for both."""
    for index in range(1, len(network)):
        link = links[index]
        if link.parent == _REMOVED or link.is_given or is_element(network[index].kind):
            continue
        receiver = _receiver_of_branches(network, links, index)
        if receiver != NONE:
            return index, receiver
    return NONE, NONE


@inlined
def _receiver_of_branches(network: Array, links: Array, index: int) -> int:
    """The neighbour that can take over an added node's branches, or NONE if the node must stay.

    A given junction takes none unless it is a site, since no tree could grow them there.
    """
    kind = network[index].kind
    parent = int(links[index].parent)
    if only_passes_power(kind, links[index].branch_count):
        return parent
    if merges_with(kind, network[parent].kind) and links[parent].may_grow:
        return parent

    # An added junction further on will merge into this one when its own turn comes.
    onward = int(links[index].last_branch)
    is_site = links[onward].is_given and links[onward].may_grow
    if merges_with(kind, network[onward].kind) and is_site:
        return onward
    return NONE


@inlined
def _dissolve(links: Array, junction: int, receiver: int) -> None:
    """Remove a junction, and hand its branches to the receiver."""
    link = links[junction]
    parent = link.parent
    _detach(links, junction)

    branch = link.first_branch
    while branch != link.last_branch:
        following = links[branch].next_sibling
        _attach(links, branch, receiver)
        branch = following
    # The last branch is where the junction's bond goes on, so it takes the junction's place.
    _attach(links, link.last_branch, parent)


@inlined
def _attach(links: Array, index: int, parent: int) -> None:
    """Make a node a branch of `parent`, in its proper place in the list."""
    previous = NONE
    following = links[parent].first_branch
    while following != NONE and _comes_before(links, following, index):
        previous = following
        following = links[following].next_sibling

    _join(links, parent, previous, index)
    _join(links, parent, index, following)
    links[index].parent = parent
    links[parent].branch_count += 1


@inlined
def _detach(links: Array, index: int) -> None:
    """Take a node out of its parent's branches, and so out of the graph."""
    parent = links[index].parent
    previous = NONE
    branch = links[parent].first_branch
    while branch != index:
        previous = branch
        branch = links[branch].next_sibling

    _join(links, parent, previous, links[index].next_sibling)
    links[index].parent = _REMOVED
    links[parent].branch_count -= 1


@inlined
def _comes_before(links: Array, first: int, second: int) -> bool:
    """The order of branches: by index, except that those which lead to given nodes come last."""
    if links[first].leads_to_given == links[second].leads_to_given:
        return first < second
    return bool(links[second].leads_to_given)


@inlined
def _join(links: Array, parent: int, previous: int, following: int) -> None:
    """Make two branches neighbours in a node's list. NONE stands for its start, or its end."""
    if previous == NONE:
        links[parent].first_branch = following
    else:
        links[previous].next_sibling = following
    if following == NONE:
        links[parent].last_branch = previous
