"""The keys that say how each subpopulation breeds.

As in lil-gp, `breed[N]` is phase N: an operator and its rate. A key under `subpop[N]` overrides the
common key of the same name for that subpopulation, one key at a time.

Keys count subpopulations from 1. The breeder counts them from 0, and `subpops_by_scheme` converts.
`breed` and `subpop` have "" for their help, since only the keys within them are listed.
"""

from collections.abc import Iterator
from typing import TypeVar

from gpsfs.config.errors import Fault
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Count, Flag, Numbered, Positive, Weight
from gpsfs.gp.language import Language
from gpsfs.gp.operators.crossover import Crossover
from gpsfs.gp.operators.mutation import Mutation
from gpsfs.gp.operators.table import AnyOperator
from gpsfs.gp.pedigree import Source
from gpsfs.gp.schedule import BreedingScheme

MAX_PHASES = 100
_Value = TypeVar("_Value")


class Phase(Settings):
    """The keys under `breed[N]`. Either may be unset where another key supplies it."""

    operator: AnyOperator | None = key(None, "The operator of phase N, counted from 1.")
    rate: Weight | None = key(None, "Its weight when an operator is drawn.")


class SubpopBreeding(Settings):
    """The keys under `subpop[N]`."""

    breed_phases: Positive | None = key(None, "For subpopulation N, counted from 1.", le=MAX_PHASES)
    breed: Numbered[Phase] = key({}, "")
    probabilistic_operators: Flag | None = key(None, "For subpopulation N.")
    elitism: Count | None = key(None, "For subpopulation N.")


class BreedingSettings(Settings):
    """The breeding keys that are common to all subpopulations, and their overrides."""

    breed_phases: Positive | None = key(
        None,
        "How many phases are used; if not set, all. If no breed[N] is given, the phases are "
        "crossover at the rate 0.9 and mutation at 0.1.",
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

    def scheme(self, subpop: int) -> BreedingScheme:
        """How the subpopulation `subpop[N]` breeds, given its N. The keys must have no faults."""
        own = self.subpop.get(subpop, SubpopBreeding())
        phases = self._phases(own)
        # Every phase has an operator and a rate by now. The `if` and the `or` only tell mypy so.
        return BreedingScheme(
            operators=tuple(phase.operator for phase in phases if phase.operator),
            rates=tuple(phase.rate or 0.0 for phase in phases),
            probabilistic=_own_or_common(own.probabilistic_operators, self.probabilistic_operators),
            elitism=_own_or_common(own.elitism, self.elitism),
        )

    def subpops_by_scheme(self, subpops: int) -> dict[BreedingScheme, list[int]]:
        """Each distinct scheme, with the subpopulations that use it, counted from 0."""
        groups: dict[BreedingScheme, list[int]] = {}
        common = None  # is worked out once, since there may be thousands of subpopulations
        for number in range(1, subpops + 1):
            if number in self.subpop:
                scheme = self.scheme(number)
            else:
                if common is None:
                    common = self.scheme(number)
                scheme = common
            groups.setdefault(scheme, []).append(number - 1)
        return groups

    def operator_names(self, subpops: int) -> list[str]:
        """The name of all that can make an individual, by the number that its pedigree has."""
        names = [source.name.lower() for source in Source]
        for scheme in self.subpops_by_scheme(subpops):
            names += [operator.name for operator in scheme.operators]
        return list(dict.fromkeys(names))

    def breeding_faults(
        self, language: Language, subpops: int, subpop_size: int
    ) -> Iterator[Fault]:
        """What is wrong with the way that any of the subpopulations would breed."""
        for number, own in self.subpop.items():
            if number > subpops:
                yield Fault(f"there are only {subpops} subpopulation(s)", f"subpop[{number}]")
            else:
                yield from self._scheme_faults(own, f"subpop[{number}].", language, subpop_size)

        if any(number not in self.subpop for number in range(1, subpops + 1)):
            yield from self._scheme_faults(SubpopBreeding(), "", language, subpop_size)

    def _phases(self, own: SubpopBreeding) -> list[Phase]:
        """A subpopulation's phases, from its own keys and the common ones."""
        highest_given = max([1, *self.breed, *own.breed])
        count = own.breed_phases or self.breed_phases or highest_given
        # A key such as `breed[1000000]` must not make a huge list. One extra phase shows the fault.
        count = min(count, MAX_PHASES + 1)

        phases = []
        for number in range(1, count + 1):
            own_phase = own.breed.get(number, Phase())
            common_phase = self.breed.get(number, Phase())
            operator = _own_or_common(own_phase.operator, common_phase.operator)
            rate = _own_or_common(own_phase.rate, common_phase.rate)
            phases.append(Phase(operator=operator, rate=rate))
        return phases

    def _scheme_faults(
        self, own: SubpopBreeding, prefix: str, language: Language, subpop_size: int
    ) -> Iterator[Fault]:
        """The faults of one subpopulation's scheme.

        A fault names the subpopulation's own key, which starts with `prefix`, if that is set, and
        otherwise the common key.
        """
        phases = self._phases(own)
        for number, phase in enumerate(phases, start=1):
            name = f"{prefix}breed[{number}]" if number in own.breed else f"breed[{number}]"
            yield from _phase_faults(phase, name, language)

        if len(phases) > MAX_PHASES:
            yield Fault(f"there can be at most {MAX_PHASES} phases", f"{prefix}breed")
        if all(phase.rate == 0 for phase in phases):
            name = f"{prefix}breed[1].rate" if own.breed else "breed[1].rate"
            yield Fault("every rate is 0", name)
        if _own_or_common(own.elitism, self.elitism) > subpop_size:
            name = "elitism" if own.elitism is None else f"{prefix}elitism"
            yield Fault(f"more than the {subpop_size} in a subpopulation", name)


def _phase_faults(phase: Phase, name: str, language: Language) -> Iterator[Fault]:
    if phase.operator is None:
        yield Fault("required, but not set", f"{name}.operator")
    if phase.rate is None:
        yield Fault("required, but not set", f"{name}.rate")

    if phase.operator is not None:
        try:
            phase.operator.prepare(language)
        except ValueError as error:
            yield Fault(str(error), f"{name}.operator")


def _own_or_common(own: _Value | None, common: _Value) -> _Value:
    return common if own is None else own
