"""From a tree's numbers to the values of its parts.

A *number* is a subtree of +, - and constants, so it comes to a signed sum x of its constants. It
stands for

    value = centre * 10^x

where the centre is the geometric one of the part's range. The value is clipped to that range, or
replaced by the nearest of the part's series of preferred values, such as E12.
"""

import math

import numpy as np

from gpsfs.circuits.growth.tables import NONE, GraphBuffers, GrowthTables
from gpsfs.gp.fitting import nearest
from gpsfs.jit.elementary import exponential
from gpsfs.jit.lanes import WIDTH, load, nearest_whole, store, where
from gpsfs.jit.policy import Array, inlined

_MOST_DECADES = 32  # more than any range reaches from its centre
_POWERS_OF_TEN = np.array(
    [float(f"1e{power}") for power in range(-_MOST_DECADES, _MOST_DECADES + 1)]
)


@inlined
def set_values(
    tables: GrowthTables,
    arithmetic: Array,
    constants: Array,
    buffers: GraphBuffers,
    rounds_to_series: bool,
) -> None:
    """Give the network's parts their values, from the opcodes and constants of a tree's numbers."""
    number_count = _add_up_numbers(tables, arithmetic, constants, buffers)
    for start in range(0, number_count, WIDTH):
        _find_mantissas(buffers, start)

    for index in range(buffers.size[0]):
        number = buffers.number_of[index]
        if number == NONE:
            continue
        node = buffers.network[index]
        allowed = tables.ranges[node.kind]
        exponent = buffers.exponents[number]
        if rounds_to_series and allowed.series_length > 0:
            step = nearest(tables.series_exponents[node.kind, : allowed.series_length], exponent)
            node.value = tables.series_values[node.kind, step]
        else:
            whole_power = _POWERS_OF_TEN[round(exponent) + _MOST_DECADES]
            value = allowed.centre * (whole_power * buffers.mantissas[number])
            node.value = min(max(value, allowed.low), allowed.high)


@inlined
def _add_up_numbers(
    tables: GrowthTables, arithmetic: Array, constants: Array, buffers: GraphBuffers
) -> int:
    """Fill `buffers.exponents` with each number's sum, and return how many numbers there are.

    The opcodes are in prefix order. An operator's first operand has the operator's own sign, and
    the sign of its second waits on a stack. A constant that finds the stack empty ends its number.
    """
    signs = buffers.signs
    height = 0
    number_count = 0
    next_constant = 0
    sign = 1.0
    total = 0.0
    for opcode in arithmetic:
        if opcode != tables.constant_opcode:
            signs[height] = -sign if opcode == tables.minus_opcode else sign
            height += 1
            continue

        total += sign * constants[next_constant]
        next_constant += 1
        if height > 0:
            height -= 1
            sign = signs[height]
        else:
            buffers.exponents[number_count] = total
            number_count += 1
            sign = 1.0
            total = 0.0
    return number_count


@inlined
def _find_mantissas(buffers: GraphBuffers, start: int) -> None:
    """Bound the block of exponents at `start`, and fill in their mantissas.

    10^x is a whole power of ten, which a table has exactly, times this mantissa. So a whole
    exponent gives a round value.
    """
    exponent = load(buffers.exponents, start)
    capped = where(exponent < _MOST_DECADES, exponent, _MOST_DECADES)
    bounded = where(exponent > -_MOST_DECADES, capped, -_MOST_DECADES)
    store(buffers.exponents, start, bounded)

    fractional_part = bounded - nearest_whole(bounded)
    store(buffers.mantissas, start, exponential(fractional_part * math.log(10)))
