"""The pairing of least cost, against SciPy's."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from gpsfs.circuits.goals.pairing import FREE, Pairing, pair
from gpsfs.jit.policy import kernel


@kernel
def compiled_pair(pairing, rows, columns):
    pair(pairing, rows, columns)


@given(st.integers(0, 10**6), st.integers(0, 40), st.integers(1, 20))
def test_the_pairing_is_as_good_as_scipys(seed, rows, spare):
    columns = max(rows + spare - 1, 1)
    costs = np.sqrt(np.random.default_rng(seed).integers(0, 30, (rows, columns)))
    pairing = Pairing.empty(max(rows, 1), columns)
    pairing.costs[:rows, :columns] = costs
    compiled_pair(pairing, rows, columns)
    pairs = [(row, column) for column, row in enumerate(pairing.row_of) if row != FREE]
    assert sorted(row for row, _ in pairs) == list(range(rows))
    assert sum(costs[each] for each in pairs) == pytest.approx(
        costs[linear_sum_assignment(costs)].sum()
    )
