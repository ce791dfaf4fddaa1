"""Formulas from a table, or Koza's quartic x^4 + x^3 + x^2 + x from points in [-1, 1)."""

import math
import textwrap
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.formulas.cases import Cases, load_data, symbols_for
from gpsfs.formulas.description_length import DescriptionLength
from gpsfs.formulas.exports import FORMATS, export_formula
from gpsfs.formulas.fitting import ConstantFitting
from gpsfs.formulas.formula import FORMULA_FILE, Formula, Input, formulas_json, read_formulas
from gpsfs.formulas.interpreter import Sheet, tabulate, vocabulary
from gpsfs.formulas.loss import Loss, best_line, evaluate, spread_of
from gpsfs.formulas.noise import ROUNDING
from gpsfs.formulas.notation import to_text
from gpsfs.formulas.prediction import FormulaModel
from gpsfs.formulas.quality import measures, plot_predictions
from gpsfs.formulas.settings import RegressionSettings
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.memo import remembering
from gpsfs.gp.model import SavedModels
from gpsfs.gp.population import Population
from gpsfs.gp.problem import (
    FRONT_FILE,
    Description,
    Evaluator,
    FrontEntry,
    Problem,
    Table,
    with_workspace,
)
from gpsfs.gp.sexpr import read_individual, show_individual
from gpsfs.jit.lanes import aligned
from gpsfs.jit.policy import Array
from gpsfs.presentation.drawing import plot_svg

MOST_CASES = 1024
_BATCH_VALUES = 1 << 20
_LEAST_SPREAD, _LARGEST_TARGET = 1e-300, 1e300  # beyond them, errors can't be scaled
_ADVICE = (
    "Solved means that a formula meets the rows within app.tolerance, as none does on noisy data.",
    "The formula at the top is the one that the data supports best.",
)


