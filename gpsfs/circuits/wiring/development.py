"""From trees to tidied trees, and from those to circuits."""

from typing import Any, NamedTuple

from gpsfs.circuits.netlist.components import Law
from gpsfs.circuits.nodal.parts import NONE, Circuits
from gpsfs.circuits.wiring.checks import is_allowed
from gpsfs.circuits.wiring.part_list import (
    MOST_NODES,
    PartList,
    count_parts,
    read_tree,
    tree_depth,
    write_tree,
)
from gpsfs.circuits.wiring.rules import WiringRules
from gpsfs.circuits.wiring.tidying import structure_hash, tidy
from gpsfs.gp.fitting import CONTINUOUS, Unknowns, nearest
from gpsfs.gp.population import Genes, Population, genes_of
from gpsfs.jit.policy import Array, helper, inlined, kernel


class TidiedTrees(NamedTuple):
    """Tidied individuals, with the bounds of their constants and what is known of each."""

    unknowns: Unknowns
    sizes: Array  # [individual]: its added parts
    hashes: Array  # [individual]: of its structure


@kernel
def tidy_all(
    rules: WiringRules, population: Population, wiring: PartList, tidied: TidiedTrees
) -> None:
    """Fill `tidied`, whose genes have as much room as the population's trees take."""
    unknowns = tidied.unknowns
    genes = unknowns.population.genes
    start = 0
    constant = 0
    for individual in range(len(population.spans)):
        read_tree(rules, genes_of(population.genes, population.spans[individual, 0]), wiring)
        tidy(rules, wiring)
        tidied.sizes[individual] = count_parts(rules, wiring)
        tidied.hashes[individual] = structure_hash(rules, wiring)

        tree = write_tree(rules, wiring, Genes(genes.opcodes[start:], genes.constants[constant:]))
        span = unknowns.population.spans[individual, 0]
        span.start = start
        span.first_constant = constant
        span.size = len(tree.opcodes)
        span.constants = len(tree.constants)
        span.depth = tree_depth(wiring)
        start += span.size

        for choice in range(rules.kinds, len(rules.choices)):
            _set_bounds(rules, choice, unknowns, constant)
            constant += 1
        for part in wiring.parts[: wiring.length[0]]:
            if rules.choices[part.kind].has_value:
                _set_bounds(rules, part.kind, unknowns, constant)
                constant += 1


@inlined
def _set_bounds(rules: WiringRules, choice: int, unknowns: Unknowns, constant: int) -> None:
    unknowns.lower[constant] = rules.choices[choice].least_constant
    unknowns.upper[constant] = rules.choices[choice].most_constant
    unknowns.grids[constant] = choice if rules.choices[choice].preferred > 0 else CONTINUOUS


@kernel
def wire_all(
    rules: WiringRules,
    population: Population,
    which: Array,
    rounds_to_series: bool,
    wiring: PartList,
    circuits: Circuits,
) -> None:
    """Fill in the circuits of the listed tidied individuals. One that breaks a rule gets no parts.

    Each has the given parts, and then the added ones. A value's column is its constant's index.
    """
    start = 0
    for individual in which:
        read_tree(rules, genes_of(population.genes, population.spans[individual, 0]), wiring)
        extent = circuits.extents[individual]
        extent.start = start
        extent.end = start
        if is_allowed(rules, wiring):
            extent.end += len(rules.given) + wiring.length[0]
            parts = circuits.parts[start : extent.end]
            extent.nodes = _wire(rules, wiring, rounds_to_series, parts)
            extent.columns = population.spans[individual, 0].constants
        start = extent.end


@helper
def _wire(rules: WiringRules, wiring: PartList, rounds_to_series: bool, parts: Array) -> int:
    """Fill one circuit's parts, and return how many nodes it has."""
    for index, given in enumerate(rules.given):
        parts[index] = given
    for column, constant in enumerate(wiring.tuned):
        choice = rules.kinds + column
        part = parts[rules.choices[choice].given_part]
        part.column = column
        _set_value(rules, choice, constant, rounds_to_series, part)

    node_of = wiring.by_node
    for node in range(MOST_NODES):
        node_of[node] = rules.terminals[node] if node < len(rules.terminals) else NONE
    node_count = rules.given_nodes
    column = len(wiring.tuned)
    for index, added in enumerate(wiring.parts[: wiring.length[0]]):
        part = parts[len(rules.given) + index]
        for pin in range(len(part.nodes)):
            part.nodes[pin] = 0
        for pin in range(added.pins):
            if node_of[added.nodes[pin]] == NONE:
                node_of[added.nodes[pin]] = node_count
                node_count += 1
            part.nodes[pin] = node_of[added.nodes[pin]]

        part.law = rules.choices[added.kind].law
        part.is_meter = False
        part.is_added_opamp = part.law == Law.OPAMP
        part.bandwidth = rules.opamp_bandwidth
        part.column = NONE
        _set_value(rules, added.kind, added.constant, rounds_to_series, part)
        if part.law == Law.OPAMP:
            part.value = rules.opamp_gain
        elif part.law != Law.WIRE:
            part.column = column
            column += 1
    return node_count


@helper
def _set_value(
    rules: WiringRules, index: int, constant: float, rounds_to_series: bool, part: Any
) -> None:
    """Give a part the value and the loss that a constant stands for, in the choice at an index."""
    choice = rules.choices[index]
    value = min(max(choice.typical * 10.0**constant, choice.low), choice.high)
    if rounds_to_series and choice.preferred > 0:
        step = nearest(rules.preferred_constants[index, : choice.preferred], constant)
        value = rules.preferred_values[index, step]
    part.exponent = choice.exponent
    part.value = value if choice.exponent > 0 else 1 / value

    part.has_fixed_q = choice.loss_rate > 0
    part.loss = choice.loss
    if part.has_fixed_q and part.law == Law.INDUCTOR:
        part.loss = choice.loss_rate * value
    elif part.has_fixed_q:
        part.loss = choice.loss_rate / value
