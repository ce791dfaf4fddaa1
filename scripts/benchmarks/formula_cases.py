"""Standard formulas, with each input's range. Those in UNSEEN were not used to choose settings."""

import numpy as np

UNIT, ONE_TO_FIVE, ONE_TO_THREE = (-1, 1), (1, 5), (1, 3)
TUNED_ON = {
    "Nguyen-2": ("a**4 + a**3 + a**2 + a", [UNIT]),
    "Nguyen-4": ("a**6 + a**5 + a**4 + a**3 + a**2 + a", [UNIT]),
    "Nguyen-5": ("sin(a**2) * cos(a) - 1", [UNIT]),
    "Nguyen-7": ("log(a + 1) + log(a**2 + 1)", [(0, 2)]),
    "Nguyen-12": ("a**4 - a**3 + b**2 / 2 - b", [(0, 1)] * 2),
    "Keijzer-1": ("0.3 * a * sin(2 * pi * a)", [UNIT]),
    "Keijzer-11": ("a * b + sin((a - 1) * (b - 1))", [(-3, 3)] * 2),
    "Keijzer-14": ("8 / (2 + a**2 + b**2)", [(-3, 3)] * 2),
    "Feynman I.6.20": ("exp(-(b / a)**2 / 2) / (sqrt(2 * pi) * a)", [ONE_TO_THREE] * 2),
    "Feynman I.8.14": ("sqrt((b - a)**2 + (d - c)**2)", [ONE_TO_FIVE] * 4),
    "Feynman I.10.7": ("a / sqrt(1 - b**2 / c**2)", [ONE_TO_FIVE, (1, 2), (3, 10)]),
    "Feynman I.12.11": ("a * (b + c * d * sin(e))", [ONE_TO_FIVE] * 5),
}
UNSEEN = {
    "Nguyen-6": ("sin(a) + sin(a + a**2)", [UNIT]),
    "Nguyen-10": ("2 * sin(a) * cos(b)", [(0, 1)] * 2),
    "Keijzer-5": ("30 * a * c / ((a - 10) * b**2)", [UNIT, (1, 2), UNIT]),
    "Keijzer-15": ("a**3 / 5 + b**3 / 2 - b - a", [(-3, 3)] * 2),
    "Feynman I.16.6": ("(b + c) / (1 + b * c / a**2)", [ONE_TO_FIVE] * 3),
    "Feynman I.24.6": ("a * (b**2 + c**2) * d**2 / 4", [ONE_TO_THREE] * 4),
}
FORMULAS = TUNED_ON | UNSEEN


def sample(name, rows, rng, stretch=1.0):
    """Inputs by row, and the target. `stretch` moves the ranges' upper ends out."""
    text, ranges = FORMULAS[name]
    inputs = np.array(
        [rng.uniform(low, low + (high - low) * stretch, rows) for low, high in ranges]
    )
    return inputs.T, eval(text, vars(np) | dict(zip("abcde", inputs, strict=False)))
