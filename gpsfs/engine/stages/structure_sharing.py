"""SFS's sharing and its purge of the table, in the forms that the stages take."""

import numpy as np

from gpsfs.engine.generation import Generation
from gpsfs.gp.randomness import Stream
from gpsfs.gp.views.group import Group
from gpsfs.jit.policy import Array
from gpsfs.sfs.sharing import share, share_in_turn
from gpsfs.sfs.table import purge


class StructureSharing:
    """SFS with its N_sp, its alpha and the size of its table, for so many subpopulations."""

    def __init__(self, n_sp: float, alpha: float, table_size: int, subpops: int) -> None:
        self._n_sp = n_sp
        self._alpha = alpha
        self._table_size = table_size
        self._subpops = subpops

    def share_among_parents(self, generation: Generation, fitness: Array) -> Array:
        """A `SharingRule`."""
        return share(fitness, generation.census, self._n_sp, self._alpha)

    def share_among_candidates(self, candidates: Group, stream: Stream) -> Array:
        """A `CandidateSharing`."""
        return share_in_turn(candidates.cost, candidates.label, self._n_sp, self._alpha)

    def purge_by_error(self, generation: Generation, fitness: Array) -> tuple[Array, Array | None]:
        """The paper's `PurgeRule`, which goes by the least error that a structure has ever had."""
        census = generation.census
        return purge(census, census.table["best"], self._table_size, self._subpops)

    def purge_by_rank(self, generation: Generation, fitness: Array) -> tuple[Array, Array | None]:
        """The `PurgeRule` for several objectives, where a structure with a large error may lead."""
        census = generation.census
        bests = np.full(len(census.table), np.inf)
        np.minimum.at(bests, census.rows, fitness)
        return purge(census, bests, self._table_size, self._subpops)
