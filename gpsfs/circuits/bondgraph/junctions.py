"""When a junction can be taken out of a graph without any change to its equations.

A series connection within a series connection is one series connection, and the same holds for
parallel ones. So a junction merges with a neighbour of its own kind, which takes over its
branches. A junction with a single branch joins nothing, and only passes power on.

Analysis, tidying, the hashes of structures and the outline all go by these rules.
"""

from gpsfs.circuits.bondgraph.network import Kind, is_junction
from gpsfs.jit.policy import inlined


@inlined
def merges_with(kind: int, neighbour_kind: int) -> bool:
    """Whether a node and its neighbour are junctions that act as one."""
    return kind == neighbour_kind and is_junction(kind)


@inlined
def only_passes_power(kind: int, branch_count: int) -> bool:
    """Whether a node with so many branches away from the source is a junction that does nothing."""
    return branch_count == 1 and is_junction(kind)


@inlined
def junction_kind(is_series: bool) -> Kind:
    """The kind of junction that connects its branches in series, or else in parallel."""
    return Kind.J1 if is_series else Kind.J0
