"""The shipped tasks, and small ones that are written for a test."""

from tests.support import ROOT, write

TASKS = ROOT / "params" / "design"
SEARCH = ROOT / "params" / "common" / "design.yaml"
# These end at the first solution, and never by the clock.
SMALL = {"popsize": 60, "max_generations": 40, "max_seconds": None, "tune.shrink_evaluations": 0}

SOURCE_AND_LOAD = ["Vin src 0 AC 1", "Rs src in 1k", "RL out 0 1k"]


def task(cards, goals, **keys):
    """The sources of a run with the shipped search settings."""
    app = {"netlist": cards, "goals": goals, **keys}
    return SEARCH, SMALL, {"problem": "circuit", "app": app}


def spice_file(*cards):
    return write("design.cir", "\n".join(cards) + "\n")
