"""Breeding phases: which operators each subpopulation uses, and which fills each slot."""

from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from gpsfs.config.errors import Fault
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Flag, Numbered, Positive, Weight
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import Operator
from gpsfs.gp.operators.crossover import Crossover
from gpsfs.gp.operators.mutation import Mutation
from gpsfs.gp.operators.table import AnyOperator
from gpsfs.gp.randomness import Stream, generator, start, weighted
from gpsfs.jit.policy import Array, inlined, kernel

MAX_PHASES = 100
Value = TypeVar("Value")


class Phase(Settings):
    operator: AnyOperator | None = key(None, "The operator of phase N, counted from 1.")
    rate: Weight | None = key(None, "Its weight when an operator is drawn.")


class Scheme(NamedTuple):
    """How one subpopulation breeds."""

    operators: tuple[Operator, ...]
    rates: tuple[float, ...]
    probabilistic: bool
    elitism: int

    def schedule(self, subpops: Array, size: int, stream: Stream) -> list[Array]:
        """For each operator, the first slots of its operations. Elites take the first slots."""
        slots = np.empty((len(self.rates), len(subpops) * size), np.int64)
        counts = np.zeros(len(self.rates), np.int64)
        children = np.array([operator.children for operator in self.operators])
        plan = _Plan(np.array(self.rates), children, self.probabilistic, self.elitism, size)
        _schedule(plan, subpops, stream, generator(), slots, counts)
        return [row[:count] for row, count in zip(slots, counts, strict=True)]


class SubpopBreeding(Settings):
    breed_phases: Positive | None = key(None, "For subpopulation N, counted from 1.", le=MAX_PHASES)
    breed: Numbered[Phase] = key({}, "")
    probabilistic_operators: Flag | None = key(None, "For subpopulation N.")
    elitism: Count | None = key(None, "For subpopulation N.")


class BreedingSettings(Settings):
    breed_phases: Positive | None = key(
        None,
        "How many phases are used; if not set, all. With none given, crossover has the rate 0.9 "
        "and mutation 0.1.",
        le=MAX_PHASES,
    )
    breed: Numbered[Phase] = key(
        {1: Phase(operator=Crossover(), rate=0.9), 2: Phase(operator=Mutation(), rate=0.1)}, ""
    )
    probabilistic_operators: Flag = key(
        True, "Draw each operator at random; off: give each its share of the places, in order."
    )
    elitism: Count = key(0, "How many of each subpopulation's best are copied unchanged.")
    subpop: Numbered[SubpopBreeding] = key({}, "")

    def scheme(self, subpop: int) -> Scheme:
        """For a subpopulation counted from 1, once there are no faults."""
        own = self.subpop.get(subpop, SubpopBreeding())
        phases = self._phases(own)
        return Scheme(
            tuple(phase.operator for phase in phases if phase.operator),
            tuple(phase.rate or 0.0 for phase in phases),
            _first(own.probabilistic_operators, self.probabilistic_operators),
            _first(own.elitism, self.elitism),
        )

    def _phases(self, own: SubpopBreeding) -> list[Phase]:
        count = own.breed_phases or self.breed_phases or max([1, *self.breed, *own.breed])
        phases = []
        for number in range(1, min(count, MAX_PHASES + 1) + 1):
            mine, common = own.breed.get(number, Phase()), self.breed.get(number, Phase())
            operator = mine.operator or common.operator
            phases.append(Phase(operator=operator, rate=_first(mine.rate, common.rate)))
        return phases

    def breeding_faults(self, language: Language, subpops: int, size: int) -> Iterator[Fault]:
        for number, own in self.subpop.items():
            if number > subpops:
                yield Fault(f"there are only {subpops} subpopulation(s)", f"subpop[{number}]")
            else:
                yield from self._faults(own, f"subpop[{number}].", language, size)
        if any(number not in self.subpop for number in range(1, subpops + 1)):
            yield from self._faults(SubpopBreeding(), "", language, size)

    def _faults(
        self, own: SubpopBreeding, prefix: str, language: Language, size: int
    ) -> Iterator[Fault]:
        phases = self._phases(own)
        for number, phase in enumerate(phases, 1):
            name = f"{prefix * (number in own.breed)}breed[{number}]"
            yield from (
                Fault("required, but not set", f"{name}.{k}") for k, v in phase if v is None
            )
            try:
                if phase.operator:
                    phase.operator.prepare(language)
            except ValueError as error:
                yield Fault(str(error), f"{name}.operator")
        if len(phases) > MAX_PHASES:
            yield Fault(f"there can be at most {MAX_PHASES} phases", f"{prefix}breed")
        if all(phase.rate == 0 for phase in phases):
            yield Fault("every rate is 0", f"{prefix * bool(own.breed)}breed[1].rate")
        if _first(own.elitism, self.elitism) > size:
            name = f"{prefix * (own.elitism is not None)}elitism"
            yield Fault(f"more than the {size} in a subpopulation", name)


def _first(own: Value | None, common: Value) -> Value:
    return common if own is None else own


class _Plan(NamedTuple):
    rates: Array
    children: Array
    probabilistic: bool
    elitism: int
    size: int


@kernel
def _schedule(
    plan: _Plan, subpops: Array, stream: Stream, rng: Array, slots: Array, counts: Array
) -> None:
    for subpop in subpops:
        start(rng, stream, subpop)
        place = plan.elitism
        while place < plan.size:
            filled = (place - plan.elitism) / (plan.size - plan.elitism)
            phase = weighted(rng, plan.rates) if plan.probabilistic else _due(plan.rates, filled)
            slots[phase, counts[phase]] = subpop * plan.size + place
            counts[phase] += 1
            place += plan.children[phase]


@inlined
def _due(rates: Array, filled: float) -> int:
    """The first phase whose cumulative share is at least the fraction of places filled."""
    total = 0.0
    for rate in rates:
        total += rate
    phase, reached = 0, rates[0]
    while phase + 1 < len(rates) and (reached < filled * total or rates[phase] == 0):
        phase += 1
        reached += rates[phase]
    return phase
