"""Standard formulas for symbolic regression, each with the range of each of its inputs."""

from typing import NamedTuple

import numpy as np

INPUT_NAMES = "abcde"
UNIT = (-1, 1)
ONE_TO_THREE = (1, 3)
ONE_TO_FIVE = (1, 5)


class Case(NamedTuple):
    """A formula in NumPy's terms, and the (low, high) of each input."""

    text: str
    ranges: list[tuple[float, float]]


class Sample(NamedTuple):
    """Rows of a table."""

    inputs: np.ndarray  # [row, input]
    targets: np.ndarray  # [row]


# The settings of params/formula.yaml were chosen on these.
TUNED_ON = {
    "Nguyen-2": Case("a**4 + a**3 + a**2 + a", [UNIT]),
    "Nguyen-4": Case("a**6 + a**5 + a**4 + a**3 + a**2 + a", [UNIT]),
    "Nguyen-5": Case("sin(a**2) * cos(a) - 1", [UNIT]),
    "Nguyen-7": Case("log(a + 1) + log(a**2 + 1)", [(0, 2)]),
    "Nguyen-12": Case("a**4 - a**3 + b**2 / 2 - b", [(0, 1)] * 2),
    "Keijzer-1": Case("0.3 * a * sin(2 * pi * a)", [UNIT]),
    "Keijzer-11": Case("a * b + sin((a - 1) * (b - 1))", [(-3, 3)] * 2),
    "Keijzer-14": Case("8 / (2 + a**2 + b**2)", [(-3, 3)] * 2),
    "Feynman I.6.20": Case("exp(-(b / a)**2 / 2) / (sqrt(2 * pi) * a)", [ONE_TO_THREE] * 2),
    "Feynman I.8.14": Case("sqrt((b - a)**2 + (d - c)**2)", [ONE_TO_FIVE] * 4),
    "Feynman I.10.7": Case("a / sqrt(1 - b**2 / c**2)", [ONE_TO_FIVE, (1, 2), (3, 10)]),
    "Feynman I.12.11": Case("a * (b + c * d * sin(e))", [ONE_TO_FIVE] * 5),
}
# No setting was chosen on these.
UNSEEN = {
    "Nguyen-6": Case("sin(a) + sin(a + a**2)", [UNIT]),
    "Nguyen-10": Case("2 * sin(a) * cos(b)", [(0, 1)] * 2),
    "Keijzer-5": Case("30 * a * c / ((a - 10) * b**2)", [UNIT, (1, 2), UNIT]),
    "Keijzer-15": Case("a**3 / 5 + b**3 / 2 - b - a", [(-3, 3)] * 2),
    "Feynman I.16.6": Case("(b + c) / (1 + b * c / a**2)", [ONE_TO_FIVE] * 3),
    "Feynman I.24.6": Case("a * (b**2 + c**2) * d**2 / 4", [ONE_TO_THREE] * 4),
}
FORMULAS = TUNED_ON | UNSEEN


def sample(name: str, rows: int, rng: np.random.Generator, stretch: float = 1.0) -> Sample:
    """Draw exact rows of a formula. `stretch` widens each range, by moving its upper end out."""
    case = FORMULAS[name]
    columns = [rng.uniform(low, low + (high - low) * stretch, rows) for low, high in case.ranges]
    variables = dict(zip(INPUT_NAMES, columns, strict=False))
    targets = eval(case.text, vars(np) | variables)
    return Sample(np.array(columns).T, targets)
