"""How well a formula predicts, in the figures and the plot that people know."""

import math
from typing import Any, NamedTuple

import numpy as np

from gpsfs.formulas.dataset import Dataset
from gpsfs.formulas.formula import Formula
from gpsfs.formulas.scoring.cases import Cases
from gpsfs.formulas.scoring.loss import spread_of

_EXACT_FIT = 1e-24  # a mean squared relative error below it comes from rounding alone
_MOST_POINTS = 600  # that the plot has of the training rows, and of the held-out ones
_LARGEST_PLOTTED = 1e300  # the axes could overflow with a larger value
_PART_COLOURS = {"training": "#1f4e8c", "holdout": "#d55e00"}
_DIAGONAL_COLOUR = "#888888"


class Accuracy(NamedTuple):
    """A formula's errors on some rows. `result.json` has them under these names."""

    rows: int
    rmse: float  # the root mean square error, in the target's unit
    mae: float  # the mean absolute error, in the target's unit
    r2: float  # the share of the targets' variance that the formula explains


def accuracy_of(formula: Formula, cases: Cases) -> Accuracy:
    """The formula's accuracy on these cases.

    If the targets are all the same, R2 is 1 if they are met, and 0 if not.
    """
    actual = cases.unpadded_targets()
    predicted = formula.predict(cases.unpadded_inputs())

    # Errors are measured in the targets' spread, so that their squares don't overflow or vanish.
    spread = spread_of(actual, is_squared=True)
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(abs(predicted - actual) / spread, nan=np.inf, posinf=np.inf)
        mean_square = float(np.mean(errors**2))
        mean_error = float(errors.mean())

    if actual.min() < actual.max():
        r2 = 1 - mean_square
    elif mean_square < _EXACT_FIT:
        r2 = 1.0
    else:
        r2 = 0.0
    return Accuracy(cases.rows, spread * math.sqrt(mean_square), spread * mean_error, r2)


def plot_predictions(formula: Formula, data: Dataset, figure: Any) -> None:
    """Draw the predicted against the actual values into a Matplotlib figure."""
    axes = figure.add_subplot(title="Predicted against actual")
    for part, cases in data.parts().items():
        sample = cases.first_rows(_MOST_POINTS)
        label = part
        if sample.rows < cases.rows:
            label += f" ({sample.rows} of {cases.rows:,})"

        predicted = formula.predict(sample.unpadded_inputs())
        plotted = np.where(abs(predicted) < _LARGEST_PLOTTED, predicted, np.nan)
        actual = sample.unpadded_targets()
        axes.plot(actual, plotted, ".", color=_PART_COLOURS[part], alpha=0.7, label=label)

    targets = data.training.unpadded_targets()
    diagonal = [targets.min(), targets.max()]
    axes.plot(diagonal, diagonal, color=_DIAGONAL_COLOUR, linewidth=0.8, zorder=0)
    axes.set_xlabel(f"actual {formula.target}", parse_math=False)
    axes.set_ylabel(f"predicted {formula.target}", parse_math=False)
    axes.legend(loc="upper left")
