"""Plug-ins in files: mistakes in them, edits to them, and runs that repeat."""

import re
import shutil
import signal
from pathlib import Path

import pytest

import gpsfs
from gpsfs.runs.storage.checkpoint import encode_checkpoint, read_checkpoint
from tests.support import EIG10, ROOT, SMALL, cli, launch, lines_in, refusal, wait_until, write

ALL_KINDS = f"""
include: {EIG10}
plugins: [own/lean_tournament.py, own/permutation.py, own/clearing.py, own/fair_competition.py,
  own/crowding.py, own/diversity.py, own/careless.py]
popsize: 90
max_generations: 40
multiple.subpops: 3
breed:
  - {{operator: "crossover, select=(lean_tournament, size=4)", rate: 0.6}}
  - {{operator: "permutation, select=lean_tournament", rate: 0.2}}
  - {{operator: "careless, depth=2", rate: 0.2}}
sharing: clearing, winners=5
survival: crowding
migration: {{rule: fair_competition, interval: 3}}
hook: diversity, least=0
output.lineage: on
"""
CARELESS = """import random
import numpy as np
import gpsfs
from helper import LEAST

@gpsfs.operator
def careless(tree, depth: int):
    node = random.randrange(LEAST, len(tree)) if np.random.random() < 0.5 else tree.point
    return tree.replace(node, tree.grow(tree[node].type, depth))
"""


@pytest.fixture
def file():
    shutil.copytree(ROOT / "examples" / "plugins", "own")
    write("own/careless.py", CARELESS)
    write("own/helper.py", "LEAST = 1")
    return write("all.yaml", ALL_KINDS)


def logs(folder):
    return [Path(folder, name).read_bytes() for name in ("stats.csv", "lineage.csv")]


