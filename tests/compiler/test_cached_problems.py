"""Problems that are loaded from the cache of compiled code."""

import subprocess
import sys

from tests.support import write

# The lazy argument keeps the interpreter from being inlined, so it is linked by its name.
SCORE_VARIANTS = """
import sys
from collections.abc import Callable

import gpsfs

def variant(increment):
    def step(value: Callable[[], float]) -> float:
        return value() + increment

    def fitness(program):
        return program(0.0)

    task = gpsfs.Task(primitives=[step], inputs={"x": float}, returns=float, fitness=fitness)
    return gpsfs.problem(lambda: task)

for increment in sys.argv[1:]:
    keys = {"problem": variant(float(increment)), "pop_size": 4, "max_generations": 1}
    print(gpsfs.evaluate(keys, trees="(step x)")["standardized"])
"""


def scores_in_a_new_process(*increments):
    command = [sys.executable, write("variants.py", SCORE_VARIANTS), *map(str, increments)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return [float(line) for line in done.stdout.split()]


def test_variants_that_were_compiled_apart_keep_their_own_code_in_one_process():
    # The first process may also compile kernels of gpsfs. The other two compile just alike.
    for increment in (1, 2, 3):
        assert scores_in_a_new_process(increment) == [increment]
    assert scores_in_a_new_process(1, 2, 3) == [1, 2, 3]
