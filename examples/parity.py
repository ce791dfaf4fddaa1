"""Even parity with two ADFs."""

from itertools import product

import numpy as np

import gpsfs


def and_(a: bool, b: bool) -> bool:
    return a and b


def or_(a: bool, b: bool) -> bool:
    return a or b


def not_(a: bool) -> bool:
    return not a


def wrong_cases(program, data):
    cases, wanted = data
    wrong = np.sum(program.map(cases) != wanted)
    return wrong, len(cases) - wrong


@gpsfs.problem
def even_parity(bits: int = 6):
    cases = np.array(list(product([False, True], repeat=bits)))
    logic = [and_, or_, not_]
    adf0 = gpsfs.Adf("ADF0", [bool, bool], bool, logic)
    adf1 = gpsfs.Adf("ADF1", [bool, bool], bool, [*logic, adf0])
    return gpsfs.Task(
        inputs={f"d{bit}": bool for bit in range(bits)},
        returns=bool,
        primitives=[*logic, adf0, adf1],
        fitness=wrong_cases,
        data=(cases, cases.sum(axis=1) % 2 == 0),
    )
