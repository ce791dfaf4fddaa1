"""Random draws in compiled code that give the numbers which Python's would, from the same seed."""

import math
import random
from typing import Any

import numpy as np
from numba.core import cgutils, types
from numba.cpython import randomimpl
from numba.extending import intrinsic

from gpsfs.compiler.semantics.arithmetic import exposed

# numba draws these by the same methods as Python and NumPy.
_PYTHONS = (
    "random uniform randint randrange getrandbits shuffle triangular expovariate betavariate "
    "gammavariate weibullvariate vonmisesvariate"
)
_NUMPYS = (
    "seed random random_sample rand uniform randint choice shuffle permutation randn normal "
    "standard_normal lognormal exponential laplace logistic triangular standard_cauchy poisson "
    "binomial geometric"
)
_ALIKE = [getattr(random, name) for name in _PYTHONS.split()]
_ALIKE += [getattr(np.random, name) for name in _NUMPYS.split()]
_RATIO_BOUND = 4 * math.exp(-0.5) / math.sqrt(2.0)


def draws_differently(function: Any) -> bool:
    owner = getattr(function, "__self__", None)
    return isinstance(owner, random.Random | np.random.RandomState) and function not in _ALIKE


@intrinsic  # type: ignore[untyped-decorator]
def _swap_spare(_: Any, has_new: Any, new: Any) -> Any:
    """The generator keeps the second of a pair of normal deviates, until it is seeded again."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        state = randomimpl.get_state_ptr(context, builder, "py")
        flag = randomimpl.get_has_gauss_ptr(builder, state)
        spare = randomimpl.get_gauss_ptr(builder, state)
        old = [cgutils.is_true(builder, builder.load(flag)), builder.load(spare)]
        builder.store(builder.zext(values[0], cgutils.int32_t), flag)
        builder.store(values[1], spare)
        return context.make_tuple(builder, signature.return_type, old)

    return types.Tuple([types.boolean, types.float64])(types.boolean, types.float64), emit


@exposed
def gauss(mean: float = 0.0, deviation: float = 1.0) -> float:
    """By Box and Muller's transform."""
    has_spare, deviate = _swap_spare(False, 0.0)
    if not has_spare:
        angle = random.random() * math.tau
        radius = math.sqrt(-2.0 * math.log(1.0 - random.random()))
        deviate = math.cos(angle) * radius
        _swap_spare(True, math.sin(angle) * radius)
    return float(mean + deviate * deviation)


@exposed
def normal(mean: float = 0.0, deviation: float = 1.0) -> float:
    """By Kinderman and Monahan's ratio of uniform deviates."""
    while True:
        numerator = random.random() - 0.5
        denominator = 1.0 - random.random()
        deviate = _RATIO_BOUND * numerator / denominator
        if deviate * deviate / 4.0 <= -math.log(denominator):
            return mean + deviate * deviation


@exposed
def log_normal(mean: float, deviation: float) -> float:
    return math.exp(normal(mean, deviation))


PYTHONS_DRAWS: dict[Any, Any] = {
    random.gauss: gauss,
    random.normalvariate: normal,
    random.lognormvariate: log_normal,
}
