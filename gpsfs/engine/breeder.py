"""Breeding one generation: the parents are chosen first, and then threads apply the operators.

Each thread writes its children into its own part of one pair of arrays. How much room they need is
known only afterwards. If a thread runs out, the arrays are enlarged and the generation is bred
again, which gives the same children, since each slot has its own random numbers.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.stages.scoring import Offspring
from gpsfs.engine.threads import Portion, ThreadTeam
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import OperatorKernel, PlanningKernel
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.lineage import Lineage
from gpsfs.gp.operators.reproduction import Reproduction
from gpsfs.gp.pedigree import NOBODY, Source, of_children
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.schedule import BreedingScheme
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.selection.ranking import Best
from gpsfs.jit.policy import Array

_ELITISM = Reproduction(select=Best())
_HEADROOM = 1.3  # enlarged arrays are this much longer than needed, since trees tend to grow


class _SubpopGroup(NamedTuple):
    """Subpopulations that breed alike, and so are bred together."""

    scheme: BreedingScheme
    subpops: Array  # their numbers, counted from 0
    kernels: list[OperatorKernel]  # [phase]


class _OperatorWork(NamedTuple):
    """An operator's kernel, and the jobs that it has in this generation."""

    kernel: OperatorKernel
    jobs: BreedingJobs
    operator: int  # its number in pedigrees
    children: int = 1  # how many slots a job fills


class _Room(NamedTuple):
    """The lengths of the arrays that children are written into."""

    opcodes: int
    constants: int