def test_runs_repeat_over_workers_batches_studies_and_kills(file):
    gpsfs.run(file, out="one", workers=1)
    gpsfs.run(file, out="two", workers=2)
    gpsfs.run_seeds(file, seeds="1-2", out="batch", workers=2)
    gpsfs.run_study({"base": file, "seeds": "1"}, out="study")

    process = launch("run", file, "--out", "killed", "-p", "max_generations=100000")
    wait_until(lambda: lines_in("killed/stats.csv") > 4 * 5, process)
    process.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    process.communicate()
    reached = max(lines_in("killed/stats.csv") // 4, 40)
    gpsfs.resume("killed", {"max_generations": reached + 1})

    for folder in ("two", "batch/seed-1", "study/seed-1"):
        assert logs(folder) == logs("one"), folder
    assert logs("batch/seed-2") != logs("one")
    gpsfs.resume("one", {"max_generations": reached + 1})
    assert logs("killed") == logs("one")


@pytest.mark.parametrize("edited", ["clearing.py", "helper.py"])
def test_an_edit_is_noticed(file, edited):
    gpsfs.run(file, {"max_generations": 2}, out="run")
    with Path("own", edited).open("a") as source:
        source.write("\n# edited")
    with pytest.raises(gpsfs.InputError, match=f"{edited} has changed since the run started"):
        gpsfs.resume("run", {"max_generations": 4})
    assert gpsfs.resume("run", {"max_generations": 4}, accept_edits=True).generations == 4


def test_a_run_moves_along_with_its_plug_ins(file):
    gpsfs.run(file, {"max_generations": 2}, out="run")
    Path("moved").mkdir()
    for name in ("run", "own"):
        Path(name).rename(Path("moved", name))
    assert gpsfs.resume("moved/run", {"max_generations": 4}).generations == 4


def test_reading_a_run_executes_no_plug_in(file):
    gpsfs.run(file, {"max_generations": 2}, out="run")
    write("own/clearing.py", "open('executed', 'w').close()")
    assert len(gpsfs.read_result("run").population()["tree"]) == 90
    assert ".end" in gpsfs.export("run", "spice")
    gpsfs.report("run")
    assert not Path("executed").exists()


def test_the_key_reference_lists_them(file):
    output = cli("keys", file).output
    assert "lean_tournament, size" in output
    assert "of equals, the one with the fewest nodes" in " ".join(output.split())


def test_one_from_python_works_in_a_batch_and_an_edit_to_it_is_noticed():
    def keys(power):
        @gpsfs.sharing
        def by_size(group):
            return group.cost * group.nodes**power

        return {"sharing": by_size}

    gpsfs.run_seeds(EIG10, SMALL, keys(0.1), seeds="1-2", out="batch", workers=2)
    gpsfs.run(EIG10, SMALL, keys(0.1), {"max_generations": 5}, out="run")
    with pytest.raises(gpsfs.InputError, match=r"passed from Python.*'plugins': \[by_size\]"):
        gpsfs.resume("run", SMALL)
    with pytest.raises(gpsfs.InputError, match="by_size has changed"):
        gpsfs.resume("run", SMALL, keys(0.2))
    gpsfs.resume("run", {"max_generations": 20}, keys(0.1))
    assert Path("run/stats.csv").read_bytes() == Path("batch/seed-1/stats.csv").read_bytes()


KEYS = {
    "selection": {"breed[1].operator": "crossover, select=mine"},
    "operator": {"breed[1].operator": "mine"},
    "sharing": {"sharing": "mine"},
    "survival": {"survival": "mine"},
    "migration": {"migration": {"rule": "mine", "interval": 1}},
    "hook": {"hook": "mine"},
}


def plugin(kind, parameters, *lines):
    body = "".join(f"    {line}\n" for line in lines)
    source = f"import gpsfs\nimport numpy as np\n@gpsfs.{kind}\ndef mine({parameters}):\n{body}"
    return {"plugins": write("mine.py", source)} | KEYS[kind]


@pytest.mark.parametrize(
    ("kind", "parameters", "returned", "message"),
    [
        ("selection", "group, count", "[0]", "must return count = .* individuals, not 1"),
        ("selection", "group, count", "[len(group)] * count", "have the numbers 0 to"),
        ("selection", "group, count", "group.cost[:count]", "the numbers of individuals"),
        ("selection", "group, count", "group.errors", r"(?s)line 5.*cases=True"),
        ("operator", "tree", "tree[1]", "of the type junction, but the tree .* needs"),
        (
            "operator",
            "tree",
            "tree.replace(1, tree[2 + len(tree[1]) - 1])",
            r"(?s)line 5.*its place needs the type",
        ),
        ("operator", "tree", "str(tree)", "must return a tree, not '"),
        ("operator", "mother, father", "mother", "must return two trees.*children=1"),
        ("sharing", "group", "group.cost[1:]", "a number for each of the 100"),
        ("sharing", "group", "group.cost * np.nan", "returned nan as the cost of individual 0"),
        ("survival", "group, count", "None", "the numbers of individuals"),
        ("migration", "group", "[[0], [1]]", "for each of the 1 subpop"),
        ("migration", "group", "[[0] * 101]", "101 members, but it holds 100"),
        ("hook", "group", "group.generation > 0 or None", "a dictionary .* not True; stop"),
        ("hook", "group", "{'a': 'b' if group.generation else 1}", "which is no number"),
        ("hook", "group", "{'=a,b': 1} if group.generation else None", "letters, digits and _"),
        ("hook", "group", "{'best': 1} if group.generation else None", "a column best of its own"),
        ("hook", "group", "{f'a{group.generation}': 1}", "has no column a1"),
    ],
)
def test_a_mistake_names_its_line_and_the_run_can_go_on(kind, parameters, returned, message):
    keys = plugin(kind, parameters, f"return {returned}")
    with pytest.raises(gpsfs.UserCodeError, match=message) as caught:
        gpsfs.run(EIG10, SMALL, keys, out="run")
    assert "mine.py:3: " in str(caught.value)
    assert "gpsfs resume run" in caught.value.__notes__[0]

    mended = {
        "selection": "[0] * count",
        "operator": parameters,
        "sharing": "group.cost",
        "survival": "range(count)",
        "migration": "[range(100)]",
        "hook": "None",
    }
    plugin(kind, parameters, f"return {mended[kind]}")
    result = gpsfs.resume("run", {"max_generations": 3}, accept_edits=True)
    assert result.statistics()["generation"].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("kind", "parameters", "keys", "message"),
    [
        ("selection", "group", {}, "mine.py:3: mine: such a plug-in takes (group, count, rng)"),
        ("sharing", "group, count, rng", {}, "count would be an option"),
        ("operator", "tree, select=3", {}, "an option select of its own"),
        ("sharing", "group, a: list[int]", {}, "the option a must be a bool"),
        ("sharing", "group, a: int", {}, "sharing.a: required"),
        ("sharing", "group, a=1", {"sharing": "mine, a=1.5"}, "expected a whole number"),
        ("sharing", "group, a=1", {"sharing": "mine, b=1"}, "no option 'b'; it has a"),
        ("sharing", "group", {"sharing": "yours"}, "unknown sharing rule 'yours'"),
        ("sharing", "group", {"survival": "mine"}, "its decorator says: sharing rule"),
        ("sharing", "group", {"plugins": "other.py"}, "there is no file"),
        ("sharing", "group", {"hook": print}, "mark print with one of"),
        ("operator", "tree", {"breed[1].operator": "mine, keep_trying=on"}, "no keep_trying"),
        ("migration", "group", {"migration.topology": "ring"}, "can't be used with"),
    ],
)
def test_a_bad_declaration_is_refused(kind, parameters, keys, message):
    assert message in refusal(EIG10, plugin(kind, parameters, "pass"), keys)


def test_options_of_every_type_arrive_and_are_saved():
    parameters = "group, Flag: bool = False, x=0.5, word='a', way: typing.Literal['Up', 'Down'] = 'Up', n: int | None = 3"
    keys = plugin(
        "hook", parameters, "assert (Flag, x, word, way, n) == (True, 2.0, 'b-1', 'Down', None)"
    )
    write("mine.py", "import typing; " + Path("mine.py").read_text())
    keys["hook"] = {"name": "Mine", "flag": "on", "x": 2, "word": "B-1", "way": "down", "n": "none"}
    gpsfs.run(EIG10, SMALL, keys, out="run")
    assert gpsfs.resume("run", {"max_generations": 21}).generations == 21


