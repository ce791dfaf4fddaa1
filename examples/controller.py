"""A control law for a crane whose motor saturates: move the load, and leave it hanging still."""

import math
from typing import NewType

import gpsfs

GRAVITY = 9.81
PERIOD = 0.25  # the seconds between two readings of the sensors
STEPS = 24  # in one move
WATCHED_STEPS = 4  # the last ones, in which the load has to be at its goal
DISTANCES = (0.5, -2.0, 5.0)  # of the moves, in metres

Gain = NewType("Gain", float)
Signal = NewType("Signal", float)  # a sensor's reading, or a product of such
Command = NewType("Command", float)  # an acceleration of the trolley


def term(gain: Gain, signal: Signal) -> Command:
    return gain * signal


@gpsfs.primitive("+", commutative=True, associative=True)
def add(a: Command, b: Command) -> Command:
    return a + b


@gpsfs.primitive("*", commutative=True, associative=True)
def multiply(a: Signal, b: Signal) -> Signal:
    return a * b


def mean_miss(program, data):
    """How far the trolley and the load are from the goal at the end of a move, in metres."""
    rope, most_acceleration = data
    total = 0.0
    for distance in DISTANCES:
        miss = distance
        speed = 0.0
        angle = 0.0  # of the rope
        spin = 0.0  # the rate at which that changes
        for step in range(STEPS):
            wanted = program(miss, speed, angle, spin)
            acceleration = min(max(wanted, -most_acceleration), most_acceleration)
            speed += PERIOD * acceleration
            miss += PERIOD * speed
            spin -= PERIOD * (GRAVITY * math.sin(angle) + acceleration * math.cos(angle)) / rope
            angle += PERIOD * spin
            if step >= STEPS - WATCHED_STEPS:
                total += abs(miss) + rope * abs(angle)
    return total / (len(DISTANCES) * WATCHED_STEPS)


@gpsfs.problem
def crane(rope: float = 2.5, most_acceleration: float = 1.2, tolerance: float = 1e-4):
    return gpsfs.Task(
        inputs={"miss": Signal, "speed": Signal, "angle": Signal, "spin": Signal},
        returns=Command,
        primitives=[term, add, multiply, gpsfs.Uniform(-20, 20, Gain)],
        fitness=mean_miss,
        data=(rope, most_acceleration),
        solved=lambda error, hits: error <= tolerance,
    )
