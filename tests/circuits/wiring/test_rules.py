"""The limits on what is added: the check of a circuit, and the edits that must keep to it."""

from collections import Counter

import numpy as np
import pytest

import gpsfs
from gpsfs.circuits.netlist.netlist import Role
from gpsfs.engine.evolution import Evolution
from tests.circuits.wiring.helpers import TERMINALS, individual, parsed, problem_with, sources

ACTIVE = {"elements": "R C opamp"}
LADDER = {"topology": "ladder"}
TEE = "R in n1, R n1 out, C n1 0"


@pytest.mark.parametrize(
    ("keys", "allowed", "refused"),
    [
        ({"max_parts": 3}, f"{TEE}, C n1 0", f"{TEE}, C out 0"),
        ({"max_parts": {"C": 1}}, f"{TEE}, L out 0", f"{TEE}, C out 0"),
        ({"grounded_capacitors": True}, TEE, "C in out"),
        (LADDER, f"{TEE}, C in n2, L n2 n1", f"{TEE}, C in out"),
        (ACTIVE, "R in n1, R n1 out, opamp 0 n1 out", "R in n1, C n1 out, opamp 0 n1 out"),
        (ACTIVE, "opamp in out out", "R out 0, R n1 0, opamp in n1 out"),
    ],
)
def test_a_circuit_that_breaks_a_rule_has_no_netlist(keys, allowed, refused):
    problem = problem_with(**keys)
    assert problem.wiring.netlist(individual(problem, parsed(allowed))) is not None
    assert problem.wiring.netlist(individual(problem, parsed(refused))) is None


def edited(**keys):
    """The added parts of circuits from several generations of edits without selection."""
    search = {
        "tune.enabled": False,
        "popsize": 150,
        "breed": [{"operator": "edit, select=(tournament, size=1)", "rate": 1}],
    }
    config = gpsfs.load(*sources(**keys), search)
    problem = config.make_problem()
    netlists = []
    with Evolution(config.settings, problem) as evolution:
        generation = evolution.first()
        for number in range(1, 61):
            generation = evolution.after(generation)
            if number >= 20 and number % 10 == 0:
                extract = generation.cohort.population.extract
                netlists += [problem.wiring.netlist(extract(np.array([i]))) for i in range(150)]
    assert None not in netlists
    return [[part for part in each.parts if part.role == Role.ADDED] for each in netlists]


def letters(parts):
    return Counter(part.component.letter for part in parts if part.component.name != "wire")


def test_edits_reach_the_limits_on_parts_and_keep_to_them():
    counts = [letters(parts) for parts in edited(max_parts={"all": 4, "L": 1, "R": 2})]
    assert max(count.total() for count in counts) == 4
    assert max(count["L"] for count in counts) == 1
    assert max(count["R"] for count in counts) == 2


def test_edits_keep_capacitors_grounded():
    parts = [part for each in edited(grounded_capacitors=True) for part in each]
    capacitors = [part for part in parts if part.component.letter == "C"]
    assert len(capacitors) > 30
    assert all("0" in part.nodes for part in capacitors)


def has_bridge(parts):
    """Whether a loop avoids the ground, once parts in series and in parallel are one arm."""
    arms = {frozenset(part.nodes) for part in parts}
    while True:
        counts = Counter(node for arm in arms for node in arm)
        joint = next((n for n in counts if n not in TERMINALS and counts[n] <= 2), None)
        if joint is None:
            break
        joined = {arm for arm in arms if joint in arm}
        arms -= joined
        if len(joined) == 2:
            arms.add(frozenset.union(*joined) - {joint})

    group_of = {node: {node} for node in counts}
    for first, second in (arm for arm in arms if "0" not in arm):
        if second in group_of[first]:
            return True
        group = group_of[first] | group_of[second]
        group_of.update(dict.fromkeys(group, group))
    return False


def test_edits_make_bridges_unless_a_ladder_is_wanted():
    assert any(map(has_bridge, edited(max_parts=10)))
    ladders = edited(max_parts=10, **LADDER)
    assert max(map(len, ladders)) >= 7
    assert not any(map(has_bridge, ladders))


def test_edits_leave_each_opamp_with_feedback_at_dc():
    checked = 0
    for parts in edited(max_parts=8, **ACTIVE):
        opamps = [part.nodes for part in parts if part.component.letter == "X"]
        steps = [(pin, output) for *inputs, output in opamps for pin in inputs]
        for part in parts:
            if part.component.letter in "RW":
                steps += [part.nodes, part.nodes[::-1]]
        for *inputs, output in opamps:
            reached = {output}
            for _ in steps:
                reached |= {to for start, to in steps if start in reached and to != "0"}
            assert reached.intersection(inputs), parts
            checked += 1
    assert checked > 10
