"""Tests between the levels of one factor, with the other factors held fixed.

For two levels, all their runs are put in one order by a score, the best first. Where it is not
known which way is better, the lowest come first. By the fitness, solved runs come before all
others, the sooner the better. If the first level has m runs and the second has n, there are m n
pairs with one run of each, and

    U = the number of pairs in which the second level's run comes first, with a tie as half
    A12 = 1 - U / (m n)

So A12, Vargha and Delaney's effect size, is the chance that a run of the first level comes first.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from gpsfs.jit.policy import Array
from gpsfs.study.statistics.panels import Panel
from gpsfs.study.statistics.samples import Moment, Sample, sample_of
from gpsfs.study.statistics.scores import FITNESS, Score, score_named
from gpsfs.study.statistics.significance import holm_corrected, mann_whitney_p

SIGNIFICANT_BELOW = 0.05
# With more levels than this, each is tested against the first alone.
_MOST_LEVELS_FOR_ALL_PAIRS = 12


class PairTest(NamedTuple):
    """The test between two levels."""

    first: str
    second: str
    u: float
    pairs: int  # of runs
    p: float
    p_holm: float

    @property
    def a12(self) -> float:
        return 1 - self.u / self.pairs

    @property
    def is_significant(self) -> bool:
        return self.p_holm < SIGNIFICANT_BELOW

    @property
    def is_won(self) -> bool:
        """Whether the first level comes significantly before the second."""
        return self.is_significant and self.a12 > 0.5

    def swapped(self) -> "PairTest":
        """The same test, as the second level sees it."""
        return self._replace(first=self.second, second=self.first, u=self.pairs - self.u)


@dataclass(frozen=True)
class Comparison:
    """The levels of one panel, by one score at one moment."""

    panel: Panel
    score: Score
    moment: Moment
    samples: dict[str, Sample]  # of the levels that have recorded the score
    tests: list[PairTest]  # none if no factor is compared

    @property
    def has_one_basis(self) -> bool:
        """Whether the values of all levels mean the same."""
        first, *others = self.samples.values()
        return all(first.is_comparable_with(other) for other in others)

    @property
    def is_decided_by_time(self) -> bool:
        """Whether most runs of each level were solved, so that it matters most how soon."""
        if self.score.name != FITNESS:
            return False
        return all(math.isfinite(sample.median_solved_at) for sample in self.samples.values())

    @property
    def is_too_early(self) -> bool:
        """Whether some runs had not yet scored their first generation at the moment."""
        unit, time = self.moment
        if time is None:
            return False
        return any(history.columns[unit][0] > time for history in self.panel.histories)

    def tests_of(self, level: str) -> list[PairTest]:
        """A level's tests, with it as the first, from its closest rival to its farthest."""
        found = [test for test in self.tests if test.first == level]
        found += [test.swapped() for test in self.tests if test.second == level]
        return sorted(found, key=lambda test: test.a12)

    def leader(self) -> str:
        """The level that ranks first, by its mean A12 against the levels that all were tested with.

        There must be a test.
        """
        if len(self.samples) > _MOST_LEVELS_FOR_ALL_PAIRS:
            strongest = min(self.tests, key=lambda test: test.a12)
            return strongest.second if strongest.a12 < 0.5 else strongest.first

        mean_chances = {}
        for level in self.samples:
            if tests := self.tests_of(level):
                mean_chances[level] = sum(test.a12 for test in tests) / len(tests)
        return max(mean_chances, key=mean_chances.__getitem__)

    def winner(self) -> str | None:
        """The level that comes significantly before every other, if there is one."""
        if not self.tests:
            return None
        leader = self.leader()
        wins = [test for test in self.tests_of(leader) if test.is_won]
        return leader if len(wins) == len(self.samples) - 1 else None

    def has_too_few_runs(self) -> bool:
        """Whether no test could be significant, even if every run of one level beat the other's."""
        for test in self.tests:
            first_runs = self.samples[test.first].runs
            splits = math.comb(first_runs + self.samples[test.second].runs, first_runs)
            if 2 * len(self.tests) / splits < SIGNIFICANT_BELOW:
                return False
        return True


def compare_levels(
    panel: Panel,
    score_name: str,
    moment: Moment,
    with_tests: bool = True,
    maximize: bool | None = None,
) -> Comparison | None:
    """Compare a panel's levels, or give None if no finished run has recorded the score."""
    results = [history.record.result for history in panel.histories if history.record.result]
    score = score_named(score_name, results)
    if score.maximize is None:  # the user may know which way is better
        score = score._replace(maximize=maximize)

    samples = {}
    for level, runs in panel.runs_by_level.items():
        if sample := sample_of(runs, score, moment):
            samples[level] = sample
    has_values = any(np.isfinite(sample.values).any() for sample in samples.values())
    if not samples or (score_name != FITNESS and not has_values):
        return None

    tests = _test_pairs(samples, score) if with_tests else []
    return Comparison(panel, score, moment, samples, tests)


def _test_pairs(samples: dict[str, Sample], score: Score) -> list[PairTest]:
    tests = []
    for first, second in _pairs_to_test(list(samples)):
        by_value = samples[first].is_comparable_with(samples[second])
        # Runs whose fitness means different things can still be ranked by when they were solved.
        if not by_value and score.name != FITNESS:
            continue
        first_ranks, second_ranks = _rank_together(samples[first], samples[second], score, by_value)

        # If the first level's m runs came first of all, their ranks would add up to 1 + ... + m.
        # Each pair that the second level wins adds one to that.
        least_rank_sum = math.comb(len(first_ranks) + 1, 2)
        u = float(first_ranks.sum()) - least_rank_sum
        pairs = len(first_ranks) * len(second_ranks)
        p = mann_whitney_p(first_ranks, second_ranks)
        tests.append(PairTest(first, second, u, pairs, p, p_holm=p))

    corrected = holm_corrected([test.p for test in tests])
    return [test._replace(p_holm=p) for test, p in zip(tests, corrected, strict=True)]


def _pairs_to_test(levels: list[str]) -> list[tuple[str, str]]:
    if len(levels) <= _MOST_LEVELS_FOR_ALL_PAIRS:
        return list(combinations(levels, 2))
    return [(levels[0], other) for other in levels[1:]]


def _rank_together(
    first: Sample, second: Sample, score: Score, by_value: bool
) -> tuple[Array, Array]:
    """The ranks of two levels' runs among all of them, from 1.

    Runs that tie share the mean of their ranks. Without `by_value`, all unsolved runs tie.
    """
    keys = score.ordered(np.concatenate([first.values, second.values]))
    if score.name == FITNESS:
        solved_at = np.concatenate([first.solved_at, second.solved_at])
        is_decided_by_value = np.isinf(solved_at) & by_value
        key_pairs = np.column_stack([solved_at, np.where(is_decided_by_value, keys, 0.0)])
        # SciPy ranks only single numbers, so each pair becomes its place among the distinct ones.
        _, keys = np.unique(key_pairs, axis=0, return_inverse=True)
    ranks = stats.rankdata(keys.ravel())
    return ranks[: first.runs], ranks[first.runs :]
