"""Time examples/parity.yaml beside the same problem in DEAP (pip install deap), on one core.

gpsfs is timed as a whole process under default settings, in a batch of ten, and DEAP's search
alone. Both have the same primitives, limits and operators, and run all generations. Both evaluate a
changed individual on all cases, unless it is in a cache of those that were seen lately.
"""

import operator
import random
import statistics
import time
from itertools import product

import yaml
from benchmarks.timing import ROOT, report, time_run
from deap import base, creator, gp, tools

FILE = ROOT / "examples" / "parity.yaml"
SETTINGS = yaml.safe_load(FILE.read_text())
BITS = SETTINGS["app"]["bits"]
CASES = [(bits, sum(bits) % 2 == 0) for bits in product([False, True], repeat=BITS)]
CACHE_SIZE = 1 << 16  # as in gpsfs/gp/memo.py
GOAL = 50


def primitive_set(name, inputs, adfs):
    primitives = gp.PrimitiveSet(name, inputs)
    for function, arity in ((operator.and_, 2), (operator.or_, 2), (operator.not_, 1)):
        primitives.addPrimitive(function, arity)
    for adf in adfs:
        primitives.addADF(adf)
    return primitives


ADF0 = primitive_set("ADF0", 2, [])
ADF1 = primitive_set("ADF1", 2, [ADF0])
SETS = (primitive_set("MAIN", BITS, [ADF0, ADF1]), ADF1, ADF0)
creator.create("Fitness", base.Fitness, weights=(-1.0,))
creator.create("Individual", list, fitness=creator.Fitness)


def random_tree(primitives, least, most):
    """Grow as lil-gp does: functions and terminals are equally likely at every depth."""
    is_full = random.random() < 0.5

    def ends(height, depth):
        return depth == height or (not is_full and random.random() < primitives.terminalRatio)

    return gp.PrimitiveTree(gp.generate(primitives, least, most, ends))


def vary(parents):
    """Children share the trees that don't change, which spares DEAP's usual deep copy."""
    tree = random.randrange(len(SETS))
    copies = [gp.PrimitiveTree(parent[tree]) for parent in parents]
    if len(copies) == 2:
        gp.cxOnePointLeafBiased(*copies, termpb=0.1)
    else:
        gp.mutUniform(copies[0], lambda pset, type_: random_tree(pset, 0, 4), SETS[tree])
    return [
        creator.Individual([*parent[:tree], changed, *parent[tree + 1 :]])
        if changed.height <= SETTINGS["max_depth"]
        else parent
        for parent, changed in zip(parents, copies, strict=True)
    ]


def errors(individual, cache):
    """As in gpsfs, an individual takes the place that its hash gives it, from whoever had it."""
    digest = hash(tuple(tuple(node.name for node in tree) for tree in individual))
    place = digest % CACHE_SIZE
    if cache[place][0] != digest:
        program = gp.compileADF(individual, SETS)
        cache[place] = digest, sum(program(*bits) != even for bits, even in CASES)
    return cache[place][1]


def time_deap(seed):
    random.seed(seed)
    cache = [(None, 0)] * CACHE_SIZE
    started, sizes, size = time.perf_counter(), [], SETTINGS["pop_size"]
    population = [creator.Individual(random_tree(each, 2, 6) for each in SETS) for _ in range(size)]
    for generation in range(SETTINGS["max_generations"] + 1):
        if generation:
            children = []
            while len(children) < size:
                children += vary(tools.selTournament(population, 1 + (random.random() < 0.9), 7))
            population = children[:size]
        for individual in population:
            if not individual.fitness.valid:
                individual.fitness.values = (errors(individual, cache),)
        sizes.append(statistics.fmean(sum(map(len, individual)) for individual in population))
    return time.perf_counter() - started, statistics.fmean(sizes)


def deap():
    options = (FILE, "-p", "stop_on_solution=off")
    time_run(*options, "-p", "max_generations=1")
    timing, results = time_run(*options, "--seeds", "1-10")
    ours, our_size = timing.seconds / 10, statistics.fmean(each["mean_nodes"] for each in results)
    runs = map(time_deap, range(2))
    theirs, their_size = map(statistics.fmean, zip(*runs, strict=True))
    measured = f"{theirs / ours:.0f} x: {ours:.2f} s ({our_size:.0f} nodes), "
    measured += f"{theirs:.0f} s ({their_size:.0f})"
    yield report("parity against DEAP with a cache", measured, f"{GOAL} x", theirs / ours >= GOAL)
