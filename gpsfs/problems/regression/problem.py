"""Formulas from a table, or Koza's quartic x^4 + x^3 + x^2 + x from points in [-1, 1)."""

import math
import textwrap
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from gpsfs.drawing import plot_svg
from gpsfs.gp.fitting import Fitting
from gpsfs.gp.memo import remembering
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Description, Evaluator, FrontEntry, Problem, Table, with_workspace
from gpsfs.gp.sexpr import show_individual
from gpsfs.jit.lanes import aligned
from gpsfs.jit.policy import Array
from gpsfs.problems.regression.cases import Cases, load_data, symbols_for
from gpsfs.problems.regression.exports import FORMATS, export_formula
from gpsfs.problems.regression.fitting import ConstantFitting
from gpsfs.problems.regression.formula import FORMULA_FILE, Formula, Input, formulas_json
from gpsfs.problems.regression.interpreter import Sheet, tabulate, vocabulary
from gpsfs.problems.regression.loss import Loss, best_line, evaluate, spread_of
from gpsfs.problems.regression.notation import to_text
from gpsfs.problems.regression.quality import measures, plot_predictions, simplest_good
from gpsfs.problems.regression.settings import RegressionSettings

MOST_CASES = 1024
_BATCH_VALUES = 1 << 20
_EXACT, _FEW_ROWS = 1e-15, 20


class Regression(Problem):
    settings_model = RegressionSettings
    settings: RegressionSettings
    files = (".fn", FORMULA_FILE)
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
        units = (
            (True, 1 / self._spread, math.inf)
            if settings.data
            else (False, 1.0, settings.value_cutoff)
        )
        self._loss = Loss(is_squared, settings.linear_scaling, *units)

    def notices(self) -> list[str]:
        is_few = self.settings.data and self.cases.rows < _FEW_ROWS
        few = f"a formula can meet {self.cases.rows} row(s) by chance; trust only the smallest"
        return self.data.remarks + [few] * bool(is_few)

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
        floor = max(self.tolerance(), _EXACT)
        return np.asarray(np.log(np.maximum(standardized, floor)) - math.log(floor))

    def raw(self, standardized: float, hits: int) -> float:
        return standardized / self._loss.per_unit

    def fitting(self) -> Fitting:
        sample = self.cases.first(self.settings.fit_rows)
        return ConstantFitting(self.language, self._operations, sample, self._loss)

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
                f"{each['r2']:.6g}",
            ]
            for part, each in scores.items()
        ]
        tables = [
            _written_out("The formula with the least error", formula),
            Table("Scores", ["", "rows", "RMSE", "MAE", "R2"], rows),
        ]
        return Description(details, tables)

    def describe_front(self, best: Population, front: Sequence[FrontEntry]) -> Description:
        formulas = {size: self.formula(individual) for size, _, individual in front}
        errors = {size: standardized for size, standardized, _ in front}
        marked, rows = simplest_good(errors, self.cases.rows), []
        for size, formula in formulas.items():
            scores = [f"{measures(*each)['rmse']:.3g}" for each in self._outcomes(formula).values()]
            text = textwrap.shorten(to_text(formula), 70, placeholder=" ...")
            rows.append([f"{size}{' *' * (size == marked)}", *scores, text])
        columns = ["nodes", "RMSE", *["held out"] * bool(self.data.held_out), "formula"]
        table = Table(
            "The front. Past *, gains may be chance; --size N picks an entry to predict or export",
            columns,
            rows,
        )
        saved = formulas_json(self.formula(best), formulas)
        tables = [table] * bool(rows)
        if marked and marked != max(formulas):
            tables.append(
                _written_out(
                    f"The simplest that is about as good: --size {marked}", formulas[marked]
                )
            )
        return Description(tables=tables, files={FORMULA_FILE: saved})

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
