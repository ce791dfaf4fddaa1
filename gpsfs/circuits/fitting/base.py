"""What fitting means for any circuit.

The unknowns are the constants of a tidied tree. Each is the decimal logarithm of one part's value,
relative to the centre of its range, and has a column of the Jacobian.
"""

import math
from typing import NamedTuple

from gpsfs.circuits.analysis.fraction import ContinuedFraction
from gpsfs.circuits.analysis.sensitivity import Sensitivities
from gpsfs.circuits.analysis.term_values import empty_term_values
from gpsfs.circuits.growth.development import Development
from gpsfs.circuits.growth.tables import GraphBuffers, GrowthTables
from gpsfs.circuits.growth.tree_writing import tidied_trees
from gpsfs.gp.fitting import Fitting, Unknowns
from gpsfs.gp.population import Population
from gpsfs.jit.policy import Array

# A slope by a value's natural logarithm, times this, is the slope by its constant.
LOG_OF_TEN = math.log(10)


class CircuitBuffers(NamedTuple):
    """All that one thread needs to grow a tree's circuit, analyse it and differentiate it."""

    tables: GrowthTables
    graph: GraphBuffers
    fraction: ContinuedFraction
    term_values: Array
    sensitivities: Sensitivities

    @classmethod
    def empty(cls, tables: GrowthTables, tree_size: int) -> "CircuitBuffers":
        """Room for trees of up to so many nodes."""
        graph = GraphBuffers.empty(tables, tree_size)
        fraction = ContinuedFraction.empty(len(graph.network))
        return cls(
            tables=tables,
            graph=graph,
            fraction=fraction,
            term_values=empty_term_values(fraction),
            sensitivities=Sensitivities.empty(fraction),
        )


class CircuitFitting(Fitting):
    """A subclass sets the number of `residuals`, and fills them in `evaluate` using `buffers`."""

    has_jacobian = True
    longest_step = 1.0  # a decade
    keeps_zeros = False  # whether tidying must keep the eigenvalues at 0; see `growth/tidying.py`
    buffers: CircuitBuffers  # for the trees of the last call of `unknowns`

    def __init__(self, development: Development) -> None:
        self._development = development
        if development.tables.series_exponents.size > 0:  # some values come from a series like E12
            self.grids = development.tables.series_exponents

    def unknowns(self, population: Population) -> Unknowns:
        """Each individual as the tree of its tidied circuit, with one constant for each value."""
        unknowns = tidied_trees(self._development, population, self.keeps_zeros)
        self.buffers = CircuitBuffers.empty(
            self._development.tables, unknowns.population.largest_size()
        )
        return unknowns
