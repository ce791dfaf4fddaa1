"""What signals and closed pipes do to a run."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

import gpsfs
from tests.runs.helpers import LONG
from tests.support import EIG10, GPSFS, SMALL, assignments, launch, lines_in, wait_until


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_a_run_at_a_checkpoint(number):
    process = launch(
        "run", EIG10, *assignments(LONG), "-p", "checkpoint.interval=0", "--out", "my run"
    )
    wait_until(lambda: lines_in("my run/stats.csv") > 3, process)
    process.send_signal(number)
    assert "gpsfs resume 'my run'" in process.communicate()[0]
    result = gpsfs.read_result("my run")
    assert process.returncode == 128 + number
    assert result.stop_reason == "interrupted"
    assert [path.name for path in Path("my run/checkpoints").iterdir()] == [
        f"gp{result.generations:06d}.ckp"
    ]
    assert lines_in("my run/stats.csv") == result.generations + 2


def test_sigusr1_checkpoints_and_goes_on_while_a_second_launch_is_refused():
    process = launch(
        "run", EIG10, *assignments(LONG), "-p", "checkpoint.interval=0", "--out", "out"
    )
    try:
        wait_until(lambda: lines_in("out/stats.csv") > 3, process)
        process.send_signal(signal.SIGUSR1)
        wait_until(lambda: any(Path("out/checkpoints").glob("*.ckp")), process)
        for attempt in (
            lambda: gpsfs.resume("out"),
            lambda: gpsfs.run(EIG10, SMALL, out="out", existing="overwrite"),
        ):
            with pytest.raises(gpsfs.InputError, match="another gpsfs process"):
                attempt()
        assert process.poll() is None
    finally:
        process.kill()
        process.communicate()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_batch_leaves_no_process_behind(number):
    process = launch(
        "run", EIG10, *assignments(LONG), "--seeds", "1-3", "--workers", 2, "--out", "out"
    )
    wait_until(lambda: min(lines_in(f"out/seed-{seed}/stats.csv") for seed in (1, 2)) > 3, process)
    process.send_signal(number)
    output = process.communicate(timeout=120)[0]  # ends only when every process has closed the pipe
    assert not Path("out/seed-3").exists()
    if number == signal.SIGTERM:
        assert process.returncode == 143
        assert "--continue" in output
        assert {gpsfs.read_result(f"out/seed-{seed}").stop_reason for seed in (1, 2)} == {
            "interrupted"
        }


def test_a_closed_pipe_does_not_end_the_search():
    words = ["run", EIG10, *assignments(SMALL), "--out", "out"]
    with subprocess.Popen(
        [*GPSFS, *words], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as process:
        process.stdout.close()
    assert process.returncode == 0
    assert gpsfs.read_result("out").generations == 20


def test_a_closed_terminal_stops_the_run_at_a_checkpoint():
    terminal, its_end = os.openpty()
    words = ["run", EIG10, *assignments(LONG), "-p", "checkpoint.interval=0", "--out", "out"]
    with subprocess.Popen([*GPSFS, *words], stdout=its_end, stderr=its_end) as process:
        wait_until(lambda: lines_in("out/stats.csv") > 3, process)
        os.close(terminal)
        os.close(its_end)
        process.send_signal(signal.SIGHUP)
    result = gpsfs.read_result("out")
    assert process.returncode == 128 + signal.SIGHUP
    assert result.stop_reason == "interrupted"
    assert Path(f"out/checkpoints/gp{result.generations:06d}.ckp").exists()


def test_under_nohup_the_run_goes_on():
    process = launch(
        *("run", EIG10, *assignments(LONG), "--out", "out"),
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    )
    wait_until(lambda: lines_in("out/stats.csv") > 3, process)
    process.send_signal(signal.SIGHUP)
    later = lines_in("out/stats.csv") + 50
    wait_until(lambda: lines_in("out/stats.csv") > later, process)
    for _ in range(100):
        assert gpsfs.export("out", "sexpr").startswith("(embryo")
    process.terminate()
    process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
