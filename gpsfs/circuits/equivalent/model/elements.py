"""The table of elements, with the names and definitions that impedance.py gives them.

An element's impedance is `size ** power * law(ω, shape)`. The size is its first parameter, such as
a resistance. The shape is its second, if it has one: an exponent or a time constant.

A fit moves *constants*: an exponent itself, and the natural logarithm of any other parameter. A law
returns its value and the derivative of that by the shape's constant.
"""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple, TypeAlias

import numpy as np

from gpsfs.jit.elementary import cosine, exponential, sine
from gpsfs.jit.lanes import (
    ComplexLanes,
    Lanes,
    broadcast,
    reciprocal,
    scaled,
    square_root,
    where,
)
from gpsfs.jit.policy import inlined

_THICKEST_LAYER = 40.0  # exp(−40) is lost in rounding, so a layer of diffusion is then infinite


class Frequencies(NamedTuple):
    """The lanes at which a law is computed."""

    omega: Lanes
    log_omega: Lanes


LawValues: TypeAlias = tuple[ComplexLanes, ComplexLanes]
Law: TypeAlias = Callable[[Frequencies, float], LawValues]


@inlined
def _real(value: float) -> ComplexLanes:
    return ComplexLanes(broadcast(value), broadcast(0.0))


@inlined
def _resistor(at: Frequencies, _: float) -> LawValues:
    """1"""
    return _real(1.0), _real(0.0)


@inlined
def _capacitor(at: Frequencies, _: float) -> LawValues:
    """1 / (jω)"""
    return ComplexLanes(broadcast(0.0), -1.0 / at.omega), _real(0.0)


@inlined
def _inductor(at: Frequencies, _: float) -> LawValues:
    """jω"""
    return ComplexLanes(broadcast(0.0), at.omega), _real(0.0)


@inlined
def _constant_phase(at: Frequencies, alpha: float) -> LawValues:
    """(jω)^−α"""
    modulus = exponential(-alpha * at.log_omega)
    phase = -alpha * math.pi / 2
    value = ComplexLanes(modulus * math.cos(phase), modulus * math.sin(phase))
    minus_log_of_j_omega = ComplexLanes(0.0 - at.log_omega, broadcast(-math.pi / 2))
    return value, value * minus_log_of_j_omega


@inlined
def _warburg(at: Frequencies, _: float) -> LawValues:
    """(1 − j) / √ω"""
    part = 1.0 / square_root(at.omega)
    return ComplexLanes(part, 0.0 - part), _real(0.0)


@inlined
def _open_warburg(at: Frequencies, tau: float) -> LawValues:
    """coth(x) / x, for x = √(jωτ)"""
    return _finite_diffusion(at, tau, 1.0)


@inlined
def _short_warburg(at: Frequencies, tau: float) -> LawValues:
    """tanh(x) / x, for x = √(jωτ)"""
    return _finite_diffusion(at, tau, -1.0)


@inlined
def _finite_diffusion(at: Frequencies, tau: float, reflection: float) -> LawValues:
    """h / x for h = (1 + r exp(−2x)) / (1 − r exp(−2x)): coth x if r is 1, and tanh x if −1."""
    part = square_root(at.omega * (tau / 2))  # x = part (1 + j)
    doubled = where(2.0 * part > _THICKEST_LAYER, _THICKEST_LAYER, 2.0 * part)
    decay = reflection * exponential(0.0 - doubled)
    reflected = ComplexLanes(decay * cosine(doubled), 0.0 - decay * sine(doubled))
    hyperbolic = (_real(1.0) + reflected) * reciprocal(_real(1.0) - reflected)

    value = hyperbolic * reciprocal(ComplexLanes(part, part))
    slope = scaled(_real(1.0) - hyperbolic * hyperbolic - value, broadcast(0.5))
    return value, slope


