"""Full disks, file systems without locks, and the ways of Windows and macOS."""

import errno
import fcntl
import os
import random
import sys
from pathlib import Path

import pytest

import gpsfs
from gpsfs.runs.storage import files
from tests.runs.helpers import snapshot, with_file_size
from tests.support import EIG10, ROOT, SMALL, cli, write


def test_init_on_a_full_disk_leaves_whole_files_or_none():
    assert with_file_size(400, "init", "full")[0] == 1
    assert all(text == (ROOT / name).read_bytes() for name, text in snapshot("full").items())
    assert "kept your" not in cli("init", "full").output


@pytest.mark.parametrize("cause", [errno.ENOSYS, errno.ENOLCK])
def test_without_system_locks_a_run_goes_on_and_a_stale_lock_is_named(monkeypatch, cause):
    def no_flock(*_):
        raise OSError(cause, os.strerror(cause))

    held = {}

    def note_locks(_):
        held.update({path: path.read_text() for path in Path("out").glob(".gpsfs-lock*")})

    monkeypatch.setattr(fcntl, "flock", no_flock)
    gpsfs.run(EIG10, SMALL, out="out", on_progress=note_locks)
    for path, text in held.items():
        write(path, text.replace(os.uname().nodename, "another-host"))
    refusal = cli("resume", "out", "-p", "max_generations=21").stderr
    Path(refusal.rpartition("delete ")[2].strip()).unlink()
    assert gpsfs.resume("out", {"max_generations": 21}).generations == 21


def test_files_that_a_reader_holds_as_on_windows_delay_the_run_and_no_more(monkeypatch):
    replace = Path.replace
    rng = random.Random(0)

    def unless_held(source, target):
        if rng.random() < 0.3:
            raise PermissionError(errno.EACCES, "in use by another process")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", unless_held)
    monkeypatch.setattr(files, "_READERS_BLOCK", True)
    monkeypatch.setattr(files, "_RENAME_PAUSE_SECONDS", 0)
    assert gpsfs.run(EIG10, SMALL, out="out").generations == 20
    assert len(list(Path("out/checkpoints").iterdir())) < 6


def test_macos_is_asked_to_flush_its_drive(monkeypatch):
    calls = []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", lambda _, command: calls.append(command))
        files.write_atomically(Path("file"), [b"text"])
    assert calls == [51, 51]  # the file, and its folder
