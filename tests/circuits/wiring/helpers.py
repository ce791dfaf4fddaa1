"""Trees from plain lists of parts. A part is its kind, its nodes and, if it has one, its constant."""

import gpsfs
from gpsfs.gp.sexpr import read_individual
from tests.circuits.design.helpers import task

TERMINALS = ["in", "out", "0"]


def sources(**keys):
    """A task in which a constant x stands for the value 10^x."""
    cards = ["Vin src 0 AC 1", "Rs src in 1", "RL out 0 1"]
    app = {"connect": TERMINALS, "value_range": "1m, 1k"} | keys
    return task(cards, [{"at": "1 rad/s", "max_db": -20}], **app)


def problem_with(**keys):
    return gpsfs.load(*sources(**keys)).make_problem()


def individual(problem, parts):
    tree = "end"
    for part in reversed(parts):
        words = [f"@{word}" if word in TERMINALS else str(word) for word in part]
        tree = f"({' '.join(words)} {tree})"
    return read_individual(problem.language, [f"(circuit {tree})"])


def parsed(text):
    """From a text such as "R in n1, opamp n1 out out". All constants are 0."""
    parts = [tuple(part.split()) for part in text.split(",")]
    return [(*part, 0.0) if part[0] in "RCL" else part for part in parts]
