"""Names for the parts and the nodes that a tree adds, in the order in which a signal meets them."""

import math
from collections import Counter

from gpsfs.circuits.netlist.netlist import GROUND, Netlist, Part

UNNAMED = " "  # starts an inner node's name until it has a real one; no user's node can start so


def named_in_order(added: list[Part], given: Netlist) -> list[Part]:
    """The added parts from the source onward, numbered by kind, with inner nodes n1, n2, ...."""
    distances = _distances_from_source([*given.parts, *added], given.source)

    def place(part: Part) -> list[float]:
        return sorted(distances.get(node, math.inf) for node in part.nodes if node != GROUND)

    taken = {part.name.lower() for part in given.parts} | set(given.nodes())
    taken |= {node for part in added for node in part.nodes}
    last_numbers: Counter[str] = Counter()

    def next_name(prefix: str) -> str:
        while f"{prefix}{last_numbers[prefix] + 1}".lower() in taken:
            last_numbers[prefix] += 1
        last_numbers[prefix] += 1
        return f"{prefix}{last_numbers[prefix]}"

    inner_nodes = {node: None for part in added for node in part.nodes if node.startswith(UNNAMED)}
    by_distance = sorted(inner_nodes, key=lambda node: distances.get(node, math.inf))
    name_of = {node: next_name("n") for node in by_distance}
    named = []
    for part in sorted(added, key=place):
        nodes = list(part.nodes)
        if len(nodes) == 2:  # the end that is nearer to the source comes first, and the ground last
            nodes.sort(key=lambda node: (node == GROUND, distances.get(node, math.inf)))
        renamed = tuple(name_of.get(node, node) for node in nodes)
        named.append(part._replace(name=next_name(part.component.letter), nodes=renamed))
    return named


def _distances_from_source(parts: list[Part], source: Part) -> dict[str, int]:
    """How many parts lie between each node and the source, on ways that avoid the ground."""
    distances = {node: 0 for node in source.nodes if node != GROUND}
    waiting = list(distances)
    for node in waiting:
        for part in parts:
            if node not in part.nodes:
                continue
            for other in part.nodes:
                if other != GROUND and other not in distances:
                    distances[other] = distances[node] + 1
                    waiting.append(other)
    return distances
