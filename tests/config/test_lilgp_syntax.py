import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gpsfs.config.entries import format_key
from gpsfs.config.lilgp_syntax import read_lilgp
from gpsfs.runs.configuration.reference import known_keys
from tests.support import cli, refusal, write

BASE = "problem = regression\npop_size = 10\nmax_generations = 1\n"


def values(text, *symbols):
    return {format_key(entry.path): entry.value for entry in read_lilgp(text, "f", set(symbols))}


def checked(*words):
    done = cli("check", *words)
    assert done.exit_code == 0, done.output
    return yaml.safe_load(done.stdout)


def test_comments_continuations_and_the_last_setting():
    text = "A = 1 # one\r\n; b = 2\r\nc = x, \\ ; more\r\n\r\n  # skipped\r\n y=(1)\r\na=3"
    assert values(text) == {"a": "3", "c": "x,  y=(1)"}


def test_directives_do_not_nest():
    text = "%define A\n%ifdef B\nb=1\n%define C\n%ifndef B\nn=1\n%ifdef A\na=1\n%ifdef C\nc=1\n%endif\n%undefine A\n%ifdef A\nz=1"
    assert set(values(text)) == {"n", "a"}
    assert set(values(text, "B")) == {"b", "a", "c"}


def test_flags_apply_in_the_order_given():
    write("a", BASE + "elitism = 1\n%ifdef X\nrandom_seed = 7\n%endif")
    assert checked("-p", "elitism=2", "-f", "a")["elitism"] == 1
    assert checked("-f", "a", "-p", "elitism=2")["elitism"] == 2
    assert checked("-p", "elitism=2", "a")["elitism"] == 2
    assert checked("-dX", "-f", "a")["random_seed"] == 7
    assert checked("-f", "a", "-dX")["random_seed"] == 1
    assert checked("-dX", "-uX", "-f", "a")["random_seed"] == 1
    assert checked("a", "-dX")["random_seed"] == 7


def test_input_file_is_read_when_none_is_named():
    write("input.file", BASE + "output.basename =\n")
    assert checked()["output"]["basename"] == "input"


def test_the_keys_of_forks_are_ignored_with_a_warning_but_slips_are_refused():
    done = cli("check", write("f", BASE + "num_threads = 4\ncheckpoint.compress = rm -r %s"))
    assert done.exit_code == 0
    assert "f:4: num_threads" in done.stderr
    assert "never runs" in done.stderr

    message = refusal(write("f", BASE + "max_dept = 4"))
    assert "f:4: max_dept: unknown key; the nearest is max_depth" in message


def test_phases_and_exchanges_past_their_count_are_ignored():
    text = "breed_phases = 1\nbreed[1].operator = crossover\nbreed[1].rate = 1\nbreed[2].operator = regrow\n"
    resolved = checked(write("f", BASE + text + "multiple.exchanges = 0\nexch[1].to = 9"))
    assert (len(resolved["breed"]), resolved["exch"]) == (1, [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("random_seed = $SEED", "f:4: random_seed"),
        ("just words", "f:4: expected 'name = value'"),
        ("%ifdef", "f:4"),
        ("a: 1", ".yaml"),
        ("a[ = 1", "not a valid key"),
    ],
)
def test_bad_lines_are_refused(text, expected):
    assert expected in refusal(write("f", BASE + text))


NAMES = st.from_regex(r"[a-z]{1,5}(\[[1-9]\])?(\.[a-z_]{1,5})?", fullmatch=True)
BLANKS = st.sampled_from(["", " ", "\t", " \\\n", "\\ # x\n\n;y\n"])


@given(
    st.dictionaries(NAMES, st.from_regex(r"[a-z0-9(),=]{1,9}", fullmatch=True), max_size=5),
    BLANKS,
    BLANKS,
    st.sampled_from(["\n", "\r\n", " # c = 1\n\n", ";\r"]),
)
def test_layout_never_changes_the_meaning(settings, before, after, ending):
    lines = [f"{name}{before}={after}{value}{ending}" for name, value in settings.items()]
    assert values("".join(lines)) == settings


KEYS = [known.key.replace("N", number) for known in known_keys(None) for number in "012"]
VALUES = [
    "",
    "0",
    "1",
    "2",
    "-1",
    "1e400",
    "on",
    "2-6",
    "as0",
    "best",
    "crossover, tree1=1",
    "(",
    "x=",
    "ring",
    "nan",
]


@settings(max_examples=300)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([*KEYS, "init", "breed", "exch[1]", "subpop"]), st.sampled_from(VALUES)
        ),
        max_size=4,
    )
)
def test_any_mix_of_keys_and_values_loads_or_is_refused_cleanly(tmp_path_factory, pairs):
    file = tmp_path_factory.getbasetemp() / "fuzz"
    file.write_text(BASE + "".join(f"{key} = {value}\n" for key, value in pairs))
    done = cli("check", file)
    assert done.exit_code in (0, 2)
    assert "Traceback" not in done.output
