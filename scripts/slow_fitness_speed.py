"""Measures what docs/slow-fitness.md says of a cluster's speed-up, and of a time limit's cost.

The fitness sleeps, so the cluster's threads need no cores of their own.
"""

import statistics
import time
from itertools import pairwise

import distributed
import numpy as np

import gpsfs
from gpsfs.compiler.process_evaluator import ProcessEvaluator
from gpsfs.engine.evolution import Evolution

SLEEP_SECONDS = 0.05
INDIVIDUALS = 320
THREADS_PER_WORKER = 4


def add(a: float, b: float) -> float:
    return a + b


@gpsfs.problem
def sleeping(seconds: float = 0.0):
    def fitness(program):
        time.sleep(seconds)
        return abs(program() - 1000)

    # Every leaf is a random constant, so that no two individuals are alike.
    primitives = [add, gpsfs.Uniform(0, 1)]
    return gpsfs.Task(inputs={}, returns=float, primitives=primitives, fitness=fitness)


def keys(seconds, **more):
    return {"problem": sleeping, "app.seconds": seconds, "pop_size": INDIVIDUALS, **more}


def generation_seconds(seconds, **options):
    """The median time of a generation, in each of which every individual is new and distinct."""
    ends = []
    mutation = {"breed[1].operator": "mutation, select=tournament, depth=1-2", "breed[1].rate": 1}
    settings = keys(seconds, max_generations=7, max_depth="none", **mutation)
    result = gpsfs.run_in_memory(
        settings, on_progress=lambda _: ends.append(time.monotonic()), **options
    )
    assert result.evaluations == INDIVIDUALS * len(ends)
    return statistics.median(after - before for before, after in pairwise(ends))


def measure_cluster(threads):
    with distributed.LocalCluster(
        n_workers=threads // THREADS_PER_WORKER,
        threads_per_worker=THREADS_PER_WORKER,
        host="127.0.0.1",
        dashboard_address=None,
    ) as cluster:
        slow = generation_seconds(SLEEP_SECONDS, scheduler=cluster.scheduler_address)
        idle = generation_seconds(0.0, scheduler=cluster.scheduler_address)
    serial = INDIVIDUALS * SLEEP_SECONDS
    print(
        f"{threads} threads: {slow:.2f} s a generation, ideally {serial / threads:.2f} s; "
        f"speed-up {serial / slow:.1f}; {idle:.3f} s without the sleep"
    )


def measure_time_limit():
    config = gpsfs.load(keys(0.0, max_generations=0))
    problem = config.make_problem()
    with Evolution(config.settings, problem) as evolution:
        population = evolution.first().cohort.population
    scores = problem.empty_scores(INDIVIDUALS)

    def seconds_of(evaluate, count):
        started = time.monotonic()
        evaluate(population, np.arange(count), scores)
        return time.monotonic() - started

    limited = ProcessEvaluator(config.make_problem, time_limit=10)
    print(f"starting a process: {seconds_of(limited, 1):.2f} s")
    for name, evaluate in [("no limit", problem.evaluator()), ("a limit", limited)]:
        seconds = statistics.median(seconds_of(evaluate, INDIVIDUALS) for _ in range(9))
        print(f"an evaluation with {name}: {1000 * seconds / INDIVIDUALS:.2f} ms")
    limited.close()


if __name__ == "__main__":
    measure_time_limit()
    measure_cluster(threads=8)
    measure_cluster(threads=16)
