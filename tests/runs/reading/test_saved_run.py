"""Reading a run executes none of its code, and needs as little of its inputs as it can."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import gpsfs
from tests.runs.helpers import SUMS_KEYS, SUMS_PROBLEM
from tests.support import ROOT, cli, write


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_folder_that_someone_sent_runs_nothing(is_finished):
    keys = SUMS_KEYS | {"problem": write("sent.py", SUMS_PROBLEM), "tune.enabled": True}
    result = gpsfs.run(keys, out="sent", workers=1)
    size, *_, trees = Path("sent/front.csv").read_text().splitlines()[1].split(",")
    Path("ran").unlink()
    if is_finished:
        assert gpsfs.read_result("sent").best == result.best
    else:
        Path("sent/result.json").unlink()

    assert gpsfs.export("sent", "sexpr").splitlines() == result.best.trees
    assert gpsfs.export("sent", "sexpr", size=int(size)).split() == trees.split()
    texts = ElementTree.fromstring(gpsfs.export("sent", "svg")).findall(".//{*}text")
    assert len(texts) == result.best.nodes + 2
    assert "TWICE:" in [each.text for each in texts]
    assert gpsfs.export("sent", "dot").count("->") == result.best.nodes
    assert 'alt="The best individual"' in gpsfs.report("sent").read_text("utf-8")
    assert "-p problem=FILE" in cli("export", "sent", "--format", "spice").stderr
    assert "no model" in cli("predict", "sent", write("d.csv", "x\n1\n")).stderr
    write("sent/more.yaml", "problem: ../sent.py")
    text = Path("sent/params.yaml").read_text()
    write("sent/params.yaml", text.replace("\nproblem: ", "\ninclude: more.yaml\n#"))
    assert cli("export", "sent", "--format", "svg").exit_code == 0
    assert not Path("ran").exists()

    assert cli("export", "sent", "--format", "svg", "-p", "problem=sent.py").exit_code == 0
    assert Path("ran").exists()


def test_a_run_whose_data_is_gone_says_which_formats_it_can_still_give():
    rows = "".join(f"{x},{x * x}\n" for x in range(30))
    keys = {"app.data": write("d.csv", "x,y\n" + rows), "app.target": "y", "max_generations": 1}
    gpsfs.run(ROOT / "params/formula.yaml", keys, out="out")
    Path("d.csv").unlink()

    refused = cli("export", "out", "--format", "nonsense")
    assert refused.exit_code == 2
    assert "d.csv" in refused.stderr
    formats = re.search("can still give (.*); not 'nonsense'", refused.stderr)[1].split(", ")
    assert {"sexpr", "latex"} <= set(formats)
    for name in formats:
        assert gpsfs.export("out", name)
