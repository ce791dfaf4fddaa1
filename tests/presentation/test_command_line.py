from types import SimpleNamespace

import pytest

from gpsfs.presentation.shell import command_line


@pytest.mark.parametrize(
    ("system", "expected"), [("posix", "resume 'my run' 3"), ("nt", 'resume "my run" 3')]
)
def test_a_command_is_quoted_for_the_systems_shell(monkeypatch, system, expected):
    monkeypatch.setattr(f"{command_line.__module__}.os", SimpleNamespace(name=system))
    assert command_line("resume", "my run", 3) == expected
