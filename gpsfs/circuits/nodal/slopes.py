"""Exact derivatives by all values and by the frequency, from one sweep back through a solution.

This is the adjoint method, as reverse differentiation of the steps of `elimination.py`. It
differentiates the logarithm of a signal N / D, or that of N * p. Here p is the circuit's
characteristic polynomial,

    p(s) = product(pivots) * product(impedances of inductors) * product(s * those of capacitors)

So the roots of p are the circuit's poles, and those of N * p are the zeros of N.
"""

from gpsfs.circuits.nodal.elimination import power_of_s, read_sum, real_lanes
from gpsfs.circuits.nodal.parts import NONE
from gpsfs.circuits.nodal.system import (
    DRIVE,
    FIRST_UNKNOWN,
    NodalSystem,
    add_to,
    clear,
    get,
    put,
)
from gpsfs.jit.lanes import ComplexLanes, reciprocal, scaled
from gpsfs.jit.policy import helper, inlined

TIMES_POLYNOMIAL = NONE  # in place of a denominator


@helper
def differentiate(system: NodalSystem, numerator: int, denominator: int) -> ComplexLanes:
    """After `solve`, fill `column_slopes` for log(N / D), and return its slope by log s."""
    equations, solution = system
    counts = equations.counts[0]
    clear(solution.admittance_slopes, counts.branches)
    clear(solution.entry_slopes, counts.entries)
    clear(solution.voltage_slopes, counts.nodes)
    clear(solution.column_slopes, counts.columns)

    has_polynomial = denominator == TIMES_POLYNOMIAL
    by_frequency = _back_through_sum(system, numerator, 1.0)
    if not has_polynomial:
        by_frequency = by_frequency + _back_through_sum(system, denominator, -1.0)
    _back_through_substitution(system)
    _back_through_elimination(system, has_polynomial)
    for stamp in equations.stamps[: counts.stamps]:
        slope = scaled(get(solution.entry_slopes, stamp.entry), stamp.sign)
        add_to(solution.admittance_slopes, stamp.branch, slope)
    return by_frequency + _back_through_branches(system, has_polynomial)


@inlined
def _back_through_sum(system: NodalSystem, number: int, exponent: float) -> ComplexLanes:
    """Start from exponent * log(sum). Returns the slope by log s of the terms' own powers of s."""
    equations, solution = system
    by_sum = scaled(reciprocal(read_sum(system, number)), exponent)
    by_frequency = real_lanes(0.0)
    for reading in equations.readings[: equations.counts[0].readings]:
        if reading.sum != number:
            continue
        by_current = by_sum * scaled(power_of_s(solution, reading.power), reading.coefficient)
        voltage = get(solution.voltages, reading.high) - get(solution.voltages, reading.low)
        by_voltage = by_current * get(solution.admittances, reading.branch)
        add_to(solution.admittance_slopes, reading.branch, by_current * voltage)
        add_to(solution.voltage_slopes, reading.high, by_voltage)
        add_to(solution.voltage_slopes, reading.low, scaled(by_voltage, -1.0))
        by_frequency = by_frequency + scaled(by_voltage * voltage, float(reading.power))
    return by_frequency


@inlined
def _back_through_substitution(system: NodalSystem) -> None:
    """V[k] = sum(w[k, j] * V[j])"""
    equations, solution = system
    for pivot in equations.pivots[: equations.counts[0].nodes - FIRST_UNKNOWN]:
        by_voltage = get(solution.voltage_slopes, pivot.node)
        for neighbour in equations.neighbours[pivot.first : pivot.end]:
            weight = get(solution.entries, neighbour.entry)
            voltage = get(solution.voltages, neighbour.node)
            put(solution.entry_slopes, neighbour.entry, by_voltage * voltage)
            add_to(solution.voltage_slopes, neighbour.node, by_voltage * weight)


@inlined
def _back_through_elimination(system: NodalSystem, has_polynomial: bool) -> None:
    """a[i, j] += a[i, k] * w[k, j], and before that w[k, j] = a[k, j] / pivot."""
    equations, solution = system
    entries = solution.entries
    slopes = solution.entry_slopes
    for step in range(equations.counts[0].nodes - FIRST_UNKNOWN - 1, -1, -1):
        pivot = equations.pivots[step]
        for update in equations.updates[pivot.first_update : pivot.end_update]:
            by_target = get(slopes, update.target)
            add_to(slopes, update.factor, by_target * get(entries, update.weight))
            add_to(slopes, update.weight, by_target * get(entries, update.factor))

        neighbours = equations.neighbours[pivot.first : pivot.end]
        by_log_pivot = real_lanes(1.0 if has_polynomial else 0.0)
        for neighbour in neighbours:
            by_log_weight = get(slopes, neighbour.entry) * get(entries, neighbour.entry)
            by_log_pivot = by_log_pivot - by_log_weight

        inverse = get(solution.inverse_pivots, pivot.node)
        for neighbour in neighbours:
            slope = get(slopes, neighbour.entry)
            if neighbour.node != DRIVE:
                slope = slope + by_log_pivot
            put(slopes, neighbour.entry, slope * inverse)


@inlined
def _back_through_branches(system: NodalSystem, has_polynomial: bool) -> ComplexLanes:
    """admittance = 1 / (loss + coefficient * s^power). Returns the slope by log s."""
    equations, solution = system
    by_frequency = real_lanes(0.0)
    for index, branch in enumerate(equations.branches[: equations.counts[0].branches]):
        if branch.power == 0 and branch.column == NONE:
            continue
        is_in_polynomial = has_polynomial and branch.is_wired and branch.power != 0
        admittance = get(solution.admittances, index)
        by_log_admittance = get(solution.admittance_slopes, index) * admittance
        by_log_impedance = real_lanes(1.0 if is_in_polynomial else 0.0) - by_log_admittance
        by_impedance = by_log_impedance * admittance

        lossless = scaled(power_of_s(solution, branch.power), branch.coefficient)
        by_log_lossless = by_impedance * lossless
        by_frequency = by_frequency + scaled(by_log_lossless, float(branch.power))
        if is_in_polynomial and branch.power < 0:
            by_frequency = by_frequency + real_lanes(1.0)
        if branch.column != NONE:
            by_log_coefficient = by_log_lossless + scaled(by_impedance, branch.following_loss)
            slope = scaled(by_log_coefficient, branch.exponent)
            add_to(solution.column_slopes, branch.column, slope)
    return by_frequency
