"""An evaluation that goes on for too long is stopped, with all that it has started."""

import os
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from gpsfs.compiler.process_evaluator import ProcessEvaluator
from gpsfs.gp.population import Population
from gpsfs.gp.sexpr import read_individual
from gpsfs.runs.execution.control import ProgressListener
from gpsfs.runs.execution.time_limit import TimeLimitNotices
from tests.runs.execution.slow_problems import is_running, logged_processes, simulated, stats
from tests.support import assignments, launch, lines_in, write

LOOPING = """
import gpsfs

def half(a: float) -> float:
    return a / 2

def spin(a: float) -> float:
    while a > 0:
        a = a % 7 + 1
    return a

def fitness(program):
    return program(8.0)

@gpsfs.problem
def looping():
    return gpsfs.Task(inputs={"x": float}, returns=float, primitives=[half, spin], fitness=fitness)
"""


def wait_for_the_end_of(processes):
    deadline = time.monotonic() + 60
    while any(map(is_running, processes)):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_hung_individual_is_invalid_and_the_others_keep_their_scores(capsys):
    write("invalid", "")
    gpsfs.run(simulated(), out="expected", workers=1)
    write("hang", "")
    gpsfs.run(simulated(time_limit=1.5), out="limited", workers=1)

    assert stats("limited") == stats("expected")
    assert capsys.readouterr().err.count("longer than the time_limit of 1.5 s") == 1
    assert lines_in("simulators") == 2  # it hung only once
    wait_for_the_end_of(logged_processes("simulators") | logged_processes("calls") - {os.getpid()})


def test_an_endless_loop_in_compiled_code_is_stopped():
    config = gpsfs.load(
        {"problem": write("looping.py", LOOPING), "pop_size": 9, "max_generations": 0}
    )
    problem = config.make_problem()
    assert problem.notices() == ["the problem runs compiled"]
    trees = ["(half x)", "(spin x)", "(half (half x))"]
    population = Population.joined([read_individual(problem.language, [each]) for each in trees])

    scores = problem.empty_scores(3)
    evaluate = ProcessEvaluator(config.make_problem, time_limit=1)
    try:
        evaluate(population, np.arange(3), scores)
    finally:
        evaluate.close()
    assert scores.standardized.tolist() == [4, np.inf, 2]


def test_set_up_and_compiling_do_not_count():
    class SlowToStart(gpsfs.Problem):
        def __init__(self, settings, seed):
            tree = gpsfs.Tree("TREE", "a", ("x",))
            self.language = gpsfs.Language([gpsfs.Primitive("x", "a")], [tree])

        def evaluator(self):
            from numba.core.compiler_lock import global_compiler_lock

            time.sleep(1.2)

            def evaluate(population, individuals, scores):
                with global_compiler_lock:  # as while numba compiles
                    time.sleep(1.2)
                scores.standardized[individuals] = 7

            return evaluate

    keys = {"problem": SlowToStart, "pop_size": 1, "max_generations": 0, "time_limit": 1}
    keys["init.depth"] = 0
    assert gpsfs.run_in_memory(keys, workers=1).best.standardized == 7


@pytest.mark.skipif(sys.platform == "win32", reason="the process is ended with its group")
def test_a_killed_run_leaves_no_evaluation_behind_even_one_that_holds_the_gil():
    write("hang", "")
    process = launch("run", *assignments(simulated(time_limit=600)), "--workers", 1)
    while lines_in("simulators") < 2:
        assert process.poll() is None
        time.sleep(0.02)
    process.kill()
    _, evaluation = map(int, Path("simulators").read_text().split())
    wait_for_the_end_of([evaluation])
    for pid in filter(is_running, logged_processes("simulators")):
        os.kill(pid, 9)  # a program in a session of its own is out of the group's reach
    process.communicate()


def test_many_stopped_evaluations_give_few_notices():
    listener = ProgressListener()
    texts = []
    listener.notice = texts.append
    notices = TimeLimitNotices(0.5, listener)
    for evaluations in [0, 1, 1, 3, 200, 5]:
        notices.count(evaluations)
    assert [text.split()[0] for text in texts] == ["an", "10", "100"]
