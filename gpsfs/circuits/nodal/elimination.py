"""Solving the equations of `equations.py` by the star-mesh transformation.

A node's voltage is a weighted mean of its neighbours', with the drive counted as one of them:

    V[k] = sum(w[k, j] * V[j]),    w[k, j] = a[k, j] / pivot,    pivot = sum(a[k, j] but the drive)

To eliminate k, each row i that has it gets  a[i, j] += a[i, k] * w[k, j].  This is Gauss's method,
except that a pivot is summed from its row, and never found by subtraction. So a tiny admittance is
not lost beside a huge one, and no exchange of rows is needed: all lanes take the same steps.
"""

from gpsfs.circuits.nodal.system import (
    DRIVE,
    FIRST_UNKNOWN,
    GROUND,
    NodalSystem,
    Solution,
    add_to,
    clear,
    get,
    put,
)
from gpsfs.jit.lanes import (
    ComplexLanes,
    Lanes,
    broadcast,
    magnitude,
    reciprocal,
    scaled,
    where,
)
from gpsfs.jit.policy import helper, inlined

# A row's sum cancels where its node resonates by itself. Its pivot is then held at this share of
# the terms, as if the parts had a little loss.
_LEAST_PIVOT_SHARE = 1e-10
_LEAST_PIVOT = 1e-140  # that of a node with no parts


@helper
def solve(system: NodalSystem, s: ComplexLanes) -> None:
    """Find all voltages at a block of complex frequencies, none of which is 0."""
    equations, solution = system
    counts = equations.counts[0]
    put(solution.frequency, 0, reciprocal(s))
    put(solution.frequency, 1, real_lanes(1.0))
    put(solution.frequency, 2, s)

    for index, branch in enumerate(equations.branches[: counts.branches]):
        if branch.power == 0:  # which spares a division in each lane
            put(solution.admittances, index, real_lanes(1 / (branch.loss + branch.coefficient)))
            continue
        lossless = scaled(power_of_s(solution, branch.power), branch.coefficient)
        impedance = ComplexLanes(lossless.re + branch.loss, lossless.im)
        put(solution.admittances, index, reciprocal(impedance))

    clear(solution.entries, counts.entries)
    for stamp in equations.stamps[: counts.stamps]:
        admittance = get(solution.admittances, stamp.branch)
        add_to(solution.entries, stamp.entry, scaled(admittance, stamp.sign))

    _eliminate(system)
    _substitute_back(system)


@inlined
def _eliminate(system: NodalSystem) -> None:
    """Turn each row's entries into its weights w, and pass them on to the rows that remain."""
    equations, solution = system
    entries = solution.entries
    for pivot in equations.pivots[: equations.counts[0].nodes - FIRST_UNKNOWN]:
        neighbours = equations.neighbours[pivot.first : pivot.end]
        total = real_lanes(0.0)
        size = broadcast(0.0)
        for neighbour in neighbours:
            if neighbour.node != DRIVE:
                entry = get(entries, neighbour.entry)
                total = total + entry
                size = size + _size_of(entry)

        least = size * _LEAST_PIVOT_SHARE + _LEAST_PIVOT
        held = ComplexLanes(where(_size_of(total) < least, least, total.re), total.im)
        inverse = reciprocal(held)
        put(solution.inverse_pivots, pivot.node, inverse)
        for neighbour in neighbours:
            put(entries, neighbour.entry, get(entries, neighbour.entry) * inverse)
        for update in equations.updates[pivot.first_update : pivot.end_update]:
            passed_on = get(entries, update.factor) * get(entries, update.weight)
            add_to(entries, update.target, passed_on)


@inlined
def _substitute_back(system: NodalSystem) -> None:
    equations, solution = system
    put(solution.voltages, GROUND, real_lanes(0.0))
    put(solution.voltages, DRIVE, real_lanes(1.0))
    for step in range(equations.counts[0].nodes - FIRST_UNKNOWN - 1, -1, -1):
        pivot = equations.pivots[step]
        voltage = real_lanes(0.0)
        for neighbour in equations.neighbours[pivot.first : pivot.end]:
            weight = get(solution.entries, neighbour.entry)
            voltage = voltage + weight * get(solution.voltages, neighbour.node)
        put(solution.voltages, pivot.node, voltage)


@inlined
def read_sum(system: NodalSystem, number: int) -> ComplexLanes:
    """The value of one of the sums that the terms make up, after `solve`."""
    equations, solution = system
    total = real_lanes(0.0)
    for reading in equations.readings[: equations.counts[0].readings]:
        if reading.sum == number:
            factor = scaled(power_of_s(solution, reading.power), reading.coefficient)
            voltage = get(solution.voltages, reading.high) - get(solution.voltages, reading.low)
            total = total + factor * get(solution.admittances, reading.branch) * voltage
    return total


@inlined
def read_signal(system: NodalSystem, numerator: int, denominator: int) -> ComplexLanes:
    """The ratio of two sums, after `solve`."""
    return read_sum(system, numerator) * reciprocal(read_sum(system, denominator))


@inlined
def power_of_s(solution: Solution, power: int) -> ComplexLanes:
    """The frequencies of the last `solve` to a whole power."""
    base = get(solution.frequency, 1 + max(min(power, 1), -1))
    product = base
    for _ in range(abs(power) - 1):
        product = product * base
    return product


@inlined
def real_lanes(number: float) -> ComplexLanes:
    """A real number in every lane."""
    return ComplexLanes(broadcast(number), broadcast(0.0))


@inlined
def _size_of(z: ComplexLanes) -> Lanes:
    """About the magnitude, without a square root."""
    return magnitude(z.re) + magnitude(z.im)
