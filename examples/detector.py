"""Two objectives: an alarm that catches many faults, and that seldom goes off without one."""

import numpy as np

import gpsfs


def multiply_add(a: float, b: float, c: float) -> float:
    return a * b + c


def rates(program, data):
    faulty, sound = data
    caught = np.mean(program.map(faulty) > 0)
    false_alarms = np.mean(program.map(sound) > 0)
    return caught, false_alarms


@gpsfs.problem
def detector(samples: int = 200):
    faulty = np.random.normal(1, 1.5, (samples, 2))  # the readings of the two kinds overlap
    sound = np.random.normal(0, 1, (samples, 2))
    return gpsfs.Task(
        inputs={"heat": float, "noise": float},
        returns=float,
        primitives=[multiply_add, gpsfs.Uniform(-2, 2)],
        fitness=rates,
        data=(faulty, sound),
        objectives={"caught": "max", "false_alarms": "min"},
    )
