"""Random draws in compiled code that give the numbers which Python's would, from the same seed.

numba draws most distributions by the same methods as Python and NumPy. Three more have substitutes
here, and code that draws any other runs as Python.
"""

import math
import random
from typing import Any

import numpy as np

from gpsfs.jit.extensions.decorators import users_inlined
from gpsfs.jit.extensions.scalars import swap_spare_deviate

# The functions of `random`, and of `numpy.random`, for which numba gives the same numbers.
_SAME_IN_RANDOM = (
    "random uniform randint randrange getrandbits shuffle triangular expovariate betavariate "
    "gammavariate weibullvariate vonmisesvariate"
)
_SAME_IN_NUMPY = (
    "seed random random_sample rand uniform randint choice shuffle permutation randn normal "
    "standard_normal lognormal exponential laplace logistic triangular standard_cauchy poisson "
    "binomial geometric"
)
_SAME_DRAWS = [getattr(random, name) for name in _SAME_IN_RANDOM.split()]
_SAME_DRAWS += [getattr(np.random, name) for name in _SAME_IN_NUMPY.split()]

# The width of Kinderman and Monahan's rectangle, 2 √(2 / e), computed as Python computes it.
_RATIO_WIDTH = 4 * math.exp(-0.5) / math.sqrt(2.0)


def draws_differently(function: Any) -> bool:
    """Whether this is a function of `random` or `numpy.random` for which numba's numbers differ."""
    generator = getattr(function, "__self__", None)  # they are methods of a hidden generator
    is_draw = isinstance(generator, random.Random | np.random.RandomState)
    return is_draw and function not in _SAME_DRAWS


@users_inlined
def gauss(mean: float = 0.0, deviation: float = 1.0) -> float:
    """`random.gauss`, by Box and Muller's transform. That makes two deviates, and one is kept."""
    has_spare, deviate = swap_spare_deviate(False, 0.0)  # take the kept one, and leave none
    if not has_spare:
        angle = random.random() * math.tau
        radius = math.sqrt(-2.0 * math.log(1.0 - random.random()))
        deviate = math.cos(angle) * radius
        swap_spare_deviate(True, math.sin(angle) * radius)
    return float(mean + deviate * deviation)


@users_inlined
def normal(mean: float = 0.0, deviation: float = 1.0) -> float:
    """`random.normalvariate`, by Kinderman and Monahan's ratio of uniform deviates."""
    while True:
        numerator = random.random() - 0.5
        denominator = 1.0 - random.random()
        deviate = _RATIO_WIDTH * numerator / denominator
        if deviate * deviate / 4.0 <= -math.log(denominator):
            return mean + deviate * deviation


@users_inlined
def log_normal(mean: float, deviation: float) -> float:
    """`random.lognormvariate`."""
    return math.exp(normal(mean, deviation))


DRAW_SUBSTITUTES: dict[Any, Any] = {
    random.gauss: gauss,
    random.normalvariate: normal,
    random.lognormvariate: log_normal,
}
