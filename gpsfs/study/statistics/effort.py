"""Koza's computational effort: how many individuals must be bred to all but ensure a solution.

Let P(i) be the share of runs that are solved by generation i, and M the size of the population.
For a chance z that at least one is solved, it takes

    R(i) = ceil(ln(1 - z) / ln(1 - P(i)))

independent runs up to generation i, each of which breeds M (i + 1) individuals. The effort is the
least M (i + 1) R(i) over all i.
"""

import math
from collections.abc import Sequence

_CERTAINTY = 0.99  # z
# Keeps a ratio that is whole, such as ln 0.01 / ln 0.1, from being rounded up by its last bit.
_ROUNDING_ALLOWANCE = 1e-9


def computational_effort(solved_in: Sequence[int | None], population_size: int) -> int | None:
    """The effort in individuals, or None if no run is solved.

    `solved_in` has each run's generation of its first solution, or None for an unsolved run.
    """
    # Between two solutions P(i) stays as it is while the cost grows, so only the generations
    # in which a run was solved can have the least effort.
    generations = sorted(generation for generation in solved_in if generation is not None)
    efforts = []
    for solved_so_far, generation in enumerate(generations, start=1):
        runs = _runs_needed(solved_so_far / len(solved_in))
        efforts.append(population_size * (generation + 1) * runs)
    return min(efforts, default=None)


def _runs_needed(chance_of_one: float) -> int:
    """R, for runs that are each solved with this chance."""
    if chance_of_one >= _CERTAINTY:
        return 1
    runs = math.log(1 - _CERTAINTY) / math.log(1 - chance_of_one)
    return math.ceil(runs - _ROUNDING_ALLOWANCE)