class Breeder:
    """Makes each generation's children from their parents, in arrays of their own."""

    def __init__(self, settings: SearchSettings, language: Language, team: ThreadTeam) -> None:
        self._settings = settings
        self._language = language
        self._team = team
        self._limits = settings.limits(language)
        self._thread_buffers = [
            BreedingBuffers.empty(language.grammar, self._limits, settings.individuals)
            for _ in range(team.size)
        ]
        self._room = _Room(opcodes=0, constants=0)  # so the first try only measures what is needed

        self._operator_names = settings.operator_names(settings.multiple.subpops)
        self._groups = []
        for scheme, subpops in settings.subpops_by_scheme(settings.multiple.subpops).items():
            kernels = [operator.prepare(language) for operator in scheme.operators]
            self._groups.append(_SubpopGroup(scheme, np.array(subpops), kernels))

    def breed(
        self,
        parents: Cohort,
        pool: SelectionPool,
        unshared: Array,
        focus: Array,
        stream: Stream,
    ) -> Offspring:
        """The children of a cohort, and where each of them came from.

        The operators choose their parents from `pool`. Elites are chosen from all individuals by
        `unshared`, their fitness before sharing. `focus` has a `Focus` for each slot.
        """
        work = self._choose_parents(pool, stream) + self._choose_elites(unshared, stream)
        slots = len(parents.labels)
        lineage = Lineage(parents=np.empty(slots, np.int64), changes=np.empty(slots, np.uint8))
        context = BreedingContext(
            grammar=self._language.grammar,
            limits=self._limits,
            parents=parents.population,
            children=Population(Genes.empty(0, 0), np.empty(parents.population.spans.shape, SPAN)),
            lineage=lineage,
            focus=focus,
            subpop_size=self._settings.pop_size,
            stream=stream.for_purpose(Purpose.BREED),
        )
        for kernel, jobs, *_ in work:
            if isinstance(kernel, PlanningKernel) and len(jobs.slots) > 0:
                kernel.plan(context, self._thread_buffers[0], jobs)
        children = self._write_children(context, work)

        mates, operators = _mates_and_operators(work, lineage, self._settings.pop_size)
        pedigree = of_children(parents.pedigree, lineage, mates, operators, stream.generation)
        return Offspring(children, lineage, pedigree, parents, stream.generation)

    def _write_children(self, context: BreedingContext, work: list[_OperatorWork]) -> Population:
        """Do all the work on all threads, and again with more room for as long as that ran out."""
        while True:
            genes = Genes.empty(self._room.opcodes, self._room.constants)
            children = Population(genes, context.children.spans)
            task = partial(self._breed_portion, context._replace(children=children), work)
            portions = self._team.run("breed", task)
            used_buffers = [self._thread_buffers[portion.number] for portion in portions]
            if not any(buffers.ran_out_of_room() for buffers in used_buffers):
                return children
            self._settings.require_memory(children.gene_bytes())
            self._room = self._room_needed(genes, portions)

    def _choose_parents(self, pool: SelectionPool, stream: Stream) -> list[_OperatorWork]:
        """Give each phase its slots, and let its operator choose the parents for them."""
        subpop_size = self._settings.pop_size
        work: list[_OperatorWork] = []
        for scheme, subpops, kernels in self._groups:
            schedule = scheme.schedule(subpops, subpop_size, stream.for_purpose(Purpose.SCHEDULE))
            for operator, kernel, slots in zip(scheme.operators, kernels, schedule, strict=True):
                phase_number = len(work)  # counted over all groups, so that no two share a stream
                phase_stream = stream.for_purpose(Purpose.SELECT).fork(phase_number)
                draws = slots // subpop_size
                parents = operator.choose_parents(pool, draws, phase_stream)
                # Kernels check no index, so a mistake in a new method would corrupt memory.
                if (parents // subpop_size != draws[:, np.newaxis]).any():
                    raise ValueError(f"{operator} chose a slot outside the subpopulation drawn")
                jobs = _jobs_by_first_parent(slots, parents)
                number = self._operator_names.index(operator.name)
                work.append(_OperatorWork(kernel, jobs, number, operator.children))
        return work

    def _choose_elites(self, unshared: Array, stream: Stream) -> list[_OperatorWork]:
        """The jobs that copy each subpopulation's best into its first slots."""
        subpop_size = self._settings.pop_size
        work = []
        for scheme, subpops, _ in self._groups:
            if scheme.elitism == 0:
                continue
            slots = np.add.outer(subpops * subpop_size, np.arange(scheme.elitism)).ravel()
            everyone = SelectionPool.of(unshared, self._settings.multiple.subpops)
            elites = _ELITISM.choose_parents(everyone, slots // subpop_size, stream)
            kernel = _ELITISM.prepare(self._language)
            work.append(_OperatorWork(kernel, _jobs_by_first_parent(slots, elites), Source.ELITISM))
        return work

    def _breed_portion(
        self, context: BreedingContext, work: list[_OperatorWork], portion: Portion
    ) -> None:
        """Do one thread's portion of each operator's jobs, writing to its portion of the genes."""
        genes = context.children.genes
        buffers = self._thread_buffers[portion.number]
        buffers.reset(portion.bounds(len(genes.opcodes)), portion.bounds(len(genes.constants)))
        for kernel, jobs, *_ in work:
            own_jobs = BreedingJobs(portion.block(jobs.slots), portion.block(jobs.parents))
            kernel(context, buffers, own_jobs)

    def _room_needed(self, old: Genes, portions: list[Portion]) -> _Room:
        """Enough for each thread's portion to hold what it has just tried to write into `old`."""
        opcodes = 0.0
        constants = 0.0
        for portion in portions:
            cursor = self._thread_buffers[portion.number].cursor[0]
            opcodes = max(opcodes, _length_needed(portion, old.opcodes, cursor["next_opcode"]))
            constants = max(
                constants, _length_needed(portion, old.constants, cursor["next_constant"])
            )
        return _Room(int(_HEADROOM * opcodes), int(_HEADROOM * constants))


def _length_needed(portion: Portion, array: Array, reached: int) -> float:
    """How long `array` must be for a thread's portion to hold what it wrote up to `reached`."""
    first, _ = portion.bounds(len(array))
    entries = reached - first + 1  # one more, since a portion's bounds are rounded
    return entries / (portion.end - portion.start)


def _jobs_by_first_parent(slots: Array, parents: Array) -> BreedingJobs:
    """Jobs with the same first parent go together, so that fewer threads have to analyse it."""
    order = parents[:, 0].argsort()
    return BreedingJobs(slots.take(order), parents.take(order, axis=0))


def _mates_and_operators(
    work: list[_OperatorWork], lineage: Lineage, subpop_size: int
) -> tuple[Array, Array]:
    """For each child, the slot of its job's other parent or NOBODY, and its operator's number."""
    mates = np.full(len(lineage.parents), NOBODY)
    operators = np.empty(len(lineage.parents), np.int64)
    for _, jobs, operator, children in work:
        last_slots = jobs.slots // subpop_size * subpop_size + (subpop_size - 1)
        for child in range(children):
            slots = np.minimum(jobs.slots + child, last_slots)  # no job leaves its subpopulation
            operators[slots] = operator
            if jobs.parents.shape[1] > 1:
                mothers = jobs.parents[:, 0]
                fathers = jobs.parents[:, 1]
                mates[slots] = np.where(lineage.parents[slots] == mothers, fathers, mothers)
    return mates, operators
