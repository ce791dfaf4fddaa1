"""Random bond graphs of the kinds that trouble eigenvalue solvers."""

from itertools import count

from gpsfs.circuits.bondgraph.graph import KINDS, BondGraph, Node
from gpsfs.circuits.bondgraph.network import Kind


def build(source, tree):
    """A graph from nested tuples: ("0", branch, ...), ("R", 5.0) or ("TF", 2.0, branch)."""
    nodes, bonds, names = [Node("in", KINDS[source.lower()])], [], map(str, count())

    def add(parent, kind, *rest):
        name = next(names)
        value, branches = (None, rest) if kind in "01" else (rest[0], rest[1:])
        nodes.append(Node(name, KINDS[kind.lower()], value))
        bonds.append((parent, name))
        for branch in branches:
            add(name, *branch)

    add("in", *tree)
    parts = [node.id for node in nodes if node.kind >= Kind.R]
    return BondGraph.connect(nodes, bonds, parts[len(parts) // 2])


def random_graph(random, depth=4, spread=None):
    """Values near 1, widely spread, or at the clipping bounds; branches are often repeated."""
    value = random.choice(
        [
            lambda: 10 ** random.uniform(-1, 1),
            lambda: 10 ** random.uniform(-6, 6),
            lambda: random.choice([1e-6, 1e6, 1.0, 10 ** random.uniform(-2, 2)]),
        ]
    )

    value = (lambda: 10 ** random.uniform(-spread, spread)) if spread else value

    def branch(depth):
        if depth == 0 or random.random() < 0.3:
            return (random.choice("RCI"), value())
        if random.random() < 0.1:
            return (random.choice(["TF", "GY"]), value(), branch(depth - 1))
        branches = [branch(depth - 1) for _ in range(random.randint(1, 3))]
        if random.random() < 0.2:
            branches += [branches[0]] * random.randint(1, 5 if depth < 3 else 1)
        return (random.choice("01"), *branches)

    top = (random.choice("01"), branch(depth - 1), branch(depth - 1))
    return build(random.choice(["Se", "Sf"]), top)
