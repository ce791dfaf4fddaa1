"""How well a formula predicts, for people to read. None of it steers the search."""

import math
from typing import Any

import numpy as np

from gpsfs.formulas.loss import spread_of
from gpsfs.jit.policy import Array

_MOST_POINTS = 600


def measures(actual: Array, predicted: Array) -> dict[str, Any]:
    """Where the actual values are all the same, R2 is 1 if they are met, and 0 if not."""
    unit = spread_of(actual, is_squared=True)
    with np.errstate(all="ignore"):
        errors = np.nan_to_num(abs(predicted - actual) / unit, nan=np.inf, posinf=np.inf)
        unexplained, mean = float(np.mean(errors**2)), float(errors.mean())
    r2 = 1 - unexplained if actual.min() < actual.max() else float(unexplained < 1e-24)
    return {
        "rows": len(actual),
        "rmse": unit * math.sqrt(unexplained),
        "mae": unit * mean,
        "r2": r2,
    }


def plot_predictions(target: str, outcomes: dict[str, tuple[Array, Array]], figure: Any) -> None:
    """The rows are in random order, so the first ones are a fair sample."""
    axes = figure.add_subplot(title="Predicted against actual")
    for (name, pair), colour in zip(outcomes.items(), ("#1f4e8c", "#d55e00"), strict=False):
        actual, predicted = (values[:_MOST_POINTS] for values in pair)
        sample = f" ({_MOST_POINTS} of {len(pair[0]):,})" * (len(pair[0]) > _MOST_POINTS)
        shown = np.where(abs(predicted) < 1e300, predicted, np.nan)
        axes.plot(actual, shown, ".", color=colour, alpha=0.7, label=name + sample)
    ends = [outcomes["training"][0].min(), outcomes["training"][0].max()]
    axes.plot(ends, ends, color="#888888", linewidth=0.8, zorder=0)
    axes.set_xlabel(f"actual {target}", parse_math=False)
    axes.set_ylabel(f"predicted {target}", parse_math=False)
    axes.legend(loc="upper left")
