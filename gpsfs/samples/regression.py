"""Koza's symbolic regression: find the quartic x^4 + x^3 + x^2 + x from points in [-1, 1).

That is what `problem: regression` means in lil-gp. Given `app.data`, the same name stands for the
search on that table instead, which is `formulas/regression.py`.
"""

from pathlib import Path

import numpy as np

from gpsfs.config.settings import key
from gpsfs.config.values import Positive, Real
from gpsfs.formulas.dataset import Dataset
from gpsfs.formulas.problem import FormulaProblem
from gpsfs.formulas.regression import TableRegression
from gpsfs.formulas.scoring.cases import Cases
from gpsfs.formulas.scoring.loss import Loss
from gpsfs.formulas.settings import FormulaSettings
from gpsfs.gp.model import SavedModels
from gpsfs.gp.population import Population
from gpsfs.gp.problem import Description

_CURVE_FILE = ".fn"


class RegressionSettings(FormulaSettings):
    """The keys of any search for a formula, and two that only the quartic reads."""

    fitness_cases: Positive = key(
        20, "For the quartic: how many points the seed draws.", le=50_000_000
    )
    value_cutoff: Real = key(
        1e15, "For the quartic: the cap on each case's error, and the error of NaN.", gt=0
    )


class Quartic(FormulaProblem):
    """As in lil-gp, standardized fitness is the sum of the cases' errors, each of them capped."""

    settings_model = RegressionSettings
    files = (_CURVE_FILE, *FormulaProblem.files)

    def __init__(self, settings: RegressionSettings, seed: int) -> None:
        x = np.random.default_rng(seed).uniform(-1, 1, settings.fitness_cases)
        y = x * x * x * x + x * x * x + x * x + x
        data = Dataset(
            target_name="y",
            input_names=["X"],
            training=Cases.from_columns(np.array([y, x])),
            held_out=None,
            remarks=[],
        )
        loss = Loss(
            is_squared=settings.loss == "squared",
            is_scaled=settings.linear_scaling,
            is_mean=False,
            error_scale=1.0,
            cutoff=settings.value_cutoff,
        )
        super().__init__(settings, seed, data, loss)

    def solved(self, standardized: float, hits: int) -> bool:
        """Whether every case is a hit."""
        return hits == self.cases.rows

    def describe(self, individual: Population) -> Description:
        """lil-gp's `.fn` file, which has the formula's value from -1 to 1 in steps of 0.01."""
        xs = np.arange(-100, 101) / 100
        ys = self.formula(individual).predict(np.array([xs]))
        lines = [f"{x:f} {y:f}\n" for x, y in zip(xs, ys, strict=True)]
        return Description(files={_CURVE_FILE: "".join(lines)})


class RegressionKind:
    """What `problem: regression` names. It stands in for a `Problem` class, and makes one of two.

    `ProblemKind` in `gp/problem.py` says what such a stand-in needs.
    """

    settings_model = RegressionSettings
    files = Quartic.files  # which include those of a table's run
    summary_details = FormulaProblem.summary_details

    def __call__(self, settings: RegressionSettings, seed: int) -> FormulaProblem:
        if settings.data is None:
            return Quartic(settings, seed)
        return TableRegression(settings, seed)

    def saved_models(self, folder: Path) -> SavedModels | None:
        """The formulas of a finished run, which both problems keep in the same way."""
        return FormulaProblem.saved_models(folder)


regression = RegressionKind()
