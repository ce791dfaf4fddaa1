"""A continued fraction's values at many complex frequencies, folded up from its leaves."""

from gpsfs.circuits.bondgraph.fraction import Shape
from gpsfs.jit.lanes import (
    WIDTH,
    Complex,
    Mask,
    aligned,
    inverse,
    load,
    norm,
    scaled,
    spread,
    store,
    where,
)
from gpsfs.jit.policy import Array, inlined

_ROUNDING = 4e-16
# A term's row holds W, its derivative, and the square of its rounding error in units of one ulp.
_VALUE, _SLOPE, _NOISE = 0, 2 * WIDTH, 4 * WIDTH


def empty_folds(terms: int) -> Array:
    return aligned(terms, 5 * WIDTH)


@inlined
def fraction_rate(terms: Array, shape: Shape, folds: Array, z: Complex) -> tuple[Complex, Mask]:
    """p'(z) / p(z), and where p(z) is lost in rounding, so that no step can do better."""
    size = norm(z)
    inverse_size = 1.0 / size
    over_z = inverse(z, inverse_size)
    over_z_squared = over_z * over_z
    for index in range(shape.terms):
        term = terms[index]
        value = scaled(over_z, term.stiffness) + scaled(z, term.inertia)
        slope = scaled(over_z_squared, -term.stiffness)
        noise = term.stiffness**2 * inverse_size + term.damping**2 + term.inertia**2 * size
        put(folds[index], _VALUE, Complex(value.re + term.damping, value.im))
        put(folds[index], _SLOPE, Complex(slope.re + term.inertia, slope.im))
        store(folds[index], _NOISE, noise)

    total, blur = scaled(over_z, shape.power), spread(0.0)
    for index in range(shape.terms - 1, 0, -1):
        own, above, gain = folds[index], folds[terms[index].parent], terms[index].gain
        value, noise = get(own, _VALUE), load(own, _NOISE)
        inverse_norm = 1.0 / (norm(value) + 1e-40 * noise)
        reciprocal = inverse(value, inverse_norm)
        rate = get(own, _SLOPE) * reciprocal
        total = total + rate
        relative_noise = noise * inverse_norm
        blur = where(relative_noise > blur, relative_noise, blur)
        branch = scaled(reciprocal, gain)
        put(above, _VALUE, get(above, _VALUE) + branch)
        put(above, _SLOPE, get(above, _SLOPE) - branch * rate)
        store(above, _NOISE, load(above, _NOISE) + gain**2 * inverse_norm * (1.0 + relative_noise))
    return total, blur > _ROUNDING**-2


@inlined
def get(row: Array, start: int) -> Complex:
    return Complex(load(row, start), load(row, start + WIDTH))


@inlined
def put(row: Array, start: int, value: Complex) -> None:
    store(row, start, value.re)
    store(row, start + WIDTH, value.im)


@inlined
def value_of(folds: Array, term: int) -> Complex:
    return get(folds[term], _VALUE)


@inlined
def slope_of(folds: Array, term: int) -> Complex:
    return get(folds[term], _SLOPE)
