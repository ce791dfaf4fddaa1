"""Starting values for new elements, and the writing of the subtrees that hold them.

An element starts at a *site*: a frequency, at which it is given a share of the measured modulus.
It then has an effect there that a fit can build on, whatever the data's scale.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gpsfs.circuits.equivalent.measurements.points import Points
from gpsfs.circuits.equivalent.model.circuit import PARALLEL, SERIES, VALUE
from gpsfs.circuits.equivalent.model.elements import KIND_FACTS, Shape
from gpsfs.circuits.equivalent.search.vocabulary import OpcodeTables
from gpsfs.gp.population import Genes, put_genes
from gpsfs.gp.randomness import Stream, integer_below, new_generator, start_generator, uniform
from gpsfs.jit.policy import Array, helper, inlined, kernel, signed

_SITES = 40
_CHANCE_OF_END = 0.15  # for each end of the range, where leads and diffusion show
_LEAST_EXPONENT = 0.6
_ANYWHERE = (-3.0, 0.5)  # the least and the greatest logarithm of a share


class Sites(NamedTuple):
    """Evenly spaced frequencies, and the data there. Each array is by [data set, site]."""

    log_omegas: Array
    log_moduli: Array

    @classmethod
    def of(cls, data_sets: Sequence[Points]) -> "Sites":
        """The sites of each data set, from its lowest frequency to its highest."""
        sites = cls(np.empty((len(data_sets), _SITES)), np.empty((len(data_sets), _SITES)))
        for number, points in enumerate(data_sets):
            measured = np.log(points.omegas)
            log_omegas = np.linspace(measured[0], measured[-1], _SITES)
            sites.log_omegas[number] = log_omegas
            sites.log_moduli[number] = np.interp(log_omegas, measured, np.log(points.moduli))
        return sites


class Start(NamedTuple):
    """Where an element starts."""

    site: int
    log_share: float  # of the measured modulus


class SubtreeWriter(NamedTuple):
    """A subtree that is being written, with all that its new elements' values come from."""

    tables: OpcodeTables
    sites: Sites
    room: Genes
    used: Array  # how many of the room's opcodes, and of its constants


def fresh_starts(tables: OpcodeTables, tree: Genes, points: Points, count: int) -> Array:
    """New constants for a tree of one data set, by [start, constant]. They are always the same."""
    room = Genes.empty(len(tree.opcodes), len(tree.constants))
    writer = SubtreeWriter(tables, Sites.of([points]), room, np.zeros(2, int))
    starts = np.empty((count, len(tree.constants)))
    _fill_starts(writer, tree, new_generator(), Stream(0, 0), starts)
    return starts


@kernel
def _fill_starts(
    writer: SubtreeWriter, tree: Genes, rng: Array, stream: Stream, starts: Array
) -> None:
    for number, start in enumerate(starts):
        start_generator(rng, stream, number)
        start_subtree(writer)
        write_afresh(writer, tree, rng)
        for index in range(len(start)):
            start[index] = writer.room.constants[index]


@helper
def draw_site(rng: Array) -> int:
    """A random site."""
    chance = uniform(rng)
    if chance < _CHANCE_OF_END:
        return 0
    if chance < 2 * _CHANCE_OF_END:
        return _SITES - 1
    return integer_below(rng, _SITES)


@helper
def draw_start(rng: Array, least_log_share: float, greatest_log_share: float) -> Start:
    """A random site, and a share between these two."""
    log_share = least_log_share + uniform(rng) * (greatest_log_share - least_log_share)
    return Start(draw_site(rng), log_share)


@inlined
def start_like(writer: SubtreeWriter, element: Genes, site: int) -> Start:
    """About the share that an element has at a site, in the first data set."""
    kind = KIND_FACTS[writer.tables.codes[element.opcodes[0]]]
    slope = kind.slope
    if kind.shape == Shape.EXPONENT:
        slope -= element.constants[len(writer.sites.log_omegas)]
    log_modulus = kind.power * element.constants[0] + slope * writer.sites.log_omegas[0, site]
    return Start(site, log_modulus - writer.sites.log_moduli[0, site])


@inlined
def start_subtree(writer: SubtreeWriter) -> None:
    """Drop all that has been written."""
    writer.used[0] = 0
    writer.used[1] = 0


@inlined
def write_opcode(writer: SubtreeWriter, opcode: int) -> None:
    """Add a node that holds no constant."""
    writer.room.opcodes[writer.used[0]] = opcode
    writer.used[0] += 1


@helper
def write_genes(writer: SubtreeWriter, genes: Genes) -> None:
    """Add a copy of some nodes."""
    opcodes, constants = put_genes(writer.room, writer.used[0], writer.used[1], genes)
    writer.used[0] = opcodes
    writer.used[1] = constants


@helper
def write_element(writer: SubtreeWriter, opcode: int, start: Start, rng: Array) -> None:
    """Add an element with its values for each data set."""
    kind = KIND_FACTS[writer.tables.codes[opcode]]
    exponent = 0.0
    if kind.shape == Shape.EXPONENT:
        exponent = _LEAST_EXPONENT + (1 - _LEAST_EXPONENT) * uniform(rng)
    log_omegas = writer.sites.log_omegas[:, start.site]
    log_moduli = writer.sites.log_moduli[:, start.site]

    write_opcode(writer, opcode)
    for data_set, log_omega in enumerate(log_omegas):
        log_law = (kind.slope - exponent) * log_omega
        log_size = kind.power * (log_moduli[data_set] + start.log_share - log_law)
        _write_constant(writer, opcode + 1, log_size)
    if kind.shape != Shape.NONE:
        for log_omega in log_omegas:
            shape = exponent if kind.shape == Shape.EXPONENT else math.log(2) - log_omega
            _write_constant(writer, opcode + 2, shape)


@helper
def write_afresh(writer: SubtreeWriter, part: Genes, rng: Array) -> None:
    """Add a part with new values. The two elements after a parallel join start as an arc."""
    least, greatest = _ANYWHERE
    start = draw_start(rng, least, greatest)
    sharing = 0  # how many of the next elements take that start
    for opcode in part.opcodes:
        code = writer.tables.codes[opcode]
        if code == VALUE:
            continue
        if code == PARALLEL or sharing <= 0:
            start = draw_start(rng, least, greatest)
        if code in (SERIES, PARALLEL):
            write_opcode(writer, opcode)
            sharing = 2 if code == PARALLEL else sharing
        else:
            write_element(writer, signed(opcode), start, rng)
            sharing -= 1


@inlined
def _write_constant(writer: SubtreeWriter, opcode: int, value: float) -> None:
    """Add a constant, brought within its bounds."""
    write_opcode(writer, opcode)
    bounded = min(max(value, writer.tables.lower[opcode]), writer.tables.upper[opcode])
    writer.room.constants[writer.used[1]] = bounded
    writer.used[1] += 1
