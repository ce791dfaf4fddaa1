"""The p of a two-sided Mann–Whitney test, by a method that holds for the samples at hand."""

from functools import lru_cache

import numpy as np
from scipy import stats

from gpsfs.jit.policy import Array

_MOST_PAIRS = 2500  # up to which U's exact distribution takes milliseconds
# The normal approximation needs so many runs in each sample, and no tie of a larger share of all.
_FEWEST_RUNS = 20
_LARGEST_TIE = 0.2
_RESAMPLES = 9999
_RESOLVED = 0.002  # a smaller p rests on fewer than ten of the resamples
_BATCH_VALUES = 2_000_000


def p_value(first: Array, second: Array) -> float:
    _, ties = np.unique(np.concatenate([first, second]), return_counts=True)
    if len(ties) == 1:
        return 1.0
    if ties.max() == 1 and len(first) * len(second) <= _MOST_PAIRS:
        return float(stats.mannwhitneyu(first, second, method="exact").pvalue)
    is_large = min(len(first), len(second)) >= _FEWEST_RUNS
    if is_large and ties.max() <= _LARGEST_TIE * ties.sum():
        return _normal_p(first, second)
    # Sorted, so that p depends on neither the order of the seeds nor that of the levels.
    ranks = stats.rankdata(np.concatenate([first, second]))
    samples = [tuple(sorted(sample)) for sample in np.split(ranks, [len(first)])]
    smaller, larger = sorted(samples, key=lambda sample: (len(sample), sample))
    if len(smaller) == 1:  # which SciPy refuses; each run is then one split
        tail = min(np.mean(ranks <= smaller[0]), np.mean(ranks >= smaller[0]))
        return min(2 * float(tail), 1.0)
    return _permutation_p(smaller, larger)


def _normal_p(first: Array, second: Array) -> float:
    return float(stats.mannwhitneyu(first, second, method="asymptotic").pvalue)


@lru_cache(maxsize=1024)
def _permutation_p(first: tuple[float, ...], second: tuple[float, ...]) -> float:
    """SciPy tries every split of the ranks if there are few enough, and random ones otherwise."""
    samples = np.array(first), np.array(second)
    test = stats.permutation_test(
        samples,
        _rank_sum,
        n_resamples=_RESAMPLES,
        batch=max(_BATCH_VALUES // (len(first) + len(second)), 1),
        rng=np.random.default_rng(0),
    )
    is_exact = len(test.null_distribution) < _RESAMPLES
    if is_exact or test.pvalue >= _RESOLVED:
        return float(test.pvalue)
    # Resampling can't tell how small p is. The approximation can, but with few runs outside one
    # tie it falls below the chance of the observed split, which is a part of each tail.
    estimate = min(_normal_p(*samples), float(test.pvalue))
    return max(estimate, 2 * _chance_of_split(*samples))


def _rank_sum(first: Array, second: Array, axis: int) -> Array:
    """U differs from it by a constant, and would rank every resample anew."""
    return np.asarray(first.sum(axis=axis))


def _chance_of_split(first: Array, second: Array) -> float:
    """That a random split gives the first sample just these values."""
    values, counts = np.unique(np.concatenate([first, second]), return_counts=True)
    drawn = np.bincount(values.searchsorted(first), minlength=len(values))
    return float(stats.multivariate_hypergeom.pmf(drawn, counts, len(first)))
