"""Development: running a tree as a program that grows a bond graph from the embryo.

A tree is split in two. Its *numbers* are the subtrees of arithmetic that give parts their values,
and its *skeleton* is all the rest, which gives the structure. The embryo's nodes are *given*.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from gpsfs.circuits.bondgraph.graph import SYMBOLS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind, is_junction, is_part
from gpsfs.circuits.bondgraph.placement import with_added_parts_between
from gpsfs.circuits.growth.primitives import growth_language, growth_primitives
from gpsfs.circuits.growth.settings import CircuitSettings
from gpsfs.circuits.growth.structure import grow_structure
from gpsfs.circuits.growth.tables import GraphBuffers, GrowthTables
from gpsfs.circuits.growth.values import set_values
from gpsfs.gp.population import Population, genes_of
from gpsfs.jit.policy import Array, inlined

_UNNAMED = ""


@inlined
def develop(
    tables: GrowthTables,
    population: Population,
    individual: int,
    buffers: GraphBuffers,
    rounds_to_series: bool,
) -> int:
    """Grow an individual's graph in `buffers.network`, and return how many nodes it has.

    `rounds_to_series` rounds the values to those of `app.series`, such as E12. That is for a
    circuit that is scored or shown; a fit needs its values as they are.
    """
    tree = genes_of(population.genes, population.spans[individual, 0])
    skeleton_length = _split_opcodes(tables.plus_opcode, tree.opcodes, buffers)

    # Trees are scored grouped by their labels, so most differ from the one before only in their
    # numbers. Keeping the structure then saves an eighth of the time of an eigenvalue run.
    has_new_skeleton = _remember_skeleton(buffers, skeleton_length)
    if has_new_skeleton:
        grow_structure(tables, buffers)

    arithmetic = buffers.arithmetic[: len(tree.opcodes) - skeleton_length]
    set_values(tables, arithmetic, tree.constants, buffers, rounds_to_series)
    return int(buffers.size[0])


@inlined
def _split_opcodes(first_arithmetic: int, opcodes: Array, buffers: GraphBuffers) -> int:
    """Deal a tree's opcodes into `skeleton` and `arithmetic`, and return the skeleton's length."""
    skeleton_length = 0
    arithmetic_length = 0
    for opcode in opcodes:
        if opcode < first_arithmetic:
            buffers.skeleton[skeleton_length] = opcode
            skeleton_length += 1
        else:
            buffers.arithmetic[arithmetic_length] = opcode
            arithmetic_length += 1
    return skeleton_length


@inlined
def _remember_skeleton(buffers: GraphBuffers, length: int) -> bool:
    """Copy `skeleton` to `last_skeleton`, and return whether the two differed.

    No whole tree is the beginning of another, so the lengths need not be compared.
    """
    is_new = False
    for index in range(length):
        if buffers.last_skeleton[index] != buffers.skeleton[index]:
            is_new = True
        buffers.last_skeleton[index] = buffers.skeleton[index]
    return is_new


class Development:
    """The embryo, the language and the tables that follow from a problem's settings."""

    def __init__(self, settings: CircuitSettings) -> None:
        embryo = settings.embryo_or_default()
        site_types = [site.type for site in embryo.resolved_sites()]
        primitives = growth_primitives(site_types, settings.added_kinds())
        self.embryo = embryo.graph()
        self.language = growth_language(primitives)
        self.tables = GrowthTables.of(settings, primitives)
        self._domain = settings.domain

    def named_graph(self, buffers: GraphBuffers, parents: Sequence[int]) -> BondGraph:
        """The graph in the buffers as people see it, with its nodes in order and named.

        `parents` takes the place of the network's own. A node with a negative one is left out.
        """
        given_indices = buffers.index_of_given.tolist()
        names = dict(zip(given_indices, (node.id for node in self.embryo.nodes), strict=True))
        nodes = []
        for index, (value, _, kind) in enumerate(buffers.network[: len(parents)].tolist()):
            name = names.get(index, _UNNAMED)
            nodes.append(Node(name, Kind(kind), value if is_part(kind) else None))

        branches: list[list[int]] = [[] for _ in nodes]
        for index in range(1, len(nodes)):
            if parents[index] >= 0:
                branches[parents[index]].append(index)

        graph = BondGraph.from_branches(nodes, branches, self.embryo.output)
        return self._with_added_nodes_named(with_added_parts_between(graph, self.embryo))

    def _with_added_nodes_named(self, graph: BondGraph) -> BondGraph:
        """Number the added nodes by kind, as in R1 and R2, skipping the names of the embryo."""
        taken = {node.id.lower() for node in self.embryo.nodes}
        last_numbers: Counter[str] = Counter()

        def next_name(prefix: str) -> str:
            while True:
                last_numbers[prefix] += 1
                name = f"{prefix}{last_numbers[prefix]}"
                if name.lower() not in taken:
                    return name

        nodes = []
        for node in graph.nodes:
            if node.id == _UNNAMED:
                node = node._replace(id=next_name(self._prefix(node.kind)))
            nodes.append(node)
        return replace(graph, nodes=tuple(nodes))

    def _prefix(self, kind: Kind) -> str:
        if is_junction(kind):
            return "J"
        if kind == Kind.I and self._domain == "electrical":
            return "L"
        return SYMBOLS[kind]
