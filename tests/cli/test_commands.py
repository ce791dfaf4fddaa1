import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

import gpsfs
from scripts.write_key_reference import PAGE, page
from tests.support import EIG10, GPSFS, ROOT, SMALL, assignments, cli, write

RUN = ["run", EIG10, *assignments(SMALL)]


def test_a_run_prints_progress_the_design_and_each_target_beside_its_eigenvalue():
    output = cli(*RUN).stdout
    assert "generation 20/20" in output
    assert "RL=50 (output)" in output
    assert "-4-0.4j " in output
    assert "Not solved" in output
    assert "runs/eig10/seed-1" in output
    assert cli(*RUN, "-q", "--overwrite").stdout == ""


def test_a_terminal_gets_a_live_display():
    ours, theirs = pty.openpty()
    process = subprocess.Popen([*GPSFS, *RUN], stdout=theirs, env=os.environ | {"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError, match="Input/output"):
        while chunk := os.read(ours, 4096):
            shown += chunk
    assert process.wait() == 0
    assert b"\x1b[" in shown  # a terminal's control sequence
    assert b"20/20" in shown
    assert b"Written to" in shown


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["--require-solution"], 3),
        (["--require-solution", "-p", "app.tolerance=1", "-p", "app.targets=-1"], 0),
        (["--require-solution", "--seeds", "1,2", "--workers", 1], 3),
        (["--seeds", "3-1"], 2),
        (["--seed", "x"], 2),
        (["--seed", 1, "--seeds", 2], 2),
        (["--workers", 0], 2),
        (["-p", "elitism"], 2),
        (["-p", "max_nodes=5"], 2),
        (["missing.yaml"], 2),
        (["--out", "/dev/null/x"], 2),
    ],
)
def test_exit_statuses(options, status):
    done = cli(*RUN, *options)
    assert done.exit_code == status
    assert "Traceback" not in done.output
    is_refused = status == 2
    assert Path("runs").exists() != is_refused


def test_init_writes_files_that_run_and_keeps_edited_ones():
    write("work/params/eig6.yaml", "mine")
    assert "kept your work/params/eig6.yaml" in cli("init", "work").stdout
    assert Path("work/params/eig6.yaml").read_text() == "mine"
    assert len(gpsfs.load("work/params/eig8.yaml").app.targets) == 8
    assert gpsfs.load("work/params/lowpass.yaml").settings.tune.enabled


def test_compile_writes_no_run():
    assert cli("compile", EIG10).exit_code == 0
    assert list(Path().iterdir()) == []


def test_keys_and_the_reference_page_come_from_the_schema():
    assert "app.targets" in cli("keys", "eigenvalue").stdout
    assert "app.bits" in cli("keys", ROOT / "examples" / "parity.py").stdout
    assert cli("keys", "nothing").exit_code == 2
    assert PAGE.read_text(encoding="utf-8") == page()


def test_help_imports_nothing_heavy():
    code = "import sys, gpsfs.cli.main; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert set(modules) & {"numba", "numpy", "pydantic", "rich"} == set()


def test_an_export_goes_back_into_eval_and_into_a_new_run():
    file = ROOT / "params" / "lawnmower.yaml"
    result = gpsfs.run(file, {"pop_size": 20, "max_generations": 1})
    (result.folder / "result.json").unlink()  # so the export comes from the checkpoint
    text = cli("export", result.folder, "--format", "sexpr").stdout

    scores = json.loads(cli("eval", file, "--tree", "-", input=text).stdout)
    assert scores["hits"] == result.best.hits

    keys = {"pop_size": 1, "max_generations": 0, "init.individuals": write("best.sexpr", text)}
    assert gpsfs.run(file, keys, seed=2).best.trees == result.best.trees

    dot = cli("export", result.folder, "--format", "dot").stdout
    assert dot.count(" -> ") == result.best.nodes
    assert cli("export", result.folder, "--format", "png").exit_code == 2


def test_an_unknown_format_lists_the_problems_own_as_the_help_says():
    cli(*RUN, "--out", "run")
    message = cli("export", "run", "--format", "list").stderr
    for name in ("sexpr", "tree-svg", "spice", "schematic"):
        assert name in message


def test_the_batch_script():
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    command = [
        ROOT / "scripts" / "batch_seeds.sh",
        "4,5",
        ROOT / "params" / "eig6.yaml",
        EIG10,
        "--",
        *assignments(SMALL),
        "-q",
    ]
    assert subprocess.run(command, env=environment).returncode == 0
    assert len(list(Path("runs").glob("eig*/seed-[45]/result.json"))) == 4
