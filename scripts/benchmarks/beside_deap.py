"""Time examples/parity.yaml beside the same problem in DEAP (pip install deap), on one core.

gpsfs is timed as a whole process under default settings, in a batch of ten, and DEAP's search
alone. Both have the same primitives, limits and operators, and run all generations. Both evaluate a
changed individual on all cases, unless it is in a cache of those that were seen lately.
"""

import operator
import random
import time
from collections.abc import Iterator
from itertools import product
from statistics import fmean
from typing import NamedTuple

import yaml
from benchmarks.timing import ROOT, Cost, fill_compile_cache, mean_cost, report, time_run
from deap import base, creator, gp, tools

GOAL = 50
DEAP_SEEDS = (0, 1)
FILE = ROOT / "examples" / "parity.yaml"
SETTINGS = yaml.safe_load(FILE.read_text())
BITS = SETTINGS["app"]["bits"]
# The inputs of each fitness case, and whether an even number of them are true.
CASES = [(bits, sum(bits) % 2 == 0) for bits in product([False, True], repeat=BITS)]

# gpsfs's defaults, which the parameter file leaves as they are.
CACHE_SIZE = 2**16
CROSSOVER_RATE = 0.9  # the rest is mutation
TOURNAMENT_SIZE = 7
LEAF_RATE = 0.1  # how often crossover cuts at a terminal
INITIAL_DEPTHS = (2, 6)
MUTATION_DEPTHS = (0, 4)


class CacheEntry(NamedTuple):
    """An individual's hash, and the number of cases that it gets wrong."""

    digest: int | None
    wrong_cases: int


def primitive_set(name: str, inputs: int, adfs: list[gp.PrimitiveSet]) -> gp.PrimitiveSet:
    """And, or and not, with so many inputs and with calls of some ADFs."""
    primitives = gp.PrimitiveSet(name, inputs)
    primitives.addPrimitive(operator.and_, 2)
    primitives.addPrimitive(operator.or_, 2)
    primitives.addPrimitive(operator.not_, 1)
    for adf in adfs:
        primitives.addADF(adf)
    return primitives


ADF0 = primitive_set("ADF0", inputs=2, adfs=[])
ADF1 = primitive_set("ADF1", inputs=2, adfs=[ADF0])
MAIN = primitive_set("MAIN", inputs=BITS, adfs=[ADF0, ADF1])
PRIMITIVE_SETS = (MAIN, ADF1, ADF0)  # an individual is a list with a tree for each
creator.create("Fitness", base.Fitness, weights=(-1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def random_tree(primitives: gp.PrimitiveSet, depths: tuple[int, int]) -> gp.PrimitiveTree:
    """Half the trees are full. The others grow as in lil-gp, from all primitives at every depth."""
    is_full = random.random() < 0.5

    def is_leaf(height: int, depth: int) -> bool:
        if depth == height:
            return True
        return not is_full and random.random() < primitives.terminalRatio

    least, most = depths
    return gp.PrimitiveTree(gp.generate(primitives, least, most, is_leaf))


def random_individual() -> list:
    """An individual of the first generation."""
    trees = [random_tree(primitives, INITIAL_DEPTHS) for primitives in PRIMITIVE_SETS]
    return creator.Individual(trees)


def vary(parents: list[list]) -> list[list]:
    """Cross two parents, or mutate one, in one of their trees. Returns a child for each parent.

    Children share the trees that don't change, which spares DEAP's usual deep copy.
    """
    index = random.randrange(len(PRIMITIVE_SETS))
    trees = [gp.PrimitiveTree(parent[index]) for parent in parents]
    if len(trees) == 2:
        gp.cxOnePointLeafBiased(*trees, termpb=LEAF_RATE)
    else:
        gp.mutUniform(
            trees[0], lambda pset, type_: random_tree(pset, MUTATION_DEPTHS), PRIMITIVE_SETS[index]
        )

    children = []
    for parent, tree in zip(parents, trees, strict=True):
        if tree.height <= SETTINGS["max_depth"]:
            child = creator.Individual(parent)
            child[index] = tree
            children.append(child)
        else:
            children.append(parent)
    return children


def breed(population: list[list]) -> list[list]:
    """The next generation, of the same size."""
    children = []
    while len(children) < len(population):
        parent_count = 2 if random.random() < CROSSOVER_RATE else 1
        children += vary(tools.selTournament(population, parent_count, TOURNAMENT_SIZE))
    return children[: len(population)]


def wrong_cases(individual: list, cache: list[CacheEntry]) -> int:
    """Score an individual. As in gpsfs, it takes the place in the cache that its hash gives."""
    names = tuple(tuple(node.name for node in tree) for tree in individual)
    digest = hash(names)
    place = digest % CACHE_SIZE
    if cache[place].digest != digest:
        program = gp.compileADF(individual, PRIMITIVE_SETS)
        wrong = sum(program(*bits) != is_even for bits, is_even in CASES)
        cache[place] = CacheEntry(digest, wrong)
    return cache[place].wrong_cases


def node_count(individual: list) -> int:
    """The nodes in all its trees."""
    return sum(map(len, individual))


def time_deap(seed: int) -> Cost:
    """Do one search with DEAP."""
    random.seed(seed)
    cache = [CacheEntry(digest=None, wrong_cases=0)] * CACHE_SIZE
    mean_sizes = []

    started = time.perf_counter()
    population = [random_individual() for _ in range(SETTINGS["pop_size"])]
    for generation in range(SETTINGS["max_generations"] + 1):
        if generation > 0:
            population = breed(population)
        for individual in population:
            if not individual.fitness.valid:
                individual.fitness.values = (wrong_cases(individual, cache),)
        mean_sizes.append(fmean(node_count(individual) for individual in population))
    return Cost(time.perf_counter() - started, fmean(mean_sizes))


def deap() -> Iterator[bool]:
    """Compare the mean times of a run."""
    arguments = (FILE, "-p", "stop_on_solution=off")
    fill_compile_cache(*arguments)
    ours = time_run(*arguments, "--seeds", "1-10").cost_per_seed
    theirs = mean_cost([time_deap(seed) for seed in DEAP_SEEDS])

    speedup = theirs.seconds / ours.seconds
    measured = (
        f"{speedup:.0f} x: {ours.seconds:.2f} s ({ours.mean_nodes:.0f} nodes), "
        f"{theirs.seconds:.0f} s ({theirs.mean_nodes:.0f})"
    )
    yield report("parity against DEAP with a cache", measured, f"{GOAL} x", speedup >= GOAL)
