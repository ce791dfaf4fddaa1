"""Bad input is refused before a run, with its file and line."""

import json
from pathlib import Path

import pytest

import gpsfs
from tests.circuits.design.helpers import SEARCH, SOURCE_AND_LOAD, spice_file
from tests.support import cli, write

TASK = f"""\
include: {json.dumps(str(SEARCH))}
problem: circuit
app:
  netlist: |
    Vin src 0 AC 1
    Rs src in 1k
    RL out 0 1k
    * a card
  connect: [in, out, 0]
  # a key
  goals:
    - {{from: 1, to: 100, min_db: -9}}
    # a goal
"""
CARD, CONNECT, KEY, GOAL = "* a card", "connect: [in, out, 0]", "# a key", "# a goal"


def line_of(text):
    return TASK[: TASK.index(text)].count("\n") + 1


def refusal_of_run(text):
    done = cli("run", write("task.yaml", text), "-p", "max_generations=0", "--out", "run")
    assert done.exit_code == 2, done.output
    assert not Path("run").exists()
    return done.output


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (CARD, "R1 out uot 1k", "node uot"),
        (CARD, "R1 a b 1k\n    C1 a b 1n", "no path leads from node a to ground"),
        (CARD, "V2 src 0 5", "loop of sources"),
        (CARD, "D1 out 0 1N4148", "diodes are not supported"),
        (CONNECT, "connect: [in, out, mid, 0]", "there is no node 'mid'"),
        (CONNECT, "connect: [inn, out, 0]", "there is no node 'inn'"),
        (CONNECT, "connect: [in]", "expected from 2 to 20 nodes"),
        (GOAL, "- {of: V(uot), at: 5, max_db: 0}", "uot"),
        (GOAL, "- {from: 50, to: 1k, max_db: -20}", "goals 1 and 2"),
        (GOAL, "- {at: 1k, min_db: -3}", "at most -6.0206 dB"),
        (GOAL, "- {at: 1k, maxdb: -3}", "max_db"),
        (KEY, "max_part: 3", "max_parts"),
        (KEY, "max_parts: 41", "must be from 0 to 40"),
        (KEY, "max_parts: {Q: 1}", "expected some of R (resistor)"),
        (KEY, "elements: R spring", "not 'spring'"),
        (KEY, "elements: opamp", "needs a kind of part that has a value"),
        (KEY, "free: R9", "expected some of the parts Rs, RL"),
        (KEY, "topology: star", "ladder"),
        (KEY, "series: E13", "expected one of E6"),
        (KEY, "q: {L: 100}", "expected a Q and its frequency"),
        (KEY, "q: {R: 100 at 1k}", "only capacitors and inductors have a loss"),
        (KEY, "part_tolerance: 80%", "app.part_tolerance"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, cause):
    lines = refusal_of_run(TASK.replace(old, new)).splitlines()
    assert any(f"task.yaml:{line_of(old)}: " in line and cause in line for line in lines), lines


def test_a_fault_in_a_netlist_file_has_that_files_line():
    name = spice_file(*SOURCE_AND_LOAD, "Q1 in out 0 npn")
    cards = TASK[TASK.index("|") : TASK.index(CARD) + len(CARD)]
    assert "design.cir:4: " in refusal_of_run(TASK.replace(cards, name))


def test_gain_is_no_fault_where_opamps_may_be_added():
    text = TASK.replace(GOAL, "- {at: 1k, min_db: 6}").replace(KEY, "elements: R C opamp")
    assert len(gpsfs.load(write("task.yaml", text)).make_problem().requirements.goals) == 2


def test_a_task_must_leave_something_to_choose():
    assert "say where parts may be added" in refusal_of_run(
        TASK.replace(CONNECT, "").replace("RL out", "Rm in out 1\n    RL out")
    )


SOURCE = {"name": "Vin", "kind": "voltage source", "nodes": ["src", "0"]}


def saved(**changes):
    resistor = {"name": "R1", "kind": "resistor", "nodes": ["src", "out"], "value": 1}
    return json.dumps({"netlist": [SOURCE, resistor | changes]})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not a valid design"),
        (saved(kind="spring"), "no electrical part"),
        (saved(value=-1), "needs a positive value"),
        (saved(nodes=["src"]), "needs 2 nodes"),
        (saved(nodes=["src", "0"]), "has no node out"),
        (saved(kind="current source"), "exactly one source"),
        ("Vin src 0 AC 1\nR1 src out 1\nD1 out 0 1N4148\n", ":3: "),
    ],
)
def test_a_bad_design_file_is_refused(text, cause):
    with pytest.raises(gpsfs.InputError) as caught:
        gpsfs.evaluate(write("task.yaml", TASK), design=write("mine.txt", text))
    assert "mine.txt" in str(caught.value)
    assert cause in str(caught.value)
