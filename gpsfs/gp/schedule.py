"""Which operator fills which slots of the next generation.

A subpopulation's first slots go to its elites. The others are filled in order, one operation after
another, and an operation takes as many slots as its operator makes children. Each operation's
phase is either drawn in proportion to the rates, or is the one whose turn it is when each phase is
to get its share of the slots.
"""

from typing import NamedTuple

import numpy as np

from gpsfs.gp.operators.base import Operator
from gpsfs.gp.randomness import Stream, new_generator, start_generator, sum_in_order, weighted
from gpsfs.jit.policy import Array, inlined, kernel


class BreedingScheme(NamedTuple):
    """How a subpopulation breeds. A *phase* is an operator with its rate."""

    operators: tuple[Operator, ...]  # [phase]
    rates: tuple[float, ...]  # [phase]
    probabilistic: bool  # whether each operation's phase is drawn at random
    elitism: int  # how many of the best are copied unchanged

    def schedule(self, subpops: Array, subpop_size: int, stream: Stream) -> list[Array]:
        """For each phase, the first slot of each of its operations in the listed subpopulations."""
        plan = _SchedulePlan(
            rates=np.array(self.rates),
            children=np.array([operator.children for operator in self.operators]),
            probabilistic=self.probabilistic,
            elitism=self.elitism,
            subpop_size=subpop_size,
        )
        phases = len(self.rates)
        slots = np.empty((phases, len(subpops) * subpop_size), np.int64)
        counts = np.zeros(phases, np.int64)
        _assign_slots(plan, subpops, stream, new_generator(), slots, counts)
        return [slots[phase, : counts[phase]] for phase in range(phases)]


class _SchedulePlan(NamedTuple):
    """A scheme as a kernel can read it."""

    rates: Array  # [phase]
    children: Array  # [phase]: how many slots one operation fills
    probabilistic: bool
    elitism: int
    subpop_size: int


@kernel
def _assign_slots(
    plan: _SchedulePlan, subpops: Array, stream: Stream, rng: Array, slots: Array, counts: Array
) -> None:
    """Append each operation's first slot to `slots[phase]`, whose length is `counts[phase]`."""
    for subpop in subpops:
        start_generator(rng, stream, subpop)
        place = plan.elitism
        while place < plan.subpop_size:
            if plan.probabilistic:
                phase = weighted(rng, plan.rates)
            else:
                fraction_filled = (place - plan.elitism) / (plan.subpop_size - plan.elitism)
                phase = _phase_in_turn(plan.rates, fraction_filled)

            slots[phase, counts[phase]] = subpop * plan.subpop_size + place
            counts[phase] += 1
            place += plan.children[phase]


@inlined
def _phase_in_turn(rates: Array, fraction_filled: float) -> int:
    """The first phase with a rate above 0 whose cumulative share reaches the fraction filled."""
    threshold = fraction_filled * sum_in_order(rates)
    cumulative_rate = 0.0
    for phase, rate in enumerate(rates):
        cumulative_rate += rate
        if rate > 0 and cumulative_rate >= threshold:
            return phase
    return len(rates) - 1
