"""Targets in s, held against SciPy."""

import numpy as np
import pytest
from scipy.signal import freqs

from tests.circuits.specification.helpers import limits_at, refusal, resolve

FUNCTIONS = [
    ("(1 + 318u s) / ((1 + 3180e-6*s) * (1 + 75e-6*s))", [318e-6, 1], np.polymul([3180e-6, 1], [75e-6, 1])),
    ("1e6 / (s^2 + 0.01s + 1e6)", [1e6], [1, 0.01, 1e6]),
    ("(s² + 0.2 s + 1M) / (s**2 + 0.1 s + 1M)", [1, 0.2, 1e6], [1, 0.1, 1e6]),
    ("-(s^2 - 50s + 1e6) / (s^2 + 50s + 1e6)", [-1, 50, -1e6], [1, 50, 1e6]),
    ("(1 + s/(2*pi*100))^-3", [(200 * np.pi) ** 3], np.poly([-200 * np.pi] * 3)),
    ("(1/s) / (1 + 1/s)", [1], [1, 1]),
]  # fmt: skip
OMEGAS = np.concatenate([np.geomspace(1e-9, 1e5, 5000), 1000 + np.linspace(-1, 1, 2001)])


@pytest.mark.parametrize(("text", "above", "below"), FUNCTIONS)
def test_knots_follow_the_function_within_a_thousandth_of_the_band(text, above, below):
    keys = f"from: 0, to: 1e5 rad/s, target: '{text}'"
    gain, phase, delay = resolve(
        f"{keys}, within_db: 0.01",
        f"{keys}, measure: phase, within: 1",
        f"{keys}, measure: delay, within: 10ms",
    )
    _, response = freqs(above, below, OMEGAS)
    _, slope_above = freqs(np.polyder(np.append(0, above)), above, OMEGAS)
    _, slope_below = freqs(np.polyder(below), below, OMEGAS)

    assert np.abs(limits_at(gain, OMEGAS)[0] + 0.01 - 20 * np.log10(abs(response))).max() < 2e-5
    miss = limits_at(phase, OMEGAS)[1] - 1 - np.angle(response, deg=True)
    assert np.abs((miss + 180) % 360 - 180).max() < 2e-3
    assert (
        np.abs(limits_at(delay, OMEGAS)[1] - 0.01 - (slope_below - slope_above).real).max() < 2e-5
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1/(1 + s*75us)", "'us' is unknown"),
        ("exp(-s)", "'exp' is unknown"),
        ("1/(s+1)(s+2)", "unclear whether '(' is part of the denominator"),
        ("1/(s+1", "a bracket is not closed"),
        ("s +", "ends too early"),
        ("s; 1", "';' is out of place"),
        ("1/(s-s)", "divides by 0"),
        ("9^9^9", "an exponent must be"),
        ("s^0.5", "not whole"),
        ("(s^30)^2", "order can be at most 40"),
        ("s + 1e300", "outside the magnitudes"),
        ("(1e200 s)^2", "too large"),
        ("(" * 50 + "s" + ")" * 50, "nests deeper"),
        ("s+" * 300 + "1", "at most 500"),
        ("s^2 + (2 pi*50)^2", "0 or infinite at 50 Hz"),
    ],
)
def test_a_bad_function_is_refused(text, cause):
    message = refusal(f"from: 1, to: 1k, within_db: 1, target: '{text}'")
    assert message.startswith("app.goals[1].target: ")
    assert cause in message
