from pathlib import Path

import pytest

import gpsfs
from tests.support import EIG10, ROOT, cli, refusal, write

BASE = "problem: regression\nmax_generations: 1\n"


def load(text, *later):
    return gpsfs.load(write("p.yaml", BASE + text), *later).settings


def test_scalars_are_text_until_a_keys_type_converts_them():
    settings = load(
        "pop_size: 1e4\nrandom_seed: 010\nsfs: {enabled: Yes, structure_rate: 1e-3}\noutput: {basename: 695e0514}"
    )
    assert settings.pop_size == 10_000
    assert settings.random_seed == 10
    assert settings.sfs.structure_rate == 0.001
    assert settings.output.basename == "695e0514"
    assert load("pop_size: 1\noutput.basename: no").output.basename == "no"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("pop_size: 10.5", "p.yaml:3: pop_size: expected a whole number"),
        ("pop_size: 1,000", "no separators"),
        ("pop_size: 0", "at least 1"),
        ("pop_size: 1e9", "the limit is 10,000,000"),
        ("pop_size: 5\ninit.depth: 2:6", "p.yaml:4: init.depth: expected a depth"),
        ("pop_size: 5\nPOP_SIZE: 6", "p.yaml:4: pop_size: given twice (also on line 3)"),
        ("pop_size: 5\ninit.depth: 3\ninit:\n  depth: 4", "p.yaml:6: init.depth: given twice"),
        ("include: p.yaml", "p.yaml:3: include: p.yaml includes itself"),
        ("include: gone.yaml", "p.yaml:3: can't read gone.yaml"),
        ("app.functions: [+, -, *, /]", "p.yaml:3: not valid YAML: put quotes around"),
        ("init:\n\tdepth: 3", "spaces, not tabs"),
        ("pop_size = 5\nelitism: 1", "not 'key = value'"),
        ("pop_sise: 5", "p.yaml:3: pop_sise: unknown key; the nearest is pop_size"),
        ("pop_size: 5\nalpha: 2", "the nearest is sfs.alpha"),
        ("pop_size: 5\nbreed: [{operator: crossover, rat: 1}]", "the nearest is breed[1].rate"),
        (
            "pop_size: 5\nbreed:\n- operator: mutation, select=(tournament, size=0)\n  rate: 1",
            "p.yaml:5: breed[1].operator.select.size",
        ),
        ("pop_size: 5\nbreed[1].operator: crossover, tree=(1,2)\nbreed[1].rate: 1", "2 weights"),
        ("pop_size: 5\nbreed[1].operator: crossover", "breed[1].rate: required"),
        ("pop_size: 5\nelitism: 6", "p.yaml:4: elitism"),
        ("pop_size: 5\ntree[1].max_nodes: 6", "has 1 tree"),
        ("pop_size: 5\npopsize: 6", "p.yaml:4: popsize: means a pop_size of 6"),
        ("popsize: 7\nmultiple.subpops: 2", "divided evenly"),
        ("pop_size: 5\noutput.basename: ../x", "can't be a file name"),
        ("pop_size: 5\noutput.basename: <b>", "can't be a file name"),
        ("pop_size: 5\ninit.individuals: [(sin X), (sin)]", "individual 2"),
        ("a: " + "[" * 1000 + "]" * 1000, "nest deeper"),
        ("a: &a [*a]", "nest deeper"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9)),
            "more than 200,000",
        ),
        ("#" * 1_000_001, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_files_are_refused_with_file_line_key_and_cause(text, expected):
    assert expected in refusal(write("p.yaml", BASE + text))


def test_all_faults_are_reported_together_and_nothing_is_written():
    write("p.yaml", "problem: eigenvalue\npop_size: x\nsfs: {alpha: -1}\napp: {targets: 3}")
    done = cli("run", "p.yaml", "-p", "elitism=many")
    places = [line.split(": ")[1:3] for line in done.stderr.splitlines()]
    assert sorted(map(tuple, places)) == [
        ("-p", "elitism"),
        ("p.yaml", "max_generations"),
        ("p.yaml:2", "pop_size"),
        ("p.yaml:3", "sfs.alpha"),
        ("p.yaml:4", "app.targets"),
    ]
    assert done.exit_code == 2
    assert list(Path().iterdir()) == [Path("p.yaml")]


def test_limits_that_no_tree_can_meet_are_refused():
    message = refusal(EIG10, {"max_nodes": 3})
    assert "max_nodes: no tree can meet 3; this problem needs at least 4" in message


@pytest.mark.parametrize(
    "text",
    [
        "breed[1].operator: Crossover, select=(tournament, size=3), internal=0.5,\nbreed[1].rate: 1",
        "BREED:\n- {operator: {name: crossover, select: {name: tournament, size: 3}, internal: .5}, rate: 1}\n-\n",
        "breed:\n- operator: crossover, select=tournament\n  rate: 1\nbreed[1].operator: {select.size: 3, internal: 0.5}",
    ],
)
def test_an_operator_is_a_string_or_a_mapping(text):
    (operator,) = load(f"pop_size: 5\n{text}").scheme(1).operators
    assert str(operator) == "crossover, select=(tournament, size=3), internal=0.5, keep_trying=off"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(encoding):
    text = Path(EIG10).read_text().replace("+-", "±").replace("\n", "\r\n")
    saved = write("eig10.yaml", text.encode(encoding))
    assert gpsfs.load(saved).resolved() == gpsfs.load(EIG10).resolved()


def test_later_sources_win_and_paths_are_relative_to_their_file():
    write("a/base.yaml", BASE + "popsize: 12\nmax_depth: 9\nbreed_phases: 1\nelitism: 2")
    write(
        "a/b/own.yaml",
        "include: ../base.yaml\nmultiple.subpops: 3\nmax_depth:\nbreed: [&p {operator: mutation, rate: 1}, {<<: *p, rate: 2}]",
    )
    settings = gpsfs.load("a/b/own.yaml", {"elitism": 1}).settings
    assert settings.pop_size == 4
    assert settings.max_depth is None
    assert settings.elitism == 1
    assert settings.output.basename == "own"
    assert settings.scheme(1).rates == (1, 2)
    assert gpsfs.load("a/b/own.yaml", {"pop_size": 5}).settings.pop_size == 5


NUMBERED_KEYS = {
    "multiple": {"subpops": 2, "exch_gen": 2},
    "exch[1]": {
        "to": 1,
        "count": 1,
        "from.tree[0]": 2,
        "fromselect.tree[1]": "as0",
        "toselect": "tournament, size=3",
    },
    "subpop[2].breed[2].operator": "mutation, tree=(1,2), depth=1-2",
    "breed[1].operator.tree1": 2,
    "tree[1].max_depth": 9,
    "init.tree[0].method": "grow",
    "checkpoint.interval": 5,
}


@pytest.mark.parametrize(
    "sources",
    [
        *([path] for path in sorted(ROOT.glob("params/*.yaml"))),
        [ROOT / "params/twobox.yaml", NUMBERED_KEYS],
    ],
    ids=lambda sources: sources[0].name,
)
def test_resolved_parameters_load_as_the_same_settings(sources):
    config = gpsfs.load(*sources)
    again = gpsfs.load(write("resolved.yaml", config.to_yaml()))
    assert (again.settings, again.resolved()) == (config.settings, config.resolved())


@pytest.mark.parametrize(("gap", "hint"), [("\xa0", "non-breaking"), ("", "a space after")])
def test_a_slip_in_the_first_line_is_named_there(gap, hint):
    message = refusal(write("a.yaml", f"pop_size:{gap}5\n{BASE}"))
    assert message.startswith("a.yaml:1:")
    assert hint in message


def test_a_merge_needs_keys():
    assert "a.yaml:1: expected keys after <<" in refusal(write("a.yaml", "<<: 3\n"))
