"""Reading a run executes none of its code, and needs as little of its inputs as it can."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

import gpsfs
from tests.runs.helpers import SUMS_KEYS, SUMS_PROBLEM
from tests.support import cli, write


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
