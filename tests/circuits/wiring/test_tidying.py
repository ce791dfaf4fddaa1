"""Tidying changes no response, and the hash sees nothing but the structure."""

import random

import numpy as np
import pytest

from tests.circuits.wiring.helpers import TERMINALS, individual, parsed, problem_with

INNER = ["n1", "n2", "n3", "n4"]
NODES = TERMINALS + INNER


@pytest.fixture(scope="module")
def problem():
    return problem_with(elements="R C L opamp")


def random_parts(rng, kinds):
    parts = []
    for kind in rng.choices(kinds, k=rng.randint(1, 10)):
        nodes = rng.choices(NODES, k=3 if kind == "opamp" else 2)
        parts.append((kind, *nodes, rng.uniform(-1, 1)) if kind in "RCL" else (kind, *nodes))
    return parts


def output_of(parts, s):
    """By least squares, which doesn't mind floating parts or loops of wires."""
    size = len(NODES) + len(parts)
    matrix = np.zeros((size, size), complex)
    matrix[0, 0] = matrix[1, 1] = 1  # the source's resistor, and the load
    for row, (kind, high, low, *constant) in enumerate(parts, len(NODES)):
        for node, sign in ((high, 1), (low, -1)):
            if node != "0":
                matrix[row, NODES.index(node)] += sign
                matrix[NODES.index(node), row] += sign
        if constant:
            value = 10 ** constant[0]
            matrix[row, row] = -{"R": value, "L": s * value, "C": 1 / (s * value)}[kind]
    return np.linalg.lstsq(matrix, np.eye(size)[0], rcond=1e-12)[0][1]


def hash_of(problem, parts):
    return problem.structures(individual(problem, parts))[0]


def test_tidying_keeps_the_response_and_leaves_nothing_to_tidy(problem):
    (signal,) = problem.requirements.signals()
    omegas = np.array([0.3, 2.0])
    shrunk = 0
    for seed in range(400):
        parts = random_parts(random.Random(seed), [*"RRCCLL", "wire"])
        tree = individual(problem, parts)
        expected = [output_of(parts, 1j * omega) for omega in omegas]
        if abs(expected[0]) < 1e-9:
            continue
        found = problem.analyse(problem.wiring.netlist(tree)).response(signal, omegas).values
        assert found == pytest.approx(expected, rel=1e-8), parts

        once = problem.reduced(tree).population
        twice = problem.reduced(once).population
        assert twice.genes.opcodes.tolist() == once.genes.opcodes.tolist()
        shrunk += problem.sizes(tree)[0] < sum(part[0] != "wire" for part in parts)
    assert shrunk > 100


@pytest.mark.parametrize(
    ("text", "size"),
    [
        ("R in out, R out in", 1),
        ("C in n1, C n1 out", 1),
        ("R in out, C out n1, L n1 n2", 1),
        ("R in out, C out n1, L n1 out", 1),
        ("R in out, C n1 n2, L n1 n2", 1),
        ("R in n1, C n1 out, wire n1 out", 1),
        ("R in n1, R n1 out, C n1 0", 3),
        ("R in out, R out 0", 2),
    ],
)
def test_only_needless_parts_go(problem, text, size):
    assert problem.sizes(individual(problem, parsed(text)))[0] == size


@pytest.mark.parametrize("keys", [{"series": "E12"}, {"esr": {"L": 1}}, {"value_range": "1m, 1.5"}])
def test_two_parts_stay_if_no_single_one_on_offer_equals_them(keys):
    problem = problem_with(**keys)
    assert problem.sizes(individual(problem, parsed("L in n1, L n1 out")))[0] == 2


def test_the_hash_ignores_order_values_and_the_names_of_inner_nodes(problem):
    hashes = set()
    for seed in range(300):
        rng = random.Random(seed)
        parts = random_parts(rng, [*"RRCCLL", "opamp", "wire"])
        names = dict(zip(NODES, TERMINALS + rng.sample(INNER, len(INNER)), strict=True))
        others = []
        for kind, *rest in rng.sample(parts, len(parts)):
            nodes = [names[word] for word in rest if word in names]
            if kind != "opamp":
                rng.shuffle(nodes)
            others.append((kind, *nodes, rng.uniform(-1, 1)) if kind in "RCL" else (kind, *nodes))
        assert hash_of(problem, others) == hash_of(problem, parts), parts
        hashes.add(hash_of(problem, parts))
    assert len(hashes) > 150


def test_the_hash_tells_kinds_terminals_and_an_opamps_pins_apart(problem):
    texts = [
        "R in out, C out 0",
        "R in out, C in 0",
        "C in out, R out 0",
        "R in out, L out 0",
        "R in n1, C n1 out",
        "R in out, C in out",
        "opamp in out out",
        "opamp out in out",
        "R in n1, R n1 out, C n1 0, C in n2, C n2 out, R n2 0",
        "R in n1, C n1 out, C n1 0, C in n2, R n2 out, R n2 0",
    ]
    assert len({hash_of(problem, parsed(text)) for text in texts}) == len(texts)
