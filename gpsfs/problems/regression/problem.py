"""Koza's quartic: x^4 + x^3 + x^2 + x from points in [-1, 1)."""

from typing import NamedTuple

import numpy as np

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Flag, Positive, Real
from gpsfs.gp.fitting import Fitting, Trial
from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.gp.memo import remembering
from gpsfs.gp.population import MAX_DEPTH, Genes, Population, genes_of
from gpsfs.gp.problem import Description, Evaluator, Problem, Scores, with_workspace
from gpsfs.jit.lanes import WIDTH, lane_numbers, load, magnitude, spread, store, total, where
from gpsfs.jit.memory import copy_range
from gpsfs.jit.policy import Array, inlined, kernel
from gpsfs.problems.regression.formula import (
    BLOCK,
    FUNCTIONS,
    Operation,
    Sheet,
    arity,
    at,
    calculate,
)

HIT_RADIUS = 0.01


class RegressionSettings(Settings):
    fitness_cases: Positive = key(20, "How many points are drawn, by the seed.", le=50_000_000)
    use_ercs: Flag = key(True, "Use constants in [-1, 1).")
    value_cutoff: Real = key(1e15, "The cap on each case's error, and the error of NaN.", gt=0)


class Cases(NamedTuple):
    """Padded to whole lanes."""

    inputs: Array  # [input, row]
    targets: Array
    rows: int

    @classmethod
    def of(cls, inputs: Array, targets: Array) -> "Cases":
        spare = -len(targets) % WIDTH
        return cls(
            np.pad(inputs, ((0, 0), (0, spare)), "edge"), np.pad(targets, (0, spare)), len(targets)
        )


class Regression(Problem):
    settings_model = RegressionSettings
    settings: RegressionSettings
    files = (".fn",)

    def __init__(self, settings: RegressionSettings, seed: int) -> None:
        super().__init__(settings, seed)
        x = np.random.default_rng(seed).uniform(-1, 1, settings.fitness_cases)
        self.cases = Cases.of(x[None], x * x * x * x + x * x * x + x * x + x)
        meanings = {
            Primitive(name, "number", ("number",) * arity(operation)): operation
            for name, operation in FUNCTIONS.items()
        }
        meanings[Primitive("X", "number")] = Operation.INPUT
        if settings.use_ercs:
            constant = Primitive("constant", "number", parameter=True, constant=Constant(-1, 1))
            meanings[constant] = Operation.CONSTANT
        tree = Tree("TREE", "number", tuple(primitive.name for primitive in meanings))
        self.language, self._operations = (
            Language(list(meanings), [tree]),
            np.array([*meanings.values()]),
        )

    def sheet(self, tree_size: int) -> Sheet:
        return Sheet.empty(self._operations, len(self.cases.inputs), min(tree_size, MAX_DEPTH) + 2)

    def evaluator(self) -> Evaluator:
        cases, cutoff = self.cases, self.settings.value_cutoff
        return remembering(
            with_workspace(_evaluate, lambda size: (cases, cutoff, self.sheet(size)))
        )

    def error_unit(self) -> float:
        return HIT_RADIUS * self.cases.rows

    def fitting(self) -> Fitting:
        return _ConstantFitting(self)

    def solved(self, standardized: float, hits: int) -> bool:
        return hits == self.cases.rows

    def predict(self, tree: Genes, inputs: Array) -> Array:
        """The tree's value for each column of `inputs`."""
        cases = Cases.of(inputs, np.zeros(inputs.shape[1]))
        _predict(tree, cases, self.sheet(len(tree.opcodes)))
        return cases.targets[: cases.rows]

    def describe(self, individual: Population) -> Description:
        x = np.arange(-100, 101) / 100
        points = zip(x, self.predict(individual.tree(0, 0), x[None]), strict=True)
        return Description(files={".fn": "".join(f"{x:f} {y:f}\n" for x, y in points)})


class _ConstantFitting(Fitting):
    def __init__(self, problem: Regression) -> None:
        self._problem, self.residuals = problem, problem.cases.rows

    def evaluate(self, trial: Trial) -> None:
        _fill_residuals(trial, self._problem.cases, self._problem.sheet(trial.population.largest()))


@kernel
def _fill_residuals(trial: Trial, cases: Cases, sheet: Sheet) -> None:
    for start in range(0, cases.rows, BLOCK):
        rows = _load_block(cases, start, sheet)
        for fit in trial.active:
            result = calculate(
                sheet, genes_of(trial.population.genes, trial.population.spans[fit, 0]), rows
            )
            for row in range(rows):
                value = sheet.values[result.start + (row & result.mask)]
                trial.residuals[fit, start + row] = value - cases.targets[start + row]


@inlined
def _load_block(cases: Cases, start: int, sheet: Sheet) -> int:
    """Put a block of rows into the inputs' slots, and return how many are real."""
    padded = min(BLOCK, len(cases.targets) - start)
    for column in range(sheet.inputs):
        copy_range(sheet.values, column * BLOCK, cases.inputs[column], start, padded)
    return min(BLOCK, cases.rows - start)


@kernel
def _predict(tree: Genes, cases: Cases, sheet: Sheet) -> None:
    for start in range(0, cases.rows, BLOCK):
        rows = _load_block(cases, start, sheet)
        result = calculate(sheet, tree, rows)
        for row in range(0, rows, WIDTH):
            store(cases.targets, start + row, at(sheet.values, result, row))


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    cases: Cases,
    cutoff: float,
    sheet: Sheet,
) -> None:
    for individual in individuals:
        scores.standardized[individual] = scores.hits[individual] = 0
    for start in range(0, cases.rows, BLOCK):
        rows = _load_block(cases, start, sheet)
        for individual in individuals:
            result = calculate(
                sheet, genes_of(population.genes, population.spans[individual, 0]), rows
            )
            errors = hits = spread(0.0)
            for row in range(0, rows, WIDTH):
                error = magnitude(at(sheet.values, result, row) - load(cases.targets, start + row))
                is_real, is_capped = lane_numbers() < rows - row, ~(error < cutoff)
                errors = errors + where(is_real, where(is_capped, cutoff, error), 0.0)
                hits = hits + where(is_real & ~(is_capped | (error > HIT_RADIUS)), 1.0, 0.0)
            scores.standardized[individual] += total(errors)
            scores.hits[individual] += int(total(hits))
