import signal
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

import gpsfs
from gpsfs.runs.storage.result import Outcome
from tests.support import EIG10, ROOT, SMALL


@pytest.mark.parametrize(
    "file", ["params/eig10-tuned.yaml", "params/formula.yaml", "examples/forager.yaml"]
)
def test_a_run_in_memory_writes_nothing_and_gives_what_one_in_a_folder_does(file):
    keys = {"popsize": 60, "max_generations": 4}
    in_memory = gpsfs.run_in_memory(ROOT / file, keys, seed=3)
    assert list(Path().iterdir()) == []

    in_folder = gpsfs.run(ROOT / file, keys, seed=3, out="out")
    for name in {each.name for each in fields(Outcome)} - {"seconds"}:
        np.testing.assert_equal(getattr(in_memory, name), getattr(in_folder, name), name)
    np.testing.assert_equal(in_memory.statistics(), in_folder.statistics())
    for name, text in in_memory.files.items():
        assert Path("out", name).read_text("utf-8") == text
    assert ("front.csv" in in_memory.files) == Path("out/front.csv").exists()


def test_it_reports_progress_and_leaves_the_signals_alone(monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: pytest.fail("a handler was set"))
    seen = []
    gpsfs.run_in_memory(EIG10, SMALL, on_progress=seen.append)
    assert [progress.generation for progress in seen] == list(range(21))
    assert seen[0].folder is None


def test_it_says_that_it_has_no_folder_to_export_from():
    with pytest.raises(gpsfs.InputError, match="has no folder"):
        gpsfs.export(gpsfs.run_in_memory(EIG10, SMALL), "sexpr")
