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
    while True:
        _merge_like_elements(tables.ranges, network, links, keeps_zeros)
        _list_branches(links[: len(network)])
        has_dissolved = _dissolve_one_junction(network, links)
        if not has_dissolved:
            return


@inlined
def _start_links(tables: GrowthTables, buffers: GraphBuffers, links: Array) -> None:
    """Give each node its parent in the network, and mark what belongs to the embryo."""
    for index in range(buffers.size[0]):
        link = links[index]
        link.parent = buffers.network[index].parent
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


@inlined
def _merge_like_elements(ranges: Array, network: Array, links: Array, keeps_zeros: bool) -> None:
    """Merge added elements of one kind on one junction, where the merged value can be had."""
    for index in range(len(network)):
        node = network[index]
        parent = links[index].parent
        if not is_element(node.kind) or parent == _REMOVED or links[index].is_given:
            continue
        allowed = ranges[node.kind]
        if allowed.series_length > 0:  # two values of a series like E12 can make one that it lacks
            continue
        values_add = _values_add(node.kind, network[parent].kind)
        if keeps_zeros and node.kind != Kind.R and not values_add:
            continue

        for other in range(index + 1, len(network)):
            is_alike = links[other].parent == parent and network[other].kind == node.kind
            if is_alike and not links[other].is_given:
                merged = _merged_value(node.value, network[other].value, values_add)
                if allowed.low <= merged <= allowed.high:
                    node.value = merged
                    links[other].parent = _REMOVED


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
def _list_branches(links: Array) -> None:
    """Make each node's list of branches anew, from the parents."""
    for link in links:
        link.first_branch = NONE
        link.last_branch = NONE
        link.branch_count = 0

    # The lists are built from their ends.
    for leads_to_given in (True, False):
        for index in range(len(links) - 1, 0, -1):
            link = links[index]
            if link.parent == _REMOVED or link.leads_to_given != leads_to_given:
                continue
            parent = links[link.parent]
            if parent.branch_count == 0:
                parent.last_branch = index
            link.next_sibling = parent.first_branch
            parent.first_branch = index
            parent.branch_count += 1


@inlined
def _dissolve_one_junction(network: Array, links: Array) -> bool:
    """Remove the first added junction that is redundant, and return whether there was one."""
    for index in range(1, len(network)):
        link = links[index]
        if link.parent == _REMOVED or link.is_given or is_element(network[index].kind):
            continue
        receiver = _receiver_of_branches(network, links, index)
        if receiver == NONE:
            continue

        # The last branch is where the junction's bond goes on, so it takes the junction's place.
        branch = link.first_branch
        while branch != link.last_branch:
            links[branch].parent = receiver
            branch = links[branch].next_sibling
        links[link.last_branch].parent = link.parent
        link.parent = _REMOVED
        return True
    return False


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
