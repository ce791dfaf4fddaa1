import numba
import numpy as np
import pytest

from gpsfs.jit import elementary
from gpsfs.jit.lanes import WIDTH, load, store

RNG = np.random.default_rng(1)
ANGLES = np.r_[
    RNG.uniform(-10, 10, 4000), 10 ** RNG.uniform(-300, 13, 4000), np.arange(4000) * np.pi / 2
]


@pytest.mark.parametrize(
    ("function", "oracle", "inputs"),
    [
        (elementary.sine, np.sin, np.r_[ANGLES, np.nan]),
        (elementary.cosine, np.cos, ANGLES),
        (
            elementary.hyperbolic_tangent,
            np.tanh,
            np.r_[RNG.normal(size=8000), ANGLES, 1e-300, -np.inf, np.nan],
        ),
        (
            elementary.exponential,
            np.exp,
            np.r_[RNG.uniform(-800, 800, 8000), ANGLES, np.inf, -np.inf, np.nan],
        ),
        (
            elementary.logarithm,
            np.log,
            np.r_[10 ** RNG.uniform(-323, 308, 8000), RNG.uniform(0.5, 2, 8000), 1, np.inf, np.nan],
        ),
    ],
)
def test_within_four_ulp_of_the_c_library(function, oracle, inputs):
    @numba.njit
    def apply(values):
        for start in range(0, len(values), WIDTH):
            store(values, start, function(load(values, start)))

    values = np.pad(inputs, (0, -len(inputs) % WIDTH), "edge")
    with np.errstate(over="ignore"):
        exact = oracle(values)
    apply(values)
    np.testing.assert_allclose(values, exact, rtol=4 * 2.0**-52, atol=1e-323)