@pytest.mark.parametrize(
    ("kind", "parameters", "lines", "message"),
    [
        ("sharing", "group", "return OWN.random(9)\nOWN = np.random.default_rng()", "named rng"),
        ("sharing", "group", "return np.random.default_rng().random(9)", "named rng"),
        ("sharing", "group", "SEEN.append(1)\nSEEN = []", "named memory"),
        ("hook", "group, stop", "SEEN.append(1)\nSEEN = []", "named memory"),
        ("sharing", "group, cap=np.inf", "pass", "give cap its default, inf"),
    ],
)
def test_what_would_not_repeat_is_refused(kind, parameters, lines, message):
    error = refusal(EIG10, plugin(kind, parameters, lines))
    assert "mine.py:3: mine: " in error
    assert message in error


def test_the_memory_is_each_runs_own_and_outlives_a_stop():
    page = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(@gpsfs.hook.*?)```", page, re.DOTALL)
    write("mine.py", f"import numpy as np\nimport gpsfs\n{code}")
    keys = {"plugins": "mine.py", "hook": "adapt", "breed[2].operator": "jitter"}
    gpsfs.run_seeds(EIG10, SMALL, keys, seeds="1-2", out="batch", workers=1)
    gpsfs.run(EIG10, SMALL, keys, {"max_generations": 7}, seed=2, out="run")
    sigmas = gpsfs.resume("run", {"max_generations": 20}).statistics()["sigma"]
    assert Path("run/stats.csv").read_bytes() == Path("batch/seed-2/stats.csv").read_bytes()
    assert set((sigmas[1:] / sigmas[:-1]).round(6)) == {0.9, 1.2}

    keys = plugin("hook", "group, memory", "memory['tree'] = group.tree(0)")
    with pytest.raises(gpsfs.UserCodeError, match=r"memory can hold numbers.*TreeView"):
        gpsfs.run_in_memory(EIG10, SMALL, keys)


def test_sets_of_trees_and_draws_within_numba_repeat_in_another_process():
    keys = plugin(
        "operator",
        "tree",
        "subtrees = list({tree.grow(tree[1].type, 2) for _ in range(4)})",
        "return tree.replace(1, subtrees[draw(len(subtrees))])\nimport numba\ndraw = numba.njit(lambda n: np.random.randint(n))",
    )
    gpsfs.run(EIG10, SMALL, keys, out="here")
    assert launch("run", "here/params.yaml", "--out", "there").wait() == 0
    assert Path("here/stats.csv").read_bytes() == Path("there/stats.csv").read_bytes()


def test_each_file_gets_its_own_modules_while_it_runs():
    for name, kind in (("a", "sharing"), ("b", "hook")):
        write(f"{name}/util.py", f"NAME = {name!r}")
        result = "group.cost" if kind == "sharing" else "None"
        body = f"import util; assert util.NAME == {name!r}; return {result}"
        write(f"{name}/p.py", f"import gpsfs\n@gpsfs.{kind}\ndef {name}(group): {body}")
    keys = {"plugins": ["a/p.py", "b/p.py"], "sharing": "a", "hook": "b"}
    assert gpsfs.run_in_memory(EIG10, SMALL, keys).generations == 20


def test_data_that_a_file_reads_counts_as_an_edit_and_options_can_then_change():
    write("k.txt", "3")
    keys = plugin(
        "hook",
        "group, n=0",
        "return {'k': K + n}\nimport pathlib\nK = int(pathlib.Path('k.txt').read_text())",
    )
    gpsfs.run(EIG10, SMALL, keys, {"max_generations": 0}, out="run")
    with pytest.raises(gpsfs.InputError, match="can't be changed in a resumed run"):
        gpsfs.resume("run", {"max_generations": 1, "hook.n": 1})
    write("k.txt", "50")
    with pytest.raises(gpsfs.InputError, match=r"the data of .*mine.py has changed"):
        gpsfs.resume("run", {"max_generations": 1})
    result = gpsfs.resume("run", {"max_generations": 1, "hook.n": 1}, accept_edits=True)
    assert result.statistics()["k"].tolist() == [3, 51]


def test_no_checkpoint_makes_its_reader_run_code():
    keys = plugin("hook", "group", "pass")
    gpsfs.run(EIG10, SMALL, keys, {"checkpoint.interval": 5}, out="run")
    write("mine.py", "open('executed', 'w').close()")
    *_, older, newest = sorted(Path("run/checkpoints").iterdir())
    newest.unlink()  # as after a kill
    assert len(gpsfs.read_result("run").population()["tree"]) == 100

    checkpoint = read_checkpoint(older)
    settings = checkpoint.provenance.settings
    settings["Plugins"] = settings.pop("plugins")
    older.write_bytes(b"".join(encode_checkpoint(checkpoint._replace(terms=None))))
    with pytest.raises(gpsfs.InputError, match="without running the run's own code"):
        gpsfs.read_result("run").population()
    assert not Path("executed").exists()
