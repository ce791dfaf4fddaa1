"""The keys and the order of a run's inputs, which saved runs rely on."""

import gpsfs
from gpsfs.runs.configuration.inputs import indirect_inputs, named_inputs
from tests.runs.helpers import SUMS_KEYS, SUMS_PROBLEM
from tests.support import ROOT, write


def test_a_file_that_a_key_names_is_an_input_under_that_key():
    config = gpsfs.load(ROOT / "params/ant.yaml", {"app.trail": write("own.trl", "3 3\n.#\n#")})
    assert list(named_inputs(config.inputs)) == ["app.trail"]
    assert indirect_inputs(config.inputs) == {}


def test_a_problems_file_comes_before_its_modules():
    write("own_module.py", "")
    config = gpsfs.load(
        SUMS_KEYS, {"problem": write("own.py", "import own_module\n" + SUMS_PROBLEM)}
    )
    assert list(config.inputs)[:2] == ["problem", "problem/1"]
    assert list(named_inputs(config.inputs)) == ["problem"]
    assert [file.rpartition("/")[2] for file in config.input_files()] == ["own.py", "own_module.py"]
