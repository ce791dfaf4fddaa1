"""Operations on the bits of the floats in lanes. They are intrinsics; see `codegen.py`.

From its highest bit down, a float has a sign, an exponent of 11 bits, and a fraction of 52:

    value = ± (1 + fraction / 2^52) × 2^(exponent − 1023)

Between 2^52 and 2^53, floats are 1 apart. So the fraction of the float 2^52 + n is the whole number
n itself, and adding or subtracting 2^52 converts between a float and an integer. Most processors
have no instruction that does so for a vector of 64-bit integers.
"""

from typing import Any

from llvmlite import ir

from gpsfs.jit.codegen import intrinsic
from gpsfs.jit.lanes_type import FLOAT_VECTOR, lanes_type

_FRACTION_BITS = 52
_SIGN_BIT = 63
_EXPONENT_BIAS = 1023
_INTEGER_OFFSET = 2.0**_FRACTION_BITS

_INTEGER_VECTOR = ir.VectorType(ir.IntType(64), FLOAT_VECTOR.count)


def _floats(number: float) -> Any:
    """A constant vector of floats."""
    return FLOAT_VECTOR([number] * FLOAT_VECTOR.count)


def _integers(number: int) -> Any:
    """A constant vector of integers."""
    return _INTEGER_VECTOR([number] * FLOAT_VECTOR.count)


@intrinsic
def power_of_two(_: Any, exponent: Any) -> Any:
    """2 to the power of each lane, for whole exponents from -1022 to 1023."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Put the biased exponent into the fraction, and shift it up to where an exponent belongs.
        in_fraction = builder.fadd(values[0], _floats(_INTEGER_OFFSET + _EXPONENT_BIAS))
        bits = builder.bitcast(in_fraction, _INTEGER_VECTOR)
        in_exponent = builder.shl(bits, _integers(_FRACTION_BITS))
        return builder.bitcast(in_exponent, FLOAT_VECTOR)

    return lanes_type(lanes_type), emit


@intrinsic
def exponent_of(_: Any, value: Any) -> Any:
    """The floor of each lane's binary logarithm, for positive numbers that are not subnormal."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Shift the biased exponent down, and make it the fraction of 2^52.
        bits = builder.bitcast(values[0], _INTEGER_VECTOR)
        biased_exponent = builder.lshr(bits, _integers(_FRACTION_BITS))
        offset_bits = builder.bitcast(_floats(_INTEGER_OFFSET), _INTEGER_VECTOR)
        in_fraction = builder.bitcast(builder.or_(biased_exponent, offset_bits), FLOAT_VECTOR)
        return builder.fsub(in_fraction, _floats(_INTEGER_OFFSET + _EXPONENT_BIAS))

    return lanes_type(lanes_type), emit


@intrinsic
def negated_if_odd(_: Any, value: Any, whole: Any) -> Any:
    """`-value` in the lanes in which `whole`, a whole number within ±2^51, is odd; else `value`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        floats, whole_numbers = values

        # With half as much again as the offset, a negative number lands above 2^52 too.
        in_fraction = builder.fadd(whole_numbers, _floats(1.5 * _INTEGER_OFFSET))
        whole_bits = builder.bitcast(in_fraction, _INTEGER_VECTOR)
        last_bit_as_sign = builder.shl(whole_bits, _integers(_SIGN_BIT))

        bits = builder.bitcast(floats, _INTEGER_VECTOR)
        return builder.bitcast(builder.xor(bits, last_bit_as_sign), FLOAT_VECTOR)

    return lanes_type(lanes_type, lanes_type), emit
