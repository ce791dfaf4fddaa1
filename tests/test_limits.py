"""Input beyond a stated limit is refused within a cap on memory and on processor time."""

import shlex
from typing import NamedTuple

import pytest

from tests.support import ROOT, launch, write

resource = pytest.importorskip("resource")

MAX_BYTES = 2**30
MAX_SECONDS = 60  # which leaves room for a compile


class Case(NamedTuple):
    command: str  # in which {params} stands for the folder of the shipped parameter files
    message: str  # a part of the error
    text: str = ""  # of the files `in`, `in.yaml` and `in.sexpr`


def multiplying_aliases():
    """YAML of 14 lines, each of which stands for four times the values of the one before."""
    lines = ["a0: &a0 [x, x]"]
    for number in range(1, 14):
        aliases = ", ".join([f"*a{number - 1}"] * 4)
        lines.append(f"a{number}: &a{number} [{aliases}]")
    return "\n".join(lines)


def study_of_many_factors():
    factors = [f"  k{number}: [1, 2, 3, 4, 5, 6, 7, 8, 9]" for number in range(12)]
    return "\n".join(["seeds: 1", "factors:", *factors])


CASES = {
    "endless file": Case("check /dev/zero", "larger than"),
    "aliases": Case("check in.yaml", "200,000 values", text=multiplying_aliases()),
    "nesting": Case("check in.yaml", "nest deeper", text="a: " + "[" * 200_000),
    "population": Case("run {params}/eig10.yaml -p popsize=1e12", "the limit is 10,000,000"),
    "full trees": Case(
        "run {params}/eig10.yaml -p max_nodes=none -p max_depth=none"
        " -p init.depth=60 -p init.method=full",
        "init",
    ),
    "seeds": Case("run {params}/eig10.yaml --seeds 1-1000000000000", "at most 100,000"),
    "deep tree": Case(
        "run {params}/regression.yaml -p init.individuals=in.sexpr",
        "50,000",
        text="(sin " * 60_000 + "X" + ")" * 60_000,
    ),
    "trail": Case(
        "check {params}/ant.yaml -p app.trail=in", "4,000,000", text="100000 100000\n#\n"
    ),
    "columns": Case(
        "check {params}/formula.yaml -p app.target=y -p app.data=in",
        "5,000 columns",
        text="y" + ",x" * 6000 + "\n1" + ",1" * 6000,
    ),
    "combinations": Case("study in.yaml", "the limit is 10,000", text=study_of_many_factors()),
}


def limit_resources():
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))


@pytest.mark.parametrize("name", CASES)
def test_refused(name):
    case = CASES[name]
    for file in ("in", "in.yaml", "in.sexpr"):
        write(file, case.text)
    words = [word.format(params=ROOT / "params") for word in shlex.split(case.command)]

    process = launch(*words, preexec_fn=limit_resources)
    output, _ = process.communicate()
    assert process.returncode == 2, output[-2000:]
    assert case.message in output, output[-2000:]
