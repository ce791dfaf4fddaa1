"""What is derived from a tree's opcodes, against a recursive walk of its s-expression."""

import numpy as np

from gpsfs.gp.node_facts import NodeFacts, Role, find_node_facts
from gpsfs.gp.sexpr import read_individual
from gpsfs.jit.policy import kernel
from tests.oracles.trees import parse, size, split
from tests.support import WITH_VARIABLES, Toy, language, search, texts


@kernel
def fill(opcodes, opcode_table, nodes, scratch):
    return find_node_facts(opcodes, opcode_table, nodes, scratch)


def has_parameters_only(tree):
    name, children = split(tree)
    return name not in ("f", "x", "m") and all(has_parameters_only(child) for child in children)


def walk(tree, depth=0, is_inside=False):
    """The size, depth and role of each node's subtree, in prefix order."""
    if is_inside:
        role = Role.INSIDE
    elif has_parameters_only(tree):
        role = Role.VARIABLE
    else:
        role = Role.STRUCTURE
    yield size(tree), depth, role

    _, children = split(tree)
    for child in children:
        yield from walk(child, depth + 1, is_inside=role != Role.STRUCTURE)


def test_the_facts_about_each_node_of_random_trees():
    toy = language(*WITH_VARIABLES, "m: a -> n", parameters=("+", "c"))
    problem = Toy(toy)
    generation = next(search(problem, 0, pop_size=100, init={"depth": "0-5"}))

    for text in texts(problem, generation):
        opcodes = read_individual(toy, [text]).genes.opcodes
        count = len(opcodes)
        nodes = NodeFacts.empty(count + 1)
        variables = fill(opcodes, toy.grammar.opcodes, nodes, np.empty(count + 1, np.uint32))

        sizes, depths, roles = zip(*walk(parse(text)), strict=True)
        assert tuple(nodes.ends[:count] - np.arange(count)) == sizes
        assert tuple(nodes.depths[:count]) == depths
        assert tuple(nodes.roles[:count]) == roles
        assert variables == roles.count(Role.VARIABLE)
        assert nodes.constants_before.tolist() == [0, *np.cumsum(opcodes == toy.opcodes["c"])]