class Regression(Problem):
    settings_model = RegressionSettings
    settings: RegressionSettings
    files = (".fn", FORMULA_FILE, FRONT_FILE)
    pictures = ("plot", "svg")

    def __init__(self, settings: RegressionSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.data = load_data(settings, seed)
        self.cases, self._symbols = self.data.training, symbols_for(self.data.names[1:])
        self.language, self._operations = vocabulary(
            settings.functions, self._symbols, settings.use_ercs
        )
        self.fitness_cases = min(self.cases.rows, MOST_CASES)
        is_squared = settings.loss == "squared"
        self._spread = spread_of(self.cases.targets[: self.cases.rows], is_squared)
        self._check_size_of_targets()
        if settings.data:
            self.needs_front, self.measure = True, "supported"
        units = (
            (True, 1 / self._spread, math.inf)
            if settings.data
            else (False, 1.0, settings.value_cutoff)
        )
        self._loss = Loss(is_squared, settings.linear_scaling, *units)

    def _check_size_of_targets(self) -> None:
        largest = float(abs(self.cases.targets).max())
        if self._spread < _LEAST_SPREAD:
            cause = f"vary by only {self._spread:.1g}, too little to compute with"
        elif largest > _LARGEST_TARGET:
            cause = f"reach {largest:.1g}, too much to compute with"
        else:
            return
        cause = f"the values of {quoted(self.data.names[0])} {cause}; give them in another unit"
        raise InputError(Fault(cause, "app.target"))

    def notices(self) -> list[str]:
        return self.data.remarks

    def evaluator(self) -> Evaluator:
        rows = len(self.cases.targets)
        outputs = aligned(min(max(_BATCH_VALUES // rows, 4), 16), rows)
        return remembering(
            with_workspace(
                evaluate, lambda size: (self.cases, self._loss, self._sheet(size), outputs)
            )
        )

    def _sheet(self, tree_size: int) -> Sheet:
        return Sheet.empty(self._operations, self.cases.inputs, tree_size)

    def tolerance(self) -> float:
        return self.settings.tolerance if self.settings.data else 0.0

    def solved(self, standardized: float, hits: int) -> bool:
        return super().solved(standardized, hits) if self.settings.data else hits == self.cases.rows

    def merit(self, standardized: Array) -> Array:
        """Errors span many decades, so a node has to earn a share of the error, not an amount."""
        floor = max(self.tolerance(), ROUNDING)
        return np.asarray(np.log(np.maximum(standardized, floor)) - math.log(floor))

    def raw(self, standardized: float, hits: int) -> float:
        return standardized / self._loss.per_unit

    def fitting(self) -> Fitting:
        sample = self.cases.first(self.settings.fit_rows)
        return ConstantFitting(self.language, self._operations, sample, self._loss)

    def choose_answer(self, front: Sequence[FrontEntry]) -> Population:
        """The smallest solution, or else the formula with the least description length."""
        if not self.settings.data or self._is_true_solution(front[-1]):
            return front[-1].individual
        length = DescriptionLength(self._operations, self.cases, self._loss)
        candidates = [*(entry.individual for entry in front), *self._best_constant()]
        return min(candidates, key=lambda individual: length.of(individual.tree(0, 0)))

    def _is_true_solution(self, entry: FrontEntry) -> bool:
        """A formula with a constant for each row can meet any rows."""
        constants = len(entry.individual.genes.constants) + (2 if self._loss.is_scaled else 0)
        return entry.standardized <= self.tolerance() and constants < self.cases.rows

    def _best_constant(self) -> list[Population]:
        """The front lacks it, since with scaling any input does a little better at that size."""
        targets = self.cases.targets[: self.cases.rows]
        if not self.settings.use_ercs or targets.min() == targets.max():
            return []
        value = targets.mean() if self._loss.is_squared else np.median(targets)
        return [read_individual(self.language, [repr(float(value))])]

    @cached_property
    def _inputs(self) -> list[Input]:
        signs = (self.cases.inputs.min(axis=1) > 0).tolist()
        return list(map(Input, self.data.names[1:], self._symbols, signs))

    def formula(self, individual: Population) -> Formula:
        tree, outputs = individual.tree(0, 0), aligned(len(self.cases.targets))
        tabulate(self._sheet(len(tree.opcodes)), tree, outputs)
        line, (text,) = (
            best_line(outputs, self.cases, self._loss),
            show_individual(self.language, individual),
        )
        formula, rows = (
            Formula(self.data.names[0], self._inputs, text, *line, self._spread),
            min(self.cases.rows, 500),
        )
        sample = self.cases.inputs[:, :rows]
        error = measures(self.cases.targets[:rows], formula.predict(sample))["mae"]
        return formula.with_digits(sample, max(error / 20, self._spread * 1e-5))

    def _outcomes(self, formula: Formula) -> dict[str, tuple[Array, Array]]:
        """The actual and the predicted values of each part of the data."""
        parts: dict[str, Cases | None] = {"training": self.cases, "holdout": self.data.held_out}
        return {
            name: (cases.targets[: cases.rows], formula.predict(cases.inputs[:, : cases.rows]))
            for name, cases in parts.items()
            if cases
        }

    def describe(self, individual: Population) -> Description:
        formula = self.formula(individual)
        if not self.settings.data:
            x = np.arange(-100, 101) / 100
            points = zip(x, formula.predict(x[None]), strict=True)
            return Description(files={".fn": "".join(f"{x:f} {y:f}\n" for x, y in points)})
        scores = {name: measures(*outcome) for name, outcome in self._outcomes(formula).items()}
        details: dict[str, Any] = {
            "formula": to_text(formula),
            "offset": formula.offset,
            "slope": formula.slope,
        }
        details |= {
            f"{part}_{name}": value for part in scores for name, value in scores[part].items()
        }
        rows = [
            [
                part,
                f"{each['rows']:,}",
                f"{each['rmse']:.4g}",
                f"{each['mae']:.4g}",
                f"{each['r2']:.6g}" if each["rows"] > 1 else "",
            ]
            for part, each in scores.items()
        ]
        tables = [
            _written_out("Formula", formula),
            Table("Scores", ["", "rows", "RMSE", "MAE", "R2"], rows),
        ]
        return Description(details, tables, advice=_ADVICE, shows_answer=True)

    def describe_front(self, answer: Population, front: Sequence[FrontEntry]) -> Description:
        formulas = {size: self.formula(individual) for size, _, individual in front}
        files = {FORMULA_FILE: formulas_json(self.formula(answer), formulas)}
        if not front:
            return Description(files=files)
        rows = []
        for size, _, individual in front:
            outcomes = self._outcomes(formulas[size]).values()
            scores = [f"{measures(*outcome)['rmse']:.3g}" for outcome in outcomes]
            text = textwrap.shorten(to_text(formulas[size]), 70, placeholder=" ...")
            rows.append([f"{size} *" if individual is answer else str(size), *scores, text])
        parts = ["RMSE", "held out"] if self.data.held_out else ["RMSE"]
        title = "The front, with * at that formula; --size N picks another to predict or export"
        if not any(entry.individual is answer for entry in front):
            title = "The front, of which the data supports none; --size N picks one all the same"
        return Description(tables=[Table(title, ["nodes", *parts, "formula"], rows)], files=files)

    def model(self, individual: Population) -> FormulaModel:
        return FormulaModel(self.formula(individual))

    @classmethod
    def saved_models(cls, folder: Path) -> SavedModels | None:
        if not (folder / FORMULA_FILE).exists():
            return None
        answer, front = read_formulas(folder / FORMULA_FILE)
        models = {size: FormulaModel(formula) for size, formula in front.items()}
        return SavedModels(FormulaModel(answer), models)

    def exports(self) -> dict[str, Callable[[Population], str]]:
        writers = {name: partial(export_formula, name) for name in FORMATS} | {"plot": self._plot}
        return {name: partial(self._export, write) for name, write in writers.items()}

    def _export(self, write: Callable[[Formula], str], individual: Population) -> str:
        return write(self.formula(individual))

    def _plot(self, formula: Formula) -> str:
        return plot_svg(partial(plot_predictions, formula.target, self._outcomes(formula)))


def _written_out(title: str, formula: Formula) -> Table:
    lines = textwrap.wrap(
        f"{formula.target} = {to_text(formula)}", 96, max_lines=20, break_on_hyphens=False
    )
    renamed = (each for each in formula.trimmed().inputs if each.symbol != each.column)
    lines += [f"where {each.symbol} is {each.column!r}" for each in renamed]
    return Table(title, ["formula"], [[line] for line in lines])
