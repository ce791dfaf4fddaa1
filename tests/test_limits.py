"""Input beyond a stated limit is refused within a cap on memory and on processor time."""

import pytest

from tests.support import EIG10, ROOT, launch, write

resource = pytest.importorskip("resource")
ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}, *a{n - 1}]\n" for n in range(1, 14)
)
ANT, FORMULA = ROOT / "params/ant.yaml", ROOT / "params/formula.yaml"
TABLE = ("check", FORMULA, "-p", "app.target=y", "-p", "app.data=in")
FACTORS = "seeds: 1\nfactors:\n" + "".join(
    f"  k{n}: [1, 2, 3, 4, 5, 6, 7, 8, 9]\n" for n in range(12)
)
CASES = {
    "endless file": (("check", "/dev/zero"), "", "larger than"),
    "aliases": (("check", "in.yaml"), ALIASES, "200,000 values"),
    "nesting": (("check", "in.yaml"), "a: " + "[" * 200_000, "nest deeper"),
    "population": (("run", EIG10, "-p", "popsize=1e12"), "", "the limit is 10,000,000"),
    "full trees": (
        (
            "run",
            EIG10,
            "-p",
            "max_nodes=none",
            "-p",
            "max_depth=none",
            "-p",
            "init.depth=60",
            "-p",
            "init.method=full",
        ),
        "",
        "init",
    ),
    "seeds": (("run", EIG10, "--seeds", "1-1000000000000"), "", "at most 100,000"),
    "deep tree": (
        ("run", ROOT / "params/regression.yaml", "-p", "init.individuals=in.sexpr"),
        "(sin " * 60_000 + "X" + ")" * 60_000,
        "50,000",
    ),
    "trail": (("check", ANT, "-p", "app.trail=in"), "100000 100000\n#\n", "4,000,000"),
    "columns": (TABLE, "y" + ",x" * 6000 + "\n1" + ",1" * 6000, "5,000 columns"),
    "combinations": (("study", "in.yaml"), FACTORS, "the limit is 10,000"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # which leaves room for a compile


@pytest.mark.parametrize("case", CASES)
def test_refused(case):
    words, text, message = CASES[case]
    for name in ("in", "in.yaml", "in.sexpr"):
        write(name, text)
    process = launch(*words, preexec_fn=cap)
    output = process.communicate()[0]
    assert process.returncode == 2 and message in output, output[-2000:]
