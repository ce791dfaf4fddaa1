"""The constants of CMA-ES, which follow from the numbers of unknowns and of samples.

They are the defaults of N. Hansen, "The CMA Evolution Strategy: A Tutorial" (2016), and have the
symbols of that text, as do the equations in `strategy.py`.
"""

import functools
import math

import numpy as np

from gpsfs.jit.policy import Array

RATES = np.dtype(
    [
        ("mu_eff", "f8"),  # how many samples the weighted mean is worth
        ("c_sigma", "f8"),  # how fast the step size's path forgets
        ("d_sigma", "f8"),  # how much a change of the step size is damped
        ("c_c", "f8"),  # how fast the covariance's path forgets
        ("c_1", "f8"),  # how fast the covariance learns from its path
        ("c_mu", "f8"),  # and from the samples
        ("expected_length", "f8"),  # of a vector of standard normal numbers
    ]
)


@functools.cache
def rates_and_weights(n: int, samples: int) -> tuple[tuple[float, ...], Array]:
    """The `RATES` for n unknowns, and the weight of each sample by its rank.

    The better half have positive weights, which sum to 1. The worse half have negative ones.
    """
    raw_weights = math.log((samples + 1) / 2) - np.log(np.arange(1, samples + 1))
    better = raw_weights[: samples // 2]
    worse = raw_weights[samples // 2 :]
    mu_eff = _effective_number(better)

    c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
    d_sigma = 1 + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
    c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
    c_1 = 2 / ((n + 1.3) ** 2 + mu_eff)
    c_mu = min(1 - c_1, 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff))
    expected_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))

    negative_sum = min(
        1 + c_1 / c_mu,
        1 + 2 * _effective_number(worse) / (mu_eff + 2),
        (1 - c_1 - c_mu) / (n * c_mu),  # which keeps the covariance positive definite
    )
    weights = np.concatenate([better / better.sum(), -negative_sum * worse / worse.sum()])
    return (mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu, expected_length), weights


def _effective_number(weights: Array) -> float:
    """How many equal weights would give a mean of the same variance."""
    return float(weights.sum() ** 2 / (weights**2).sum())
