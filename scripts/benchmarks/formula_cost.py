"""What formulas cost on large tables: the time for a node on a row, beside Operon, and memory."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from benchmarks.timing import PARAMS, assignments, report, time_run, write_table

FORMULA = PARAMS / "formula.yaml"
INPUT_COUNT = 10
ROUNDS = 3


class TreeTexts(NamedTuple):
    """One tree, as gpsfs reads it and as Operon does."""

    sexpr: str
    infix: str


class Workload(NamedTuple):
    """A function that scores some trees, and how many nodes those have in all."""

    score: Callable[[], None]
    nodes: int


def random_tree(rng: np.random.Generator, nodes: int) -> TreeTexts:
    """A tree of exactly so many nodes, with lil-gp's eight functions."""
    if nodes == 1:
        is_input = rng.random() < 0.8
        leaf = f"x{rng.integers(INPUT_COUNT)}" if is_input else f"{rng.random():.3f}"
        return TreeTexts(leaf, leaf)

    if nodes == 2 or rng.random() < 0.5:
        name = rng.choice(["sin", "cos", "exp", "rlog"])
        child = random_tree(rng, nodes - 1)
        infix = f"log(abs({child.infix}))" if name == "rlog" else f"{name}({child.infix})"
        return TreeTexts(f"({name} {child.sexpr})", infix)

    name = rng.choice(["+", "-", "*", "/"])
    left_nodes = rng.integers(1, nodes - 1)
    left = random_tree(rng, left_nodes)
    right = random_tree(rng, nodes - 1 - left_nodes)
    return TreeTexts(f"({name} {left.sexpr} {right.sexpr})", f"({left.infix} {name} {right.infix})")


def gpsfs_workload(trees: list[TreeTexts], table: np.ndarray) -> Workload:
    """Score trees with the squared loss and linear scaling. The last column is the target."""
    import gpsfs
    from gpsfs.gp.population import Population
    from gpsfs.gp.problem import Scores
    from gpsfs.gp.sexpr import read_individual

    with tempfile.TemporaryDirectory() as scratch:
        keys = write_table(Path(scratch, "data.csv"), table[:, :-1], table[:, -1])
        problem = gpsfs.load(FORMULA, keys).make_problem()
    individuals = [read_individual(problem.language, [tree.sexpr]) for tree in trees]
    population = Population.joined(individuals)

    def score() -> None:
        evaluate = problem.evaluator()  # a new one, which remembers no scores
        evaluate(population, np.arange(len(trees)), Scores.empty(len(trees)))

    return Workload(score, int(population.sizes().sum()))


def operon_workload(trees: list[TreeTexts], table: np.ndarray) -> Workload:
    """The same for Operon, in its single precision. It counts each `rlog` as two nodes."""
    import pyoperon as operon

    dataset = operon.Dataset(np.asfortranarray(table, np.float32))
    hashes = {f"x{variable.Index}": variable.Hash for variable in dataset.Variables}
    parsed = [operon.InfixParser.Parse(tree.infix, hashes) for tree in trees]
    all_rows = operon.Range(0, len(table))
    target = f"X{table.shape[1]}"  # Operon's own names count from 1

    def score() -> None:
        for tree in parsed:
            operon.CalculateFitness(tree, dataset, all_rows, target, "r2")

    return Workload(score, sum(tree.Length for tree in parsed))


def nanoseconds_per_node(workload: Workload, rows: int) -> float:
    """The processor time for one node on one row."""
    started = time.process_time()
    workload.score()
    return (time.process_time() - started) / workload.nodes / rows * 1e9


def rate(rows: int = 100_000, tree_count: int = 500) -> Iterator[bool]:
    """Time both tools in turn on the same random trees, of 10 to 50 nodes."""
    rng = np.random.default_rng(0)
    sizes = rng.integers(10, 51, tree_count)
    table = rng.uniform(-2, 2, (rows, INPUT_COUNT + 1))
    trees = [random_tree(rng, size) for size in sizes]
    ours = gpsfs_workload(trees, table)
    theirs = operon_workload(trees, table)

    our_times = []
    their_times = []
    for _ in range(ROUNDS):
        our_times.append(nanoseconds_per_node(ours, rows))
        their_times.append(nanoseconds_per_node(theirs, rows))

    our_time = min(our_times)
    their_time = min(their_times)
    measured = f"{their_time / our_time:.1f} x: {our_time:.3f} ns against {their_time:.3f}"
    yield report("a node on a row, beside Operon", measured, "2 x", their_time >= 2 * our_time)


def memory() -> Iterator[bool]:
    """The peak memory and the time of a short run on a million rows."""
    inputs = np.random.default_rng(0).uniform(1, 5, (1_000_000, INPUT_COUNT))
    targets = inputs[:, 0] * np.sqrt(inputs[:, 1]) / (inputs[:, 2] + 0.7)
    with tempfile.TemporaryDirectory() as scratch:
        keys = write_table(Path(scratch, "data.csv"), inputs, targets)
        del keys["app.holdout"]  # the parameter file's own share stays held out
        keys["max_generations"] = 20
        run = time_run(FORMULA, *assignments(keys), cores=2)

    measured = f"{run.megabytes:.0f} MB, {run.seconds:.0f} s for 20 generations"
    yield report("a million rows by 10 columns", measured, "1,500 MB", run.megabytes < 1500)
