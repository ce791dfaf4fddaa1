"""Tables, formulas and settings that the tests of formulas share."""

import csv
import io

import numpy as np

import gpsfs
from gpsfs.formulas.functions import FUNCTIONS
from gpsfs.gp.sexpr import read_individual
from tests.support import ROOT, write

FORMULA = ROOT / "params" / "formula.yaml"
ALL_FUNCTIONS = {"app.functions": " ".join(FUNCTIONS)}
NO_HOLDOUT = {"app.holdout": 0}
UNSCALED = {"app.linear_scaling": False}
SHORT = {"max_generations": 25}

# Two input columns, and noise to add to a target.
A, B = np.random.default_rng(0).uniform(-2, 2, (2, 300))
NOISE = np.random.default_rng(1).normal(size=300)


def write_table(**columns):
    """Write the columns to d.csv, and return the keys that ask for a formula for `y` from it."""
    rows = np.array(list(columns.values()), float).T
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows(rows.tolist())
    return {"app.data": write("d.csv", text.getvalue()), "app.target": "y"}


def formula_of(tree, *sources):
    """The tree as a formula of the problem that params/formula.yaml and the sources describe."""
    problem = gpsfs.load(FORMULA, ALL_FUNCTIONS, *sources).make_problem()
    return problem.formula(read_individual(problem.language, [tree]))


def run_module(source):
    """The names that an exported Python module defines."""
    names = {}
    exec(source, names)
    return names


def root_mean_square(errors):
    return np.sqrt(np.mean(errors**2))
