"""CMA-ES, the evolution strategy that learns how its unknowns are coupled, for many at once.

A strategy has a mean m, a step size sigma and a covariance C = U^T U. In each *iteration* it draws
samples x = m + sigma y, where y = U^T z and z is standard normal. Once they are scored and given
the weights w by their ranks, it learns from them:

    <y>     = sum of w y, over the positive weights; and <z> likewise
    m       = m + sigma <y>
    p_sigma = (1 - c_sigma) p_sigma + sqrt(c_sigma (2 - c_sigma) mu_eff) <z>
    p_c     = (1 - c_c) p_c + sqrt(c_c (2 - c_c) mu_eff) <y>
    C       = (1 - c_1 - c_mu sum of w) C + c_1 p_c p_c^T + c_mu sum of w y y^T
    sigma   = sigma exp(c_sigma / d_sigma (|p_sigma| / expected length - 1))

This is Hansen's method, whose constants are in `rates.py`. U is a Cholesky factor, as Krause,
Arbonès and Igel (2016) propose, which costs far less than the usual eigenvectors.

A sample beyond a bound is mirrored back before it is scored, so the strategy itself sees no bounds.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gpsfs.engine.tuning.cma.rates import RATES, rates_and_weights
from gpsfs.gp.randomness import normal
from gpsfs.jit.policy import Array, helper, inlined

_STATE = np.dtype(
    [
        ("unknowns", "i8"),  # how many entries of its vectors are in use
        ("iterations", "i8"),
        ("sigma", "f8"),
        ("is_degenerate", "?"),  # whether rounding has left C without a Cholesky factor
    ]
)
_VECTORS = np.dtype([(name, "f8") for name in ("mean", "lower", "upper", "p_sigma", "p_c")])


class Strategies(NamedTuple):
    """The states of some strategies. All have room for as many unknowns as the largest has."""

    states: Array  # [strategy] of _STATE
    rates: Array  # [strategy] of RATES
    weights: Array  # [strategy, a sample's rank]
    vectors: Array  # [strategy, unknown] of _VECTORS
    covariances: Array  # [strategy, unknown, unknown]: C, in the upper triangle
    factors: Array  # [strategy, unknown, unknown]: U

    @classmethod
    def empty(cls, count: int, unknowns: int, samples: int) -> "Strategies":
        """Room for so many strategies, which `start` fills."""
        return cls(
            states=np.zeros(count, _STATE),
            rates=np.zeros(count, RATES),
            weights=np.zeros((count, samples)),
            vectors=np.zeros((count, unknowns), _VECTORS),
            covariances=np.zeros((count, unknowns, unknowns)),
            factors=np.zeros((count, unknowns, unknowns)),
        )

    def start(self, index: int, mean: Array, steps: Array, lower: Array, upper: Array) -> None:
        """Begin a strategy in an empty place, with a standard deviation for each unknown."""
        n = len(mean)
        self.states[index] = (n, 0, 1.0, False)
        self.rates[index], self.weights[index] = rates_and_weights(n, self.weights.shape[1])
        vectors = self.vectors[index, :n]
        vectors["mean"] = mean
        vectors["lower"] = lower
        vectors["upper"] = upper
        self.covariances[index, :n, :n] = np.diag(steps**2)
        self.factors[index, :n, :n] = np.diag(steps)

    def take(self, which: Array) -> "Strategies":
        """A copy of the listed strategies."""
        return Strategies._make(array[which] for array in self)

    @classmethod
    def joined(cls, parts: Sequence["Strategies"]) -> "Strategies":
        """A copy of several sets of strategies, with just the room that the largest needs."""
        states = np.concatenate([part.states for part in parts])
        width = int(states["unknowns"].max(initial=0))
        whole = cls.empty(len(states), width, samples=parts[0].weights.shape[1])
        first = 0
        for part in parts:
            rows = slice(first, first + len(part.states))
            n = min(width, part.vectors.shape[1])
            whole.states[rows] = part.states
            whole.rates[rows] = part.rates
            whole.weights[rows] = part.weights
            whole.vectors[rows, :n] = part.vectors[:, :n]
            whole.covariances[rows, :n, :n] = part.covariances[:, :n, :n]
            whole.factors[rows, :n, :n] = part.factors[:, :n, :n]
            first = rows.stop
        return whole


class Draws(NamedTuple):
    """The samples of one iteration, from when they are drawn until they are learnt from."""

    z: Array  # [strategy, sample, unknown]
    y: Array  # [strategy, sample, unknown]
    weights: Array  # [sample]: working memory for one strategy's

    @classmethod
    def empty(cls, strategies: Strategies) -> "Draws":
        """Room for an iteration of these strategies."""
        count, samples = strategies.weights.shape
        shape = (count, samples, strategies.vectors.shape[1])
        return cls(z=np.zeros(shape), y=np.zeros(shape), weights=np.zeros(samples))


@helper
def draw(
    strategies: Strategies, index: int, draws: Draws, sample: int, rng: Array, x: Array
) -> None:
    """Draw one of a strategy's samples, and fill `x` with its values within the bounds."""
    state = strategies.states[index]
    n = state.unknowns
    factor = strategies.factors[index]
    z = draws.z[index, sample]
    y = draws.y[index, sample]
    for i in range(n):
        z[i] = normal(rng)
        y[i] = 0.0
    for i in range(n):
        _add_multiple(y[i:n], z[i], factor[i, i:n])

    for i in range(n):
        unknown = strategies.vectors[index, i]
        x[i] = _mirrored(unknown.mean + state.sigma * y[i], unknown.lower, unknown.upper)


