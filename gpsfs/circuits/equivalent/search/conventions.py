"""How far a circuit is from the forms that the field writes.

Many circuits have the same impedance: `p(R1,R2-C1)` is `R0-p(R1,C1)` with other values. Others
differ by less than the noise. So each unusual feature counts against a circuit, and of those that
fit about equally well, the search keeps the usual one.

Usual is a chain of single elements and of arcs, with diffusion in one place at most. An arc is one
capacitor or constant phase, beside a resistor that may have diffusion or a further arc in series
with it.

Where no circuit of a size follows the data, some odd one always bends nearer than the usual ones,
and means nothing. So the handicap is far greater while the residuals show a pattern.
"""

import numpy as np

from gpsfs.circuits.equivalent.model.circuit import PARALLEL, SERIES
from gpsfs.circuits.equivalent.model.elements import KIND_FACTS, Role
from gpsfs.jit.policy import Array, helper, inlined

_GROUPS = len(Role)  # the column, after those of the roles, that counts members which are groups
_HANDICAP = 0.02  # the share that an unusual feature adds to the misfit
_LEAST_HANDICAP = 0.015  # of any unusual form, since noise alone often favours one by less
_HANDICAP_WITH_PATTERN = 0.5
_STILL_COMMON = 0.5  # so much unusualness, as of a nested arc, is spared the greater handicap


def log_handicap(unusualness: Array, correlations: Array) -> Array:
    """The logarithm of the factor on each misfit, whose residuals have these correlations."""
    patterns = np.maximum(correlations, 0) ** 2
    oddness = np.maximum(unusualness - _STILL_COMMON, 0)
    least = np.where(unusualness > 0, _LEAST_HANDICAP, 0)
    without_pattern = np.maximum(_HANDICAP * unusualness, least)
    return np.asarray(without_pattern + _HANDICAP_WITH_PATTERN * patterns * oddness)


def new_member_counts(nodes: int) -> Array:
    """Working memory for `unusualness`: by node, how many members of each role its group has."""
    return np.zeros((nodes, _GROUPS + 1), np.int64)


@helper
def unusualness(nodes: Array, counts: Array) -> float:
    """About the number of unusual features, from the nodes of `ResponseBuffers`."""
    total = 0.0
    diffusions = 0
    for index, node in enumerate(nodes):
        for column in range(_GROUPS + 1):
            counts[index, column] = 0
        if node.code not in (SERIES, PARALLEL):
            kind = KIND_FACTS[node.code]
            counts[index, kind.role] = 1
            diffusions += kind.role == Role.DIFFUSIVE
            total += kind.rarity
            continue

        for member in (node.first, node.second):
            code = nodes[member].code
            if code in (SERIES, PARALLEL) and code != node.code:
                counts[index, _GROUPS] += 1
                total += _of_arc(counts[member]) if code == PARALLEL else _of_branch(counts[member])
            else:
                for column in range(_GROUPS + 1):
                    counts[index, column] += counts[member, column]

    total += 0.5 * max(diffusions - 1, 0)
    whole = len(nodes) - 1
    if nodes[whole].code == PARALLEL:
        return total + _of_arc(counts[whole])
    return total + _of_chain(counts[whole])


@inlined
def _of_chain(members: Array) -> float:
    """Of the members of the whole circuit. Leads and diffusion come with a resistance."""
    total = _repeats(members)
    if members[Role.RESISTIVE.value] == 0:
        total += 0.5 * members[Role.INDUCTIVE.value] + 2.0 * members[Role.DIFFUSIVE.value]
    return float(total)


@inlined
def _of_arc(members: Array) -> float:
    """Of members in parallel. An inductor beside a resistor, as leads have, is fairly usual."""
    capacitive = members[Role.CAPACITIVE.value]
    inductive = members[Role.INDUCTIVE.value]
    diffusive = members[Role.DIFFUSIVE.value]
    conducting = members[Role.RESISTIVE.value] + members[_GROUPS]
    total = 0.5 * inductive + 1.0 * diffusive + 0.5 * abs(conducting - 1) + _repeats(members)
    if capacitive + inductive == 0:
        total += 1.0
    return float(total)


@inlined
def _of_branch(members: Array) -> float:
    """Of members in series within an arc."""
    reactive = members[Role.CAPACITIVE.value] + members[Role.INDUCTIVE.value]
    total = 0.25 * members[_GROUPS] + 0.5 * reactive + _repeats(members)
    if members[Role.RESISTIVE.value] == 0:
        total += 1.0
    return float(total)


@inlined
def _repeats(members: Array) -> float:
    """How many single elements of a group have the role of another."""
    total = 0.0
    for role in range(_GROUPS):
        total += max(members[role] - 1, 0)
    return total
