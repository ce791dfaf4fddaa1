"""Settings, graphs and helpers that the tests of circuits share."""

import json
import random
import re
import shutil
import subprocess

import numpy as np
import pytest

import gpsfs
from gpsfs.circuits.growth.development import develop
from gpsfs.circuits.growth.tables import GraphBuffers
from gpsfs.engine.evolution import Evolution
from gpsfs.jit.policy import kernel
from tests.oracles.random_graphs import build, random_graph
from tests.support import ROOT, write

TUNED = ROOT / "params" / "eig10-tuned.yaml"
LOWPASS = ROOT / "params" / "lowpass.yaml"
SUSPENSION = ROOT / "params" / "suspension.yaml"

ALL_KINDS = {"app.elements": "R C I TF GY"}
QUICK = {"tune.shrink_evaluations": 0, "max_generations": 400}  # ends at the first solution
BRIEF = {"popsize": 50, "max_generations": 2}  # ends unsolved

# An embryo with both two-ports, every type of site, and a bond that is written toward the source.
GEARED = {
    "nodes": [
        {"id": "s", "kind": "Sf"},
        {"id": "j", "kind": 0},
        {"id": "t", "kind": "TF", "value": 2},
        {"id": "k", "kind": 1, "value": None},
        {"id": "g", "kind": "GY", "value": 2},
        {"id": "r", "kind": "R", "value": 2},
        {"id": "m", "kind": "L", "value": 2},
    ],
    "bonds": [["s", "j"], ["j", "t"], ["t", "k"], ["k", "g"], ["r", "g"], ["k", "m"]],
    "sites": ["m", "k", ["g", "r"], "j", ["j", "t"]],
    "output": "m",
}

R = ("R", 2.0)
C = ("C", 0.25)
L = ("I", 4.0)
RANDOM_GRAPHS = [random_graph(random.Random(seed), decades=1) for seed in range(150)]
# Junctions without branches, and storage that depends on the source or on other storage.
ODD_GRAPHS = [
    build("Se", ("1", R, C, ("1",))),
    build("Se", ("1", R, ("0", C, ("0",)))),
    build("Sf", ("0", R, ("1", L, ("0",)), C)),
    build("Se", ("0", C, R)),
    build("Se", ("1", C, C, ("0", C, R))),
]

needs_ngspice = pytest.mark.skipif(not shutil.which("ngspice"), reason="ngspice is not installed")


def random_circuits(*sources):
    """A problem, and a first generation of 150 random trees for it."""
    config = gpsfs.load(*sources, {"tune.enabled": False, "popsize": 150, "init.depth": "2-5"})
    problem = config.make_problem()
    with Evolution(config.settings, problem) as evolution:
        return problem, evolution.first().cohort.population


def grown_graphs(problem, population):
    """Each individual's circuit as it grows, with nothing merged."""
    development = problem.development
    buffers = GraphBuffers.empty(development.tables, population.largest_size())
    graphs = []
    for individual in range(len(population.spans)):
        size = _develop(development.tables, population, individual, buffers)
        parents = buffers.network["parent"][:size].tolist()
        graphs.append(development.named_graph(buffers, parents))
    return graphs


@kernel
def _develop(tables, population, individual, buffers):
    return develop(tables, population, individual, buffers, rounds_to_series=True)


def saved_design(result):
    """The `design.json` of a finished run."""
    return json.loads((result.folder / "design.json").read_text())


def design_file(graph):
    """Write a graph as `design.json`, and return that name."""
    return write("design.json", json.dumps(graph.document()))


def part(kind, rest="end_junction", bond="end_bond", exponent=0):
    """The subtree that adds one element to a junction, and then does `rest` there."""
    return f"(add_{kind} {exponent} {rest} {bond} end_element)"


def adding(*parts):
    """A whole tree that adds elements, each a kind and an exponent, to the first junction."""
    tree = "end_junction"
    for kind, exponent in parts:
        tree = part(kind, rest=tree, exponent=exponent)
    return f"(embryo {tree} end_bond end_junction)"


def design_with(*values):
    """A design file with a branch for each eigenvalue, or pair, across an ideal source."""
    branches = []
    for value in map(complex, values):
        if value.imag:
            branches.append(("1", ("I", 1.0), ("R", -2 * value.real), ("C", abs(value) ** -2)))
        elif value:
            branches.append(("1", ("I", 1.0), ("R", -value.real)))
        else:
            branches.append(("I", 1.0))
    return design_file(build("Se", ("0", *branches)))


def simulate(text):
    """ngspice's table of hertz, dB and radians."""
    done = subprocess.run(
        ["ngspice", "-b", write("circuit.cir", text)], capture_output=True, text=True, check=True
    )
    rows = re.findall(r"^\d+\t(\S+)\t(\S+)\t(\S+)", done.stdout, re.MULTILINE)
    assert rows, done.stdout + done.stderr
    return np.array(rows, float).T
