"""The p of a two-sided Mann–Whitney test, and Holm's correction for making several tests.

If two samples came from one distribution, every way to split their values into samples of these
sizes would be equally likely. p is twice the share of those splits in which the first sample's sum
of ranks is at least as far out as the observed one, on the same side.

No one method gives it well for all samples. The exact distribution allows no ties, and runs often
tie. The normal approximation fails for few runs, or where many tie. A permutation test always
holds, but is slower, and can't tell how small a very small p is.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import stats

from gpsfs.jit.policy import Array

# Up to so many pairs of runs, the exact distribution takes milliseconds.
_MOST_PAIRS_FOR_EXACT = 2500

# The normal approximation needs so many runs in each sample, and no more than this share of all the
# runs may have the same value.
_FEWEST_RUNS_FOR_NORMAL = 20
_LARGEST_TIE_FOR_NORMAL = 0.2

_RANDOM_SPLITS = 9999
_SMALLEST_RESOLVED_P = 0.002  # a smaller p rests on fewer than ten of the random splits
_VALUES_PER_BATCH = 2_000_000  # limits the memory that the random splits take

# An exact test can give just 0.05, which a rounding error must not make significant.
_DIGITS_OF_CORRECTED_P = 12


def mann_whitney_p(first: Array, second: Array) -> float:
    """The two-sided p for two samples, by the first method that holds for them."""
    values = np.concatenate([first, second])
    _, counts = np.unique(values, return_counts=True)
    largest_tie = counts.max()
    if largest_tie == len(values):
        return 1.0

    if largest_tie == 1 and len(first) * len(second) <= _MOST_PAIRS_FOR_EXACT:
        return float(stats.mannwhitneyu(first, second, method="exact").pvalue)

    has_many_runs = min(len(first), len(second)) >= _FEWEST_RUNS_FOR_NORMAL
    if has_many_runs and largest_tie <= _LARGEST_TIE_FOR_NORMAL * len(values):
        return _normal_p(first, second)

    # In a fixed order, so that p depends on neither the order of the seeds nor that of the levels.
    ranks = stats.rankdata(values)
    first_ranks = tuple(sorted(ranks[: len(first)]))
    second_ranks = tuple(sorted(ranks[len(first) :]))
    smaller, larger = sorted([first_ranks, second_ranks], key=lambda each: (len(each), each))
    if len(smaller) == 1:
        return _single_run_p(smaller[0], ranks)
    return _permutation_p(smaller, larger)


def _normal_p(first: Array, second: Array) -> float:
    return float(stats.mannwhitneyu(first, second, method="asymptotic").pvalue)


def _single_run_p(rank: float, all_ranks: Array) -> float:
    """The permutation test for a sample of one run, which SciPy refuses. Each run is one split."""
    lower_tail = np.count_nonzero(all_ranks <= rank) / len(all_ranks)
    upper_tail = np.count_nonzero(all_ranks >= rank) / len(all_ranks)
    return float(min(2 * min(lower_tail, upper_tail), 1.0))


@lru_cache(maxsize=1024)  # the pairs of levels of a large study often have the same ranks
def _permutation_p(first_ranks: tuple[float, ...], second_ranks: tuple[float, ...]) -> float:
    """SciPy tries every split of the ranks if there are few enough, and random ones otherwise."""
    first = np.array(first_ranks)
    second = np.array(second_ranks)
    test = stats.permutation_test(
        (first, second),
        _rank_sum,
        n_resamples=_RANDOM_SPLITS,
        batch=max(_VALUES_PER_BATCH // (len(first) + len(second)), 1),
        rng=np.random.default_rng(seed=0),
    )
    p = float(test.pvalue)
    tried_every_split = len(test.null_distribution) < _RANDOM_SPLITS
    if tried_every_split or p >= _SMALLEST_RESOLVED_P:
        return p

    # Random splits can't tell how small p is, so the normal approximation is used. Where nearly all
    # runs tie, that comes out too small. A tail is at least as likely as the observed split.
    estimate = min(_normal_p(first, second), p)
    return max(estimate, 2 * _chance_of_split(first, second))


def _rank_sum(first: Array, second: Array, axis: int) -> Array:
    """The permutation test's statistic. It is U plus a constant, but needs no new ranking."""
    return np.asarray(first.sum(axis=axis))


def _chance_of_split(first: Array, second: Array) -> float:
    """The chance that a random split gives the first sample just these values."""
    values, counts = np.unique(np.concatenate([first, second]), return_counts=True)
    counts_in_first = np.bincount(values.searchsorted(first), minlength=len(values))
    return float(stats.multivariate_hypergeom.pmf(counts_in_first, counts, len(first)))


def holm_corrected(p_values: Sequence[float]) -> list[float]:
    """The p-values of several tests, in their order, corrected for how many there are.

    Of k values the smallest is multiplied by k, the next by k - 1, and so on. None may end up
    below the one before it, or above 1.
    """
    corrected = [0.0] * len(p_values)
    largest_so_far = 0.0
    for place, test in enumerate(np.argsort(p_values)):
        tests_left = len(p_values) - place
        largest_so_far = max(largest_so_far, p_values[test] * tests_left)
        corrected[test] = min(largest_so_far, 1.0)
    return [float(f"{p:.{_DIGITS_OF_CORRECTED_P}g}") for p in corrected]
