"""The keys that name a run's objectives, and each individual's values of them."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from pydantic import BeforeValidator, Field

from gpsfs.config.errors import Fault, quoted
from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Real, TypeName, parse_words
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.objectives import AGE, SIZE, Objective
from gpsfs.gp.problem import Problem
from gpsfs.jit.policy import Array

_ANY_FITNESS = "fitness"  # a problem's first objective also goes by this name

_Names = Annotated[
    list[str], BeforeValidator(parse_words), Field(min_length=1), TypeName("list of names")
]
_Numbers = Annotated[list[Real], BeforeValidator(parse_words), TypeName("list of numbers")]


class ObjectiveSettings(Settings):
    """The keys on objectives."""

    objectives: _Names | None = key(
        None,
        "What is searched on: the problem's objectives, such as error, and size and age. With two "
        "or more, the search is NSGA-II. If not set, all of the problem's own.",
    )
    reference_point: _Numbers | None = key(
        None,
        "For the hypervolume: the worst value of interest of each objective but age, in their "
        "order. If not set, the hypervolume is that of the adjusted values.",
    )

    def search_objectives(self, problem: Problem) -> list[Objective]:
        """The objectives that the keys name, with the fitness first. They must have no faults."""
        named = self._named(problem)
        return sorted(named, key=lambda objective: objective != problem.objectives[0])

    def has_several_objectives(self, problem: Problem) -> bool:
        """Whether the search goes by dominance."""
        return len(self._named(problem)) > 1

    def front_objectives(self, problem: Problem) -> list[Objective]:
        """Those by which results are judged. Age only serves the search."""
        return [each for each in self.search_objectives(problem) if each != AGE]

    def names_a_front(self) -> bool:
        """Whether the key `objectives` lists several by which results are judged."""
        return len([name for name in self.objectives or [] if name.lower() != AGE.name]) > 1

    def reference_values(self, problem: Problem) -> list[float] | None:
        """The reference point in the order of `front_objectives`, and in their own terms."""
        if self.reference_point is None:
            return None
        named = [each for each in self._named(problem) if each != AGE]
        by_objective = dict(zip(named, self.reference_point, strict=True))
        return [by_objective[each] for each in self.front_objectives(problem)]

    def objective_faults(self, problem: Problem) -> Iterator[Fault]:
        """What is wrong with these keys for a problem."""
        known = _known_objectives(problem)
        unknown = [name for name in self.objectives or [] if name.lower() not in known]
        for name in unknown:
            choices = ", ".join(each.name for each in [*problem.objectives, SIZE, AGE])
            cause = f"unknown objective {quoted(name)}; choose from {choices}"
            if name in problem.score_names:
                cause = f"{name} is a further score, which never steers the search"
            yield Fault(cause, "objectives")
        if unknown:
            return

        named = self._named(problem)
        fitness = problem.objectives[0]
        if len(set(named)) < len(named):
            yield Fault("names one objective twice", "objectives")
        elif fitness not in named:
            yield Fault(f"must include {fitness.name}, the problem's fitness", "objectives")
        elif self.reference_point is not None:
            yield from self._reference_faults([each.name for each in named if each != AGE])

    def _reference_faults(self, names: list[str]) -> Iterator[Fault]:
        if len(names) < 2:
            yield Fault("needs two or more objectives besides age", "reference_point")
        elif len(self.reference_point or []) != len(names):
            yield Fault(f"expected a number for each of {', '.join(names)}", "reference_point")

    def _named(self, problem: Problem) -> list[Objective]:
        if self.objectives is None:
            return list(problem.objectives)
        known = _known_objectives(problem)
        return [known[name.lower()] for name in self.objectives]


def _known_objectives(problem: Problem) -> dict[str, Objective]:
    known = {_ANY_FITNESS: problem.objectives[0]}
    for objective in [*problem.objectives, SIZE, AGE]:
        known[objective.name.lower()] = objective
    return known


def objective_values(objectives: Sequence[Objective], problem: Problem, cohort: Cohort) -> Array:
    """The standardized values of a cohort, as [individual, objective]."""
    values = np.empty((len(cohort.labels), len(objectives)))
    for column, objective in enumerate(objectives):
        values[:, column] = _values_of(objective, problem, cohort)
    return values


def _values_of(objective: Objective, problem: Problem, cohort: Cohort) -> Array:
    if objective == SIZE:
        return problem.sizes(cohort.population)
    if objective == AGE:
        return -cohort.pedigree["origin"]  # which differs from the age by the same for all
    position = problem.objectives.index(objective)
    if position == 0:
        return cohort.scores.standardized
    return cohort.scores.other_objectives[:, position - 1]
