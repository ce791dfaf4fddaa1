"""Bond graphs from nested tuples, and random ones of the kinds that trouble eigenvalue solvers."""

from gpsfs.circuits.bondgraph.graph import BondGraph, Node
from gpsfs.circuits.bondgraph.network import is_element, is_junction
from gpsfs.circuits.bondgraph.notation import parse_kind


def build(source, tree):
    """A graph from nested tuples: ("0", branch, ...), ("R", 5.0) or ("TF", 2.0, branch).

    The nodes are named "0", "1" and so on, and the element in the middle is the output.
    """
    nodes = [Node("in", parse_kind(source))]
    bonds = []

    def add(parent, symbol, *rest):
        name = str(len(bonds))
        kind = parse_kind(symbol)
        if is_junction(kind):
            value = None
            branches = rest
        else:
            value, *branches = rest
        nodes.append(Node(name, kind, value))
        bonds.append((parent, name))
        for branch in branches:
            add(name, *branch)

    add("in", *tree)
    elements = [node.id for node in nodes if is_element(node.kind)]
    return BondGraph.connect(nodes, bonds, output=elements[len(elements) // 2])


def random_graph(random, depth=4, decades=None):
    """A graph drawn with a `random.Random`, in which branches are often repeated.

    Its values lie within so many `decades` of 1. If that is not given, they are all near 1, or
    widely spread, or mostly at the bounds of the default range.
    """
    style = random.choice(["near", "wide", "clipped"])

    def value():
        if decades is not None:
            return 10 ** random.uniform(-decades, decades)
        if style == "near":
            return 10 ** random.uniform(-1, 1)
        if style == "wide":
            return 10 ** random.uniform(-6, 6)
        return random.choice([1e-6, 1e6, 1.0, 10 ** random.uniform(-2, 2)])

    def branch(depth):
        if depth == 0 or random.random() < 0.3:
            return (random.choice("RCI"), value())
        if random.random() < 0.1:
            return (random.choice(["TF", "GY"]), value(), branch(depth - 1))
        branches = [branch(depth - 1) for _ in range(random.randint(1, 3))]
        if random.random() < 0.2:
            most_repeats = 5 if depth < 3 else 1
            branches += [branches[0]] * random.randint(1, most_repeats)
        return (random.choice("01"), *branches)

    top = (random.choice("01"), branch(depth - 1), branch(depth - 1))
    return build(random.choice(["Se", "Sf"]), top)