@inlined
def _gerischer(at: Frequencies, tau: float) -> LawValues:
    """1 / √(1 + jωτ)"""
    omega_tau = at.omega * tau
    modulus = square_root(1.0 + omega_tau * omega_tau)
    real_root = square_root(0.5 * (modulus + 1.0))
    value = reciprocal(ComplexLanes(real_root, 0.5 * omega_tau / real_root))
    slope = value * value * value * ComplexLanes(broadcast(0.0), -0.5 * omega_tau)
    return value, slope


@inlined
def _foster_term(at: Frequencies, tau: float) -> LawValues:
    """1 − exp(−t / τ), at the time t = 1 / ω. It is no impedance, but adds up in series as one."""
    elapsed = 1.0 / (at.omega * tau)
    remaining = exponential(0.0 - elapsed)
    value = ComplexLanes(1.0 - remaining, broadcast(0.0))
    return value, ComplexLanes(0.0 - elapsed * remaining, broadcast(0.0))


class Shape(IntEnum):
    """What an element's second parameter is."""

    NONE = 0
    EXPONENT = 1
    TIME = 2


class Role(IntEnum):
    """What an element stands for. Elements in series are written in this order."""

    INDUCTIVE = 0
    RESISTIVE = 1
    DIFFUSIVE = 2
    CAPACITIVE = 3


class ElementKind(NamedTuple):
    """One entry of the table."""

    name: str
    role: Role
    law: Law
    unit: str  # of the size
    power: int = 1  # of the size, in the impedance
    shape: Shape = Shape.NONE
    # About how the law's modulus goes with ω, as a power. An exponent is subtracted from this.
    slope: float = 0.0
    rarity: float = 0.0  # how unusual it is to write one; see `search/conventions.py`

    @property
    def parameter_count(self) -> int:
        """One for the size, and one for any shape."""
        return 1 if self.shape == Shape.NONE else 2


ELEMENTS = {
    kind.name: kind
    for kind in [
        ElementKind("R", Role.RESISTIVE, _resistor, "Ω"),
        ElementKind("C", Role.CAPACITIVE, _capacitor, "F", power=-1, slope=-1),
        ElementKind("L", Role.INDUCTIVE, _inductor, "H", slope=1),
        ElementKind("CPE", Role.CAPACITIVE, _constant_phase, "S·s^α", -1, Shape.EXPONENT),
        ElementKind("W", Role.DIFFUSIVE, _warburg, "Ω/√s", slope=-0.5),
        ElementKind("Wo", Role.DIFFUSIVE, _open_warburg, "Ω", shape=Shape.TIME),
        ElementKind("Ws", Role.DIFFUSIVE, _short_warburg, "Ω", shape=Shape.TIME),
        ElementKind("G", Role.DIFFUSIVE, _gerischer, "Ω", shape=Shape.TIME, rarity=0.5),
    ]
}
FOSTER_TERM = ElementKind("K", Role.RESISTIVE, _foster_term, "K/W", shape=Shape.TIME)

KINDS = (*ELEMENTS.values(), FOSTER_TERM)  # kernels know a kind by its position here
# What kernels know of each kind.
KIND_FACTS = np.array(
    [(k.parameter_count, k.power, k.shape, k.role, k.slope, k.rarity) for k in KINDS],
    dtype=[
        ("parameters", "i8"),
        ("power", "i8"),
        ("shape", "i8"),
        ("role", "i8"),
        ("slope", "f8"),
        ("rarity", "f8"),
    ],
)


def _dispatch_from(number: int) -> Callable[[int, Frequencies, float], LawValues]:
    """A compiled `if` for each kind from this one on, since a kernel can't index a list of laws."""
    law = KINDS[number].law
    if number == len(KINDS) - 1:
        return inlined(lambda kind, at, shape: law(at, shape))
    later_laws = _dispatch_from(number + 1)

    def dispatch(kind: int, at: Frequencies, shape: float) -> LawValues:
        if kind == number:
            return law(at, shape)
        return later_laws(kind, at, shape)

    return inlined(dispatch)


law_of = _dispatch_from(0)
