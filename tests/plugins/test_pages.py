"""The pages on plug-ins, objectives and DEAP show the shipped examples, and these work."""

import re

import pandas as pd
import pytest

import gpsfs
from tests.support import ROOT, cli, write

PAGES = {path.stem: path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md")}
EXAMPLES = [
    *sorted((ROOT / "examples" / "plugins").glob("*.py")),
    ROOT / "examples" / "detector.py",
    ROOT / "examples" / "holdout.py",
]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_short_and_shown_whole(example):
    source = example.read_text(encoding="utf-8")
    assert len(source.splitlines()) <= 30
    assert any(source in blocks(page, "python") for page in PAGES)


@pytest.mark.parametrize(
    "text",
    [text for text in blocks("plugins", "yaml") + blocks("watching", "yaml") if "include" in text],
    ids=lambda text: re.search(r"(\w+)\.py", text)[1],
)
def test_a_plug_in_changes_the_statistics_of_the_file_that_it_is_added_to(text):
    cli("init")
    short = {"popsize": 200, "max_generations": 12, "stop_on_solution": False}
    lines = [line for line in text.splitlines() if line.startswith(("include", "multiple"))]
    plain = gpsfs.run_in_memory(write("plain.yaml", "\n".join(lines)), short)
    result = gpsfs.run_in_memory(write("own.yaml", text), short)
    assert result.generations == 12
    assert result.files["stats.csv"] != plain.files["stats.csv"]


def test_a_permutation_keeps_the_nodes_of_its_parent():
    keys = {
        "plugins": ROOT / "examples" / "plugins" / "permutation.py",
        "problem": "twobox",
        "pop_size": 100,
        "breed": [{"operator": "permutation", "rate": 1}],
    }
    parents, children = (
        pd.DataFrame(gpsfs.run_in_memory(keys, {"max_generations": last}).population())
        for last in (0, 1)
    )
    pairs = list(zip(parents["tree"][children["parent"]], children["tree"], strict=True))
    assert all(sorted(parent) == sorted(child) for parent, child in pairs)
    assert sum(parent != child for parent, child in pairs) > 50


def test_the_page_on_watching_finds_how_often_each_operator_improves():
    cli("init")
    scope = {}
    exec(blocks("watching", "python")[-1], scope)
    assert len(scope["population"]) == gpsfs.read_result("runs/watched").individuals
    assert 0 < scope["is_better"].mean() < 0.5


def test_the_problem_from_deap_gives_a_program_with_the_error_that_it_reports():
    (code,) = blocks("from-deap", "python")
    scope = {"__name__": "__main__"}
    exec(compile(code, write("script.py", code), "exec"), scope)
    program = gpsfs.load_program(scope["result"], {"problem": scope["cubic"]})
    misses = [program(step / 10) - ((step / 10) ** 3 + step / 10) for step in range(-10, 11)]
    assert sum(miss**2 for miss in misses) == pytest.approx(scope["result"].fitness)
    assert scope["result"].fitness < 0.1


def test_deaps_way_to_lower_the_size_too_is_not_taken_for_hits():
    (code,) = blocks("from-deap", "python")
    problem = code[: code.index("keys = ")].replace("** 2)\n", "** 2), len(program)\n")
    keys = {"problem": write("cubic.py", problem), "pop_size": 50, "max_generations": 1}
    with pytest.raises(gpsfs.UserCodeError, match=r"cubic.py:18: .*objectives: \[fitness, size\]"):
        gpsfs.run_in_memory(keys)
