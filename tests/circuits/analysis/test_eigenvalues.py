"""Eigenvalues, against closed forms and against exact arithmetic."""

import random

import numpy as np
import pytest

from gpsfs.circuits.analysis.eigenvalues import eigenvalues
from tests.circuits.helpers import C, L, R
from tests.oracles.circuits import (
    characteristic,
    roots,
    worst_relative_gap,
)
from tests.oracles.random_graphs import build, random_graph

RC = ("1", R, C)


@pytest.mark.parametrize(
    ("source", "tree", "expected"),
    [
        ("Se", ("1", R, C, L), np.roots([4, 2, 4])),
        ("Sf", ("0", R, C, L), [-1, -1]),
        ("Se", ("1", R, ("0", C, C)), [-1]),
        ("Se", ("1", R, L, L), [-0.25]),
        ("Se", ("1", R, C, C), [0, -4]),
        ("Se", ("1", R, ("0", R)), []),
        ("Se", ("0", C, RC), [-2]),
        ("Se", ("1", C, L), [1j, -1j]),
        ("Sf", C, [0]),
        ("Se", ("1", R, C, ("1",)), [-2]),
        ("Se", ("1", R, ("0", C, ("0",))), [-2]),
        ("Se", ("1", R, C, ("0",)), [0]),
        ("Se", ("1", L, ("0",), ("0",), ("0", R, C)), [-2]),
        ("Se", ("1", R, ("0", RC, ("1",), ("1",))), [-2]),
        ("Se", ("1", R, ("TF", 2.0, C)), [-8]),
        ("Se", ("1", R, ("GY", 2.0, C)), [-2]),
        ("Se", ("1", R, ("0", *[RC] * 12)), [-2] * 11 + [-2 / 13]),
    ],
)
def test_closed_forms(source, tree, expected):
    order, found = eigenvalues(build(source, tree).network())
    assert order == len(expected)
    is_critically_damped = list(expected) == [-1, -1]
    gap = worst_relative_gap(found, np.array(expected, complex))
    assert gap < (1e-7 if is_critically_damped else 1e-12)


def test_random_graphs_are_as_accurate_as_the_docs_say():
    """In the deeper ones, repeated roots capture approximations that belong to others."""
    shallow = [(seed, 4) for seed in range(1500)]
    deep = [(seed, 5) for seed in (899, 995, 1978, 3408, 4710, 5064, 5993)]
    gaps_without_repeats = []
    for seed, depth in shallow + deep:
        graph = random_graph(random.Random(seed), depth)
        exact = roots(characteristic(graph.document()))
        order, found = eigenvalues(graph.network())
        assert order == len(exact), seed
        gap = worst_relative_gap(found, exact)
        assert gap < 1e-11, seed
        if 0 < len(set(exact)) == order:
            gaps_without_repeats.append(gap)
    assert np.percentile(gaps_without_repeats, 95) < 1e-15


def test_a_ladder_whose_polynomial_overflows():
    sections = 80
    ladder = ("C", 1e6)
    for _ in range(sections - 1):
        ladder = ("0", ("C", 1e6), ("1", ("R", 1e6), ladder))
    order, found = eigenvalues(build("Se", ("1", ("R", 1e6), ladder)).network())
    exact = -4e-12 * np.sin((np.arange(sections) + 0.5) * np.pi / (2 * sections + 1)) ** 2
    assert order == sections
    assert worst_relative_gap(found, exact + 0j) < 1e-10
