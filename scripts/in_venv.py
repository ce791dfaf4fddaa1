"""Run a command in this clone's virtual environment, .venv, and set that up first if need be.

python3 scripts/in_venv.py gpsfs run params/eig10.yaml
python3 scripts/in_venv.py pytest
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

IS_WINDOWS = os.name == "nt"
ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
VENV_PROGRAMS = VENV / ("Scripts" if IS_WINDOWS else "bin")

# The extras of pyproject.toml that a command needs. Any other command gets all the tools.
EXTRAS_BY_COMMAND = {"gpsfs": "", "pytest": "[test]"}
ALL_EXTRAS = "[test,lint]"


def ensure_installed(extras):
    """Install gpsfs with these extras, unless that was done for this folder and pyproject.toml."""
    record = VENV / f"installed{extras}"
    record_of_all = VENV / f"installed{ALL_EXTRAS}"
    installed_for = f"{ROOT}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    for each in (record, record_of_all):
        if each.exists() and each.read_bytes() == installed_for:
            return
    install(extras)
    record.write_bytes(installed_for)


def install(extras):
    """Make the environment if there is none, and install this clone into it, or exit."""
    print(f"Installing gpsfs{extras} into {VENV} ...", file=sys.stderr)
    if not shutil.which("pip", path=VENV_PROGRAMS):
        venv.create(VENV, with_pip=True, symlinks=not IS_WINDOWS)
    python = shutil.which("python", path=VENV_PROGRAMS)

    options = ["--quiet", "--disable-pip-version-check", "--editable", f".{extras}"]
    # Standard output is left to the command, since the user may be sending it to a file.
    pip = subprocess.run([python, "-m", "pip", "install", *options], cwd=ROOT, stdout=sys.stderr)
    if pip.returncode != 0:
        sys.exit("The installation failed; pip's message is above.")

    # pip writes no bytecode for an editable package.
    subprocess.run([python, "-m", "compileall", "-q", ROOT / "gpsfs"])


def main(command):
    """Run a command, given as a list of words, and exit with its status."""
    if sys.version_info < (3, 11):  # noqa: UP036 (any Python may have started this script)
        sys.exit("gpsfs needs Python 3.11 or newer.")
    if not command:
        sys.exit(__doc__)
    name, *arguments = command

    ensure_installed(EXTRAS_BY_COMMAND.get(name, ALL_EXTRAS))
    os.environ["PATH"] = f"{VENV_PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    program = shutil.which(name)
    if program is None:
        sys.exit(f"There is no command {name}.")

    if IS_WINDOWS:  # where a process can't be replaced by another
        sys.exit(subprocess.call([program, *arguments]))
    os.execv(program, [program, *arguments])  # so that signals reach the command itself


if __name__ == "__main__":
    main(sys.argv[1:])
