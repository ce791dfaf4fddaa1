"""What all searches for a formula share, wherever their rows come from.

`regression.py` has the search on a user's table, and `samples/regression.py` has Koza's quartic.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar

from gpsfs.formulas.answer.accuracy import accuracy_of, plot_predictions
from gpsfs.formulas.answer.summary import front_table
from gpsfs.formulas.dataset import Dataset
from gpsfs.formulas.exports.formats import FORMULA_WRITERS
from gpsfs.formulas.formula import Formula, FormulaInput
from gpsfs.formulas.formula_file import FORMULA_FILE, RunFormulas, formulas_json, read_formulas
from gpsfs.formulas.model import FormulaModel
from gpsfs.formulas.scoring.constant_folding import folded_trees
from gpsfs.formulas.scoring.fitness import make_evaluator
from gpsfs.formulas.scoring.fitting import ConstantFitting
from gpsfs.formulas.scoring.interpreter import BlockInterpreter, tree_values
from gpsfs.formulas.scoring.loss import Loss, best_line, spread_of
from gpsfs.formulas.settings import FormulaSettings
from gpsfs.formulas.vocabulary import is_input, make_vocabulary, symbols_for
from gpsfs.gp.fitting import Fitting, Unknowns
from gpsfs.gp.language import Primitive
from gpsfs.gp.model import SavedModels
from gpsfs.gp.population import Population
from gpsfs.gp.problem import FRONT_FILE, Description, Evaluator, FrontEntry, Problem, log_above
from gpsfs.gp.sexpr import show_individual
from gpsfs.gp.structure_hashes import structure_hashes
from gpsfs.jit.policy import Array
from gpsfs.least_squares.noise import ROUNDING_ERROR
from gpsfs.presentation.plots import plot_svg

_MOST_FITNESS_CASES = 1024  # for lexicase selection; the rows of a larger table share cases

# A formula is shown with so many digits that rounding moves its values, on some of the rows, by
# less than a twentieth of its own error. An exact one may move by a share of the targets' spread.
_ROWS_TO_CHOOSE_DIGITS = 500
_ERROR_OVER_ROUNDING = 20
_ROUNDING_SHARE_OF_SPREAD = 1e-5


class FormulaProblem(Problem):
    """The search for a formula that predicts the targets of a dataset with the least loss."""

    settings_model = FormulaSettings
    summary_details: ClassVar[Mapping[str, str]] = {"holdout_rmse": "held-out RMSE"}
    settings: FormulaSettings
    files: ClassVar[tuple[str, ...]] = (FORMULA_FILE, FRONT_FILE)
    pictures = ("plot", "svg")

    def __init__(self, settings: FormulaSettings, seed: int, data: Dataset, loss: Loss) -> None:
        super().__init__(settings, seed)
        self.data = data
        self.cases = data.training
        self.loss = loss
        self.fitness_cases = min(self.cases.rows, _MOST_FITNESS_CASES)

        self._symbols = symbols_for(data.input_names)
        self.vocabulary = make_vocabulary(settings.functions, self._symbols, settings.use_ercs)
        self.language = self.vocabulary.language

    def evaluator(self) -> Evaluator:
        return make_evaluator(self.vocabulary.operations, self.cases, self.loss)

    def raw(self, standardized: float, hits: int) -> float:
        """The error in the target's own unit."""
        return standardized / self.loss.error_scale

    def reduced(self, population: Population) -> Unknowns:
        """Each formula with one constant in place of each subtree that has no input."""
        interpreter = BlockInterpreter.create(
            self.vocabulary.operations, self.cases.inputs, population.largest_size()
        )
        return folded_trees(population, self.language.grammar.opcodes, interpreter)

    def structures(self, population: Population) -> Array:
        """A hash of each formula, in which any subtree without an input is one variable."""
        return structure_hashes(self._folding_primitives, population)

    def merit(self, standardized: Array) -> Array:
        """The logarithm of the error, from 0 at the tolerance.

        Errors span many decades, so a node has to earn a share of the error, not an amount.
        """
        return log_above(standardized, floor=max(self.tolerance(), ROUNDING_ERROR))

    def fitting(self) -> Fitting:
        sample = self.cases.first_rows(self.settings.fit_rows)
        return ConstantFitting(self.vocabulary, sample, self.loss)

    def formula(self, individual: Population) -> Formula:
        """The individual as a formula that stands alone, scaled as it is when it is scored."""
        tree = individual.tree(individual=0, tree=0)
        values = tree_values(self.vocabulary.operations, self.cases.inputs, tree)
        line = best_line(values, self.cases, self.loss)
        formula = Formula(
            target=self.data.target_name,
            inputs=self._inputs,
            tree=show_individual(self.language, individual)[0],
            offset=line.offset,
            slope=line.slope,
            scale=self._spread,
        )

        sample = self.cases.first_rows(_ROWS_TO_CHOOSE_DIGITS)
        error = accuracy_of(formula, sample).mae
        allowance = max(error / _ERROR_OVER_ROUNDING, self._spread * _ROUNDING_SHARE_OF_SPREAD)
        return formula.with_enough_digits(sample.unpadded_inputs(), allowance)

    def describe_front(self, answer: Population, front: Sequence[FrontEntry]) -> Description:
        """`formula.json`, and a table of the front if there is one."""
        formulas = {}
        answer_size = None
        for entry in front:
            formulas[entry.size] = self.formula(entry.individual)
            if entry.individual is answer:
                answer_size = entry.size

        files = {FORMULA_FILE: formulas_json(RunFormulas(self.formula(answer), formulas))}
        tables = [front_table(formulas, answer_size, self.data)] if front else []
        return Description(tables=tables, files=files)

    def model(self, individual: Population) -> FormulaModel:
        return FormulaModel(self.formula(individual))

    @classmethod
    def saved_models(cls, folder: Path) -> SavedModels | None:
        path = folder / FORMULA_FILE
        if not path.exists():
            return None
        formulas = read_formulas(path)
        front = {size: FormulaModel(formula) for size, formula in formulas.front.items()}
        return SavedModels(FormulaModel(formulas.answer), front)

    def exports(self) -> dict[str, Callable[[Population], str]]:
        """The formats of any formula, and `plot`, which needs the data too."""
        writers = FORMULA_WRITERS | {"plot": self._plot}
        return {name: partial(self._export, write) for name, write in writers.items()}

    def _export(self, write: Callable[[Formula], str], individual: Population) -> str:
        return write(self.formula(individual))

    def _plot(self, formula: Formula) -> str:
        return plot_svg(partial(plot_predictions, formula, self.data))

    @cached_property
    def _folding_primitives(self) -> list[Primitive]:
        """The primitives, with all but the inputs as parameters: what folds is then a variable."""
        pairs = zip(self.language.primitives, self.vocabulary.operations, strict=True)
        return [replace(each, parameter=not is_input(operation)) for each, operation in pairs]

    @cached_property
    def _inputs(self) -> list[FormulaInput]:
        inputs = []
        for column, name in enumerate(self.data.input_names):
            is_positive = bool(self.cases.inputs[column].min() > 0)
            inputs.append(FormulaInput(name, self._symbols[column], is_positive))
        return inputs

    @cached_property
    def _spread(self) -> float:
        return spread_of(self.cases.unpadded_targets(), self.loss.is_squared)
