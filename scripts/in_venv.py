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

ROOT = Path(__file__).resolve().parents[1]
HOME = ROOT / ".venv"
PROGRAMS = HOME / ("Scripts" if os.name == "nt" else "bin")
EXTRAS = {"gpsfs": "", "pytest": "[test]"}


def set_up(extras):
    stamp = HOME / f"installed{extras}"
    wanted = f"{ROOT}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing gpsfs{extras} into {HOME} ...", file=sys.stderr)
    if not shutil.which("pip", path=PROGRAMS):
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    python = shutil.which("python", path=PROGRAMS)
    install = ["install", "--quiet", "--disable-pip-version-check", "--editable", f".{extras}"]
    if subprocess.run([python, "-m", "pip", *install], cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("The installation failed; pip's message is above.")
    subprocess.run([python, "-m", "compileall", "-q", ROOT / "gpsfs"])
    stamp.write_bytes(wanted)


def main(command):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("gpsfs needs Python 3.11 or newer.")
    if not command:
        sys.exit(__doc__)
    set_up(EXTRAS.get(command[0], "[test,lint]"))
    os.environ["PATH"] = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
    if not (program := shutil.which(command[0])):
        sys.exit(f"There is no command {command[0]}.")
    if os.name == "nt":
        sys.exit(subprocess.call([program, *command[1:]]))
    os.execv(program, [program, *command[1:]])  # so that signals reach the command itself


if __name__ == "__main__":
    main(sys.argv[1:])
