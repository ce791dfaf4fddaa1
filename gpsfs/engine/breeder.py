"""One generation's children: parents are chosen first, then threads apply the operators."""

from functools import partial
from typing import NamedTuple

import numpy as np

from gpsfs.engine.settings import SearchSettings
from gpsfs.engine.team import Share, Team
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import Breed, Jobs
from gpsfs.gp.operators.nursery import Bench, Lineage, Nursery
from gpsfs.gp.operators.reproduction import Reproduction
from gpsfs.gp.phases import Scheme
from gpsfs.gp.population import SPAN, Genes, Population
from gpsfs.gp.randomness import Purpose, Stream
from gpsfs.gp.selection.base import Pool
from gpsfs.gp.selection.ranking import Best
from gpsfs.jit.policy import Array

_ELITISM = Reproduction(select=Best())
_HEADROOM = 1.3


class _Group(NamedTuple):
    """Subpopulations that breed alike."""

    scheme: Scheme
    subpops: Array
    breeds: list[Breed]


class Breeder:
    """Children are written over the generation before their parents, so two arrays serve a run."""

    def __init__(self, settings: SearchSettings, language: Language, team: Team) -> None:
        self._settings, self._language, self._team = settings, language, team
        self._limits = settings.limits(language)
        self._benches = [
            Bench.empty(language.grammar, self._limits, settings.individuals)
            for _ in range(team.size)
        ]
        self._spare = self._in_use = Genes.empty(0, 0)
        members: dict[Scheme, list[int]] = {}
        common = settings.scheme(0) if len(settings.subpop) < settings.multiple.subpops else None
        for subpop in range(settings.multiple.subpops):
            scheme = (
                common
                if common and subpop + 1 not in settings.subpop
                else settings.scheme(subpop + 1)
            )
            members.setdefault(scheme, []).append(subpop)
        self._groups = [
            _Group(scheme, np.array(subpops), [each.prepare(language) for each in scheme.operators])
            for scheme, subpops in members.items()
        ]

    def breed(
        self, parents: Population, pool: Pool, unshared: Array, focus: Array, stream: Stream
    ) -> tuple[Population, Lineage]:
        work = self._choose_parents(pool, stream) + self._choose_elites(unshared, stream)
        work = [(breed, _by_first_parent(jobs)) for breed, jobs in work]
        lineage = Lineage(np.empty(len(focus), np.int64), np.empty(len(focus), np.uint8))
        while True:
            children = Population(self._spare, np.empty(parents.spans.shape, SPAN))
            nursery = Nursery(
                *(self._language.grammar, self._limits, parents, children, lineage, focus),
                *(self._settings.pop_size, stream.for_(Purpose.BREED)),
            )
            shares = self._team.run("breed", partial(self._breed_share, nursery, work))
            cursors = [self._benches[share.number].cursors.tolist() for share in shares]
            if all(each[0] <= each[2] and each[1] <= each[3] for each in cursors):
                self._spare, self._in_use = self._in_use, self._spare
                return children, lineage
            # The same streams give the same children again, this time with room for them.
            self._settings.require_memory(children.gene_bytes())
            self._spare = self._enlarged(shares, cursors)

    def _enlarged(self, shares: list[Share], cursors: list[list[int]]) -> Genes:
        lengths = [
            max(
                (used[which] - share.bounds(len(array))[0] + 1) / (share.end - share.start)
                for share, used in zip(shares, cursors, strict=True)
            )
            for which, array in enumerate(self._spare)
        ]
        return Genes.empty(*(int(_HEADROOM * length) for length in lengths))

    def _breed_share(self, nursery: Nursery, work: list[tuple[Breed, Jobs]], share: Share) -> None:
        bench = self._benches[share.number]
        nodes, constants = (share.bounds(len(array)) for array in nursery.children.genes)
        bench.cursors[:] = nodes[0], constants[0], nodes[1], constants[1]
        bench.atlas.forget()
        for breed, jobs in work:
            breed(nursery, bench, Jobs(share.block(jobs.slots), share.block(jobs.parents)))

    def _choose_parents(self, pool: Pool, stream: Stream) -> list[tuple[Breed, Jobs]]:
        size = self._settings.pop_size
        work: list[tuple[Breed, Jobs]] = []
        for scheme, subpops, breeds in self._groups:
            schedule = scheme.schedule(subpops, size, stream.for_(Purpose.SCHEDULE))
            for operator, breed, slots in zip(scheme.operators, breeds, schedule, strict=True):
                own_stream = stream.for_(Purpose.SELECT).fork(len(work))
                parents = operator.choose_parents(pool, slots // size, own_stream)
                work.append((breed, Jobs(slots, parents)))
        return work

    def _choose_elites(self, unshared: Array, stream: Stream) -> list[tuple[Breed, Jobs]]:
        size, work = self._settings.pop_size, []
        for scheme, subpops, _ in self._groups:
            if scheme.elitism:
                slots = (subpops[:, None] * size + np.arange(scheme.elitism)).ravel()
                pool = Pool.of(unshared, self._settings.multiple.subpops)
                elites = _ELITISM.choose_parents(pool, slots // size, stream)
                work.append((_ELITISM.prepare(self._language), Jobs(slots, elites)))
        return work


def _by_first_parent(jobs: Jobs) -> Jobs:
    """Jobs with one first parent go together, so that fewer threads have to dissect it."""
    order = jobs.parents[:, 0].argsort()
    return Jobs(jobs.slots.take(order), jobs.parents.take(order, axis=0))
