"""The cache of compiled code, as other processes find it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from gpsfs.jit.policy import kernel
from tests.support import ROOT, write

# It prints "compiled" if it has to compile, and then three random numbers from a kernel.
CALL_A_KERNEL = """
import numpy as np
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.selection.tournament import Random
from gpsfs.jit.policy import CompileTimer
with CompileTimer(lambda: print("compiled")):
    print(Random().select(SelectionPool.of(np.zeros(1000), 1), np.zeros(3, int), Stream(1, 1)))
"""


def start(cache="cache", package_parent=ROOT):
    environment = os.environ | {"GPSFS_CACHE_DIR": cache, "PYTHONPATH": str(package_parent)}
    return subprocess.Popen(
        [sys.executable, "-c", CALL_A_KERNEL], env=environment, stdout=subprocess.PIPE, text=True
    )


def output(process):
    text, _ = process.communicate()
    assert process.returncode == 0
    return text


def test_the_cache_is_used_until_a_callee_in_another_file_is_edited(tmp_path):
    shutil.copytree(ROOT / "gpsfs", "gpsfs")
    cold = output(start(package_parent=tmp_path))
    warm = output(start(package_parent=tmp_path))
    assert cold == f"compiled\n{warm}"

    callee = tmp_path / "gpsfs" / "jit" / "hashing.py"
    callee.write_text(callee.read_text().replace("0x9E3779B97F4A7C15", "0x9E3779B97F4A7C17"))
    assert output(start(package_parent=tmp_path)) != cold


def test_eight_cold_starts_at_once_and_a_cache_that_cannot_be_written():
    processes = [start() for _ in range(8)]
    processes.append(start(cache=write("file", "") + "/cache"))
    last_lines = {output(process).splitlines()[-1] for process in processes}
    assert len(last_lines) == 1

    assert "compiled" not in output(start())
    assert not list((ROOT / "gpsfs").rglob("*.nb[ic]")), "an install may be read-only"


def test_a_damaged_cache_is_compiled_anew_and_mended():
    cold = output(start())
    for index_file in Path("cache").rglob("*.nbi"):
        index_file.write_bytes(b"damaged")

    assert output(start()) == cold
    assert "compiled" not in output(start())


def test_a_users_kernel_sees_an_edited_global_and_needs_no_file():
    source = "def goal():\n    return GOAL"
    for file in (write("mine.py", source), "<cell>"):
        for goal in (1, 2):
            scope = {"GOAL": goal, "__name__": __name__}
            exec(compile(source, file, "exec"), scope)
            assert kernel(scope["goal"])() == goal
