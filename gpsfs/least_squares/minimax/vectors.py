"""Sums and products of short vectors, which are whole blocks of lanes and padded with zeros."""

from gpsfs.jit.lanes import WIDTH, broadcast, load, store, sum_of_lanes
from gpsfs.jit.policy import Array, inlined


@inlined
def dot(a: Array, b: Array) -> float:
    """The scalar product a'b."""
    products = load(a, 0) * load(b, 0)
    for start in range(WIDTH, len(a), WIDTH):
        products = products + load(a, start) * load(b, start)
    return float(sum_of_lanes(products))


@inlined
def clear(vector: Array) -> None:
    """Set a vector to 0."""
    for start in range(0, len(vector), WIDTH):
        store(vector, start, 0.0)


@inlined
def add_multiple(total: Array, factor: float, vector: Array) -> None:
    """Add factor * vector to `total`."""
    for start in range(0, len(total), WIDTH):
        store(total, start, load(total, start) + load(vector, start) * factor)


@inlined
def combine(total: Array, factors: Array, rows: Array, count: int) -> None:
    """Set `total` to the sum of the first `count` rows, each times its factor."""
    for start in range(0, len(total), WIDTH):
        block = broadcast(0.0)
        for row in range(count):
            block = block + load(rows[row], start) * factors[row]
        store(total, start, block)
