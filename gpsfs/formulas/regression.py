"""The search for a formula that predicts one column of a user's table from the others.

Standardized fitness is a formula's error over that of the best constant, so 0 is exact and 1 is no
better than a constant, whatever the target's unit.
"""

import math
from collections.abc import Sequence

import numpy as np

from gpsfs.config.errors import Fault, InputError, quoted
from gpsfs.formulas.answer.description_length import DescriptionLength
from gpsfs.formulas.answer.summary import describe_formula
from gpsfs.formulas.dataset import Dataset, load_dataset
from gpsfs.formulas.problem import FormulaProblem
from gpsfs.formulas.scoring.loss import Loss, spread_of
from gpsfs.formulas.settings import FormulaSettings
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Description, FrontEntry
from gpsfs.gp.sexpr import read_individual

# Beyond these, errors can't be divided by the spread without overflow.
_LEAST_SPREAD = 1e-300
_LARGEST_TARGET = 1e300


class TableRegression(FormulaProblem):
    """Symbolic regression on the file `app.data`, whose rows may be noisy."""

    needs_front = True
    measure = "supported"  # the answer is the formula that the data supports, not the closest one

    def __init__(self, settings: FormulaSettings, seed: int) -> None:
        data = load_dataset(settings, seed)
        is_squared = settings.loss == "squared"
        spread = spread_of(data.training.unpadded_targets(), is_squared)
        _check_size_of_targets(data, spread)

        loss = Loss(
            is_squared=is_squared,
            is_scaled=settings.linear_scaling,
            is_mean=True,
            error_scale=1 / spread,
            cutoff=math.inf,
        )
        super().__init__(settings, seed, data, loss)

    def notices(self) -> list[str]:
        """What was left out when the file was read."""
        return self.data.remarks

    def tolerance(self) -> float:
        return self.settings.tolerance

    def choose_answer(self, front: Sequence[FrontEntry]) -> Population:
        """The smallest solution, or else the formula with the least description length."""
        most_accurate = front[-1]
        if self._is_true_solution(most_accurate):
            return most_accurate.individual

        candidates = [entry.individual for entry in front]
        constant = self._best_constant()
        if constant is not None:
            candidates.append(constant)

        length = DescriptionLength(self.vocabulary.operations, self.cases, self.loss)
        return min(candidates, key=lambda each: length.of(each.tree(individual=0, tree=0)))

    def describe(self, individual: Population) -> Description:
        return describe_formula(self.formula(individual), self.data)

    def _is_true_solution(self, entry: FrontEntry) -> bool:
        """Whether it meets the rows, and not just because it has a constant for each of them."""
        constants = len(entry.individual.genes.constants)
        if self.loss.is_scaled:
            constants += 2  # the offset and the slope
        return entry.standardized <= self.tolerance() and constants < self.cases.rows

    def _best_constant(self) -> Population | None:
        """The constant with the least loss, if it is worth adding to the candidates.

        The front lacks it, since with linear scaling an input alone is as small, and a bit closer.
        """
        targets = self.cases.unpadded_targets()
        if not self.settings.use_ercs or targets.min() == targets.max():
            return None
        value = targets.mean() if self.loss.is_squared else np.median(targets)
        return read_individual(self.language, [repr(float(value))])


def _check_size_of_targets(data: Dataset, spread: float) -> None:
    largest = float(abs(data.training.targets).max())
    if spread < _LEAST_SPREAD:
        trouble = f"vary by only {spread:.1g}, too little to compute with"
    elif largest > _LARGEST_TARGET:
        trouble = f"reach {largest:.1g}, too much to compute with"
    else:
        return
    cause = f"the values of {quoted(data.target_name)} {trouble}; give them in another unit"
    raise InputError(Fault(cause, "app.target"))
