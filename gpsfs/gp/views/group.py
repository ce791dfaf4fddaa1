"""Individuals as users' own methods see them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gpsfs.gp.cohort import Cohort
from gpsfs.gp.language import Language
from gpsfs.gp.objectives import Objective
from gpsfs.gp.sexpr import show_individual
from gpsfs.gp.views.nodes import EncodedTrees, encode_trees
from gpsfs.gp.views.tree import TreeView
from gpsfs.gp.views.vocabulary import TreeVocabulary
from gpsfs.jit.policy import Array

_LAST_COLUMNS = ["hits", "nodes", "depth", "label", "age", "born", "operator", "parent", "mate"]


class RunTerms(NamedTuple):
    """What the numbers in a run's cohorts stand for."""

    language: Language
    objectives: Sequence[Objective]  # the problem's
    operator_names: Sequence[str]  # by the `operator` of a pedigree
    subpops: int


class Group:
    """Some individuals, numbered from 0. Each column is an array with a value for each of them.

    `cost` is what selection goes by, and is always better when it is lower. `generation` is the
    number of the generation that they belong to. The arrays are copies, which are made when they
    are first asked for, so to change one has no effect on the run.
    """

    def __init__(
        self,
        terms: RunTerms,
        cohort: Cohort,
        generation: int,
        cost: Array,
        slots: Array | None = None,
    ) -> None:
        """The individuals in some `slots` of a cohort, or all of them, each with its cost."""
        self.generation = generation
        self.subpops = terms.subpops
        self._terms = terms
        self._cohort = cohort
        self._costs = cost
        self._slots = np.arange(len(cost)) if slots is None else slots

    def __len__(self) -> int:
        return len(self._slots)

    def __repr__(self) -> str:
        return f"<{len(self)} individuals of generation {self.generation}>"

    def take(self, members: Any) -> "Group":
        """The group of some of these, given their numbers or a boolean for each."""
        costs = self._costs[members]
        return Group(self._terms, self._cohort, self.generation, costs, self._slots[members])

    # Scores

    @cached_property
    def cost(self) -> Array:
        """The standardized fitness, after any parsimony, Pareto ranking and sharing."""
        return self._costs.copy()

    @cached_property
    def standardized(self) -> Array:
        """The fitness as it was evaluated, with lower as better. It is infinite if invalid."""
        return self._column(self._cohort.scores.standardized)

    @cached_property
    def fitness(self) -> Array:
        """The same in the problem's own terms: with `maximize`, higher is better."""
        standardized = self._column(self._cohort.scores.standardized)
        return self._terms.objectives[0].in_own_terms(standardized)

    @cached_property
    def objectives(self) -> dict[str, Array]:
        """Each of the problem's objectives by name, in its own terms."""
        first, *others = self._terms.objectives
        values = self._column(self._cohort.scores.other_objectives)
        by_name = {first.name: self.fitness}
        for column, objective in enumerate(others):
            by_name[objective.name] = objective.in_own_terms(values[:, column])
        return by_name

    @cached_property
    def hits(self) -> Array:
        """How many fitness cases each one meets."""
        return self._column(self._cohort.scores.hits)

    @cached_property
    def errors(self) -> Array:
        """The error on each fitness case, as [individual, case]."""
        if self._cohort.scores.errors.shape[1] == 0:
            raise ValueError("for the errors by case, give the plug-in's decorator `cases=True`")
        return self._column(self._cohort.scores.errors)

    # Trees

    @cached_property
    def nodes(self) -> Array:
        """The number of nodes, in all of an individual's trees."""
        return self._column(self._cohort.population.sizes())

    @cached_property
    def depth(self) -> Array:
        """The depth of an individual's deepest tree."""
        return self._column(self._cohort.population.depths())

    @cached_property
    def label(self) -> Array:
        """A number that is the same for those of one structure."""
        return self._column(self._cohort.labels)

    def tree(self, member: int, number: int = 0) -> TreeView:
        """An individual's main tree or, with a `number`, one of its ADFs."""
        vocabulary = self._vocabularies[number]
        position = range(len(self))[member] * len(self._vocabularies)
        return TreeView.of(vocabulary, self._encoded.nodes_of(position + number))

    # Where they are, and where they came from

    @cached_property
    def subpop(self) -> Array:
        """The subpopulation, counted from 1."""
        subpop_size = len(self._cohort.labels) // self.subpops
        return np.asarray(self._slots // subpop_size + 1)

    @cached_property
    def id(self) -> Array:
        """A number that no other individual of the run has."""
        return self._column(self._cohort.pedigree["id"])

    @cached_property
    def parent(self) -> Array:
        """The `id` of the individual that it was made from, or -1."""
        return self._column(self._cohort.pedigree["parent"])

    @cached_property
    def mate(self) -> Array:
        """The `id` of its other parent, or -1."""
        return self._column(self._cohort.pedigree["mate"])

    @cached_property
    def operator(self) -> Array:
        """The name of what made it."""
        numbers = self._column(self._cohort.pedigree["operator"])
        return np.asarray(np.array(self._terms.operator_names)[numbers])

    @cached_property
    def born(self) -> Array:
        """The generation in which it was made."""
        return self._column(self._cohort.pedigree["born"]).astype(np.int64)

    @cached_property
    def age(self) -> Array:
        """The generations since its oldest ancestor was made at random."""
        origins = self._column(self._cohort.pedigree["origin"]).astype(np.int64)
        return np.maximum(self.generation - origins, 0)

    def columns(self) -> dict[str, Any]:
        """A table for `pandas.DataFrame`. Its last column, `tree`, has each one's trees as text."""
        columns: dict[str, Any] = {"id": self.id, "subpop": self.subpop, "fitness": self.fitness}
        if len(self.objectives) > 1:
            columns |= self.objectives
        columns["standardized"] = self.standardized
        for name in _LAST_COLUMNS:
            columns[name] = getattr(self, name)

        language = self._terms.language
        population = self._cohort.population
        slots = self._slots.tolist()
        columns["tree"] = [" ".join(show_individual(language, population, slot)) for slot in slots]
        return columns

    def _column(self, of_cohort: Array) -> Array:
        return np.asarray(of_cohort[self._slots])

    @cached_property
    def _vocabularies(self) -> list[TreeVocabulary]:
        language = self._terms.language
        return [TreeVocabulary(language, number) for number in range(len(language.trees))]

    @cached_property
    def _encoded(self) -> EncodedTrees:
        population = self._cohort.population
        spans = population.spans.take(self._slots, axis=0).ravel()
        return encode_trees(population.genes, spans, self._terms.language.grammar.opcodes)