@inlined
def _mirrored(value: float, lower: float, upper: float) -> float:
    """The value, reflected at the bounds until it lies between them. A bound may be infinite."""
    if lower <= value <= upper:
        return value
    width = upper - lower
    if width == 0:
        return lower

    excess = max(lower - value, value - upper) % (2 * width)
    inward = min(excess, 2 * width - excess)
    mirrored = lower + inward if value < lower else upper - inward
    return min(max(mirrored, lower), upper)  # against rounding


@helper
def learn(strategies: Strategies, index: int, draws: Draws, errors: Array) -> None:
    """End a strategy's iteration, given the error of each sample. No error may be NaN."""
    state = strategies.states[index]
    rates = strategies.rates[index]
    n = state.unknowns
    vectors = strategies.vectors[index, :n]
    covariance = strategies.covariances[index]
    z = draws.z[index]
    y = draws.y[index]
    weights = draws.weights
    for sample in range(len(errors)):
        weights[sample] = strategies.weights[index, _rank(errors, sample)]

    state.iterations += 1
    path_length = _update_step_path(vectors, rates, weights, z)
    # While sigma is far too small, the path would stretch C in its place.
    is_paused = _is_too_long(path_length, state, rates)
    _update_mean_and_covariance_path(vectors, state.sigma, rates, weights, y, is_paused)
    _update_covariance(covariance, vectors, rates, weights, z, y, is_paused)

    state.sigma *= math.exp(
        rates.c_sigma / rates.d_sigma * (path_length / rates.expected_length - 1)
    )
    state.is_degenerate = not _factorise(covariance, strategies.factors[index], n)


@inlined
def _rank(errors: Array, sample: int) -> int:
    """How many samples come before this one, with the earlier first on a tie."""
    rank = 0
    for other in range(len(errors)):
        if errors[other] < errors[sample] or (errors[other] == errors[sample] and other < sample):
            rank += 1
    return rank


@inlined
def _weighted_mean(weights: Array, samples: Array, unknown: int) -> float:
    """One entry of <y> or <z>."""
    total = 0.0
    for sample in range(len(weights)):
        total += max(weights[sample], 0.0) * samples[sample, unknown]
    return total


@inlined
def _update_step_path(vectors: Array, rates: Any, weights: Array, z: Array) -> float:
    """Update p_sigma, and return its length."""
    gain = math.sqrt(rates.c_sigma * (2 - rates.c_sigma) * rates.mu_eff)
    squares = 0.0
    for i, unknown in enumerate(vectors):
        step = _weighted_mean(weights, z, i)
        unknown.p_sigma = (1 - rates.c_sigma) * unknown.p_sigma + gain * step
        squares += unknown.p_sigma**2
    return math.sqrt(squares)


@inlined
def _is_too_long(path_length: float, state: Any, rates: Any) -> bool:
    """Whether p_sigma is far longer than by chance, given that it began at 0."""
    grown_share = math.sqrt(1 - (1 - rates.c_sigma) ** (2 * state.iterations))
    longest = (1.4 + 2 / (state.unknowns + 1)) * rates.expected_length
    return bool(path_length / grown_share >= longest)


@inlined
def _update_mean_and_covariance_path(
    vectors: Array, sigma: float, rates: Any, weights: Array, y: Array, is_paused: bool
) -> None:
    """Update m and p_c. A paused path only fades."""
    gain = 0.0 if is_paused else math.sqrt(rates.c_c * (2 - rates.c_c) * rates.mu_eff)
    for i, unknown in enumerate(vectors):
        step = _weighted_mean(weights, y, i)
        unknown.mean += sigma * step
        unknown.p_c = (1 - rates.c_c) * unknown.p_c + gain * step


@inlined
def _update_covariance(
    covariance: Array,
    vectors: Array,
    rates: Any,
    weights: Array,
    z: Array,
    y: Array,
    is_paused: bool,
) -> None:
    """Update the upper triangle of C."""
    n = len(vectors)
    kept_share = 1 - rates.c_1 - rates.c_mu * weights.sum()
    if is_paused:  # this makes up for the variance that the path has not gained
        kept_share += rates.c_1 * rates.c_c * (2 - rates.c_c)
    for i in range(n):
        for j in range(i, n):
            from_path = vectors[i].p_c * vectors[j].p_c
            covariance[i, j] = kept_share * covariance[i, j] + rates.c_1 * from_path

    for sample in range(len(weights)):
        weight = rates.c_mu * weights[sample]
        if weight < 0:  # a long step must not take away more variance than there is
            weight *= n / _sum_of_squares(z[sample, :n])
        for i in range(n):
            _add_multiple(covariance[i, i:n], weight * y[sample, i], y[sample, i:n])


@inlined
def _factorise(covariance: Array, factor: Array, n: int) -> bool:
    """Fill the upper triangle of U, row by row. Returns False if C is not positive definite."""
    for i in range(n):
        row = factor[i, i:n]
        for j in range(i, n):
            factor[i, j] = covariance[i, j]
        for earlier in range(i):
            _add_multiple(row, -factor[earlier, i], factor[earlier, i:n])

        if not 0 < row[0] < np.inf:
            return False
        scale = 1 / math.sqrt(row[0])
        for j in range(len(row)):
            row[j] *= scale
    return True


@inlined
def _add_multiple(target: Array, multiple: float, source: Array) -> None:
    """Add a multiple of one vector to another."""
    for i in range(len(target)):
        target[i] += multiple * source[i]


@inlined
def _sum_of_squares(vector: Array) -> float:
    total = 0.0
    for entry in vector:
        total += entry**2
    return total
