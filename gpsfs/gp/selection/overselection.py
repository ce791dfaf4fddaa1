"""Greedy over-selection: roulette-wheel selection that favours a top group.

The top group is the best individuals of a subpopulation, which together hold the share `cutoff` of
its adjusted fitness. If `a` is an individual's adjusted fitness and `p` is `proportion`, the
weights are

                          in the top group         among the others
    fitness_overselect    p * a                    (1 - p) * a
    koza_overselect       p * a / sum of their a   (1 - p) * a / sum of their a

One individual usually straddles the cutoff. Koza's top group takes it in, and lil-gp's does not.
"""

from abc import abstractmethod

from gpsfs.config.settings import key
from gpsfs.config.values import Proportion
from gpsfs.gp.problem import adjusted
from gpsfs.gp.randomness import Stream, sum_in_order
from gpsfs.gp.selection.base import Selection, SelectionPool
from gpsfs.gp.selection.roulette import draw_by_weight
from gpsfs.jit.policy import Array, kernel

# Koza's cutoff is 32% for 1,000 individuals, and halves whenever the population doubles.
_CUTOFF_TIMES_SIZE = 320
_SMALL_POPULATION_CUTOFF = 0.32

# An individual that ends at the cutoff, but for rounding, does not straddle it.
_JUST_UNDER_ONE = 1 - 1e-12


class _Overselection(Selection):
    """What the two forms share: all but the weights."""

    cutoff: Proportion | None = key(
        None,
        "The share of all adjusted fitness that the top group holds; "
        "if not set, 320 / pop_size, or 0.32 where that exceeds 1.",
    )
    proportion: Proportion = key(0.8, "How much the top group is favoured.")

    def select(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        cutoff = self._cutoff_for(len(pool.fitness) // pool.subpop_count())
        ranked = pool.ranked(worst_first=True)
        weights = adjusted(ranked.fitness[ranked.members])
        self._favour_top_groups(weights, ranked.bounds, cutoff)
        return draw_by_weight(ranked, weights, draws, stream)

    def _cutoff_for(self, subpop_size: int) -> float:
        if self.cutoff is not None:
            return self.cutoff
        if subpop_size < _CUTOFF_TIMES_SIZE:
            return _SMALL_POPULATION_CUTOFF
        return _CUTOFF_TIMES_SIZE / subpop_size

    @abstractmethod
    def _favour_top_groups(self, weights: Array, bounds: Array, cutoff: float) -> None:
        """Scale the weights, which rise within each subpopulation's bounds."""


class FitnessOverselect(_Overselection):
    """lil-gp's: adjusted fitness times `proportion` in the top group, or 1 - `proportion`."""

    name = "fitness_overselect"

    def _favour_top_groups(self, weights: Array, bounds: Array, cutoff: float) -> None:
        _scale_as_lilgp(weights, bounds, cutoff, self.proportion)


class KozaOverselect(_Overselection):
    """Koza's: the top group with chance `proportion`, then by adjusted fitness in the group."""

    name = "koza_overselect"

    def _favour_top_groups(self, weights: Array, bounds: Array, cutoff: float) -> None:
        _scale_as_koza(weights, bounds, cutoff, self.proportion)


@kernel
def _scale_as_lilgp(weights: Array, bounds: Array, cutoff: float, proportion: float) -> None:
    """Multiply each subpopulation's rising weights by the factor of their group."""
    for subpop in range(len(bounds) - 1):
        rising = weights[bounds[subpop] : bounds[subpop + 1]]
        below_cutoff = (1 - cutoff) * sum_in_order(rising)

        lower_sum = 0.0
        for rank, weight in enumerate(rising):
            if lower_sum < below_cutoff:
                lower_sum += weight
                rising[rank] = weight * (1 - proportion)
            else:
                rising[rank] = weight * proportion


@kernel
def _scale_as_koza(weights: Array, bounds: Array, cutoff: float, proportion: float) -> None:
    """Scale each subpopulation's rising weights, so that those of a group sum to its chance."""
    for subpop in range(len(bounds) - 1):
        rising = weights[bounds[subpop] : bounds[subpop + 1]]
        total = sum_in_order(rising)
        below_cutoff = (1 - cutoff) * total

        lower_count = 0
        lower_sum = 0.0
        for weight in rising[:-1]:  # the best is always in the top group
            if lower_sum + weight * _JUST_UNDER_ONE >= below_cutoff:
                break
            lower_count += 1
            lower_sum += weight

        for rank, weight in enumerate(rising):
            if weight == 0:  # it stays 0, and its group's sum may be 0 too
                continue
            if rank < lower_count:
                rising[rank] = weight / lower_sum * (1 - proportion)
            else:
                rising[rank] = weight / (total - lower_sum) * proportion
