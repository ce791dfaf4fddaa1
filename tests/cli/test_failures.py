"""An exception in a command becomes a message and an exit status."""

import errno

import pytest

from gpsfs import InputError
from gpsfs.cli.given_parameters import GivenParameters
from gpsfs.cli.main import main
from tests.support import cli


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("too large"), 2, "error: too large\n"),
        (OSError(errno.ENOSPC, "disk full"), 1, "error: disk full\n"),
        (KeyboardInterrupt(), 130, "interrupted\n"),
        (EOFError("cut short"), 1, "EOFError: cut short\n"),
        (ZeroDivisionError("a bug"), 1, "ZeroDivisionError: a bug\n"),
    ],
)
def test_what_is_said_of_an_exception(monkeypatch, error, status, message):
    def fail(self):
        raise error

    monkeypatch.setattr(GivenParameters, "configure", fail)
    done = cli("check")
    assert done.exit_code == status
    assert done.stderr.endswith(message)


@pytest.mark.parametrize("name", main.commands)
def test_help_is_no_failure(name):
    done = cli(name, "--help")
    assert done.exit_code == 0
    assert done.stdout.startswith(f"Usage: gpsfs {name}")
    assert done.stderr == ""
