"""Settings that lil-gp 1.0 runs, each with the plainer setting that means the same."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.config.methods import parse_method
from tests.support import cli, refusal, write

BASE = """problem = lawnmower
app.use_adfs = 0
pop_size = 10
max_generations = 1
breed_phases = 1
breed[1].operator = crossover, select=fitness
breed[1].rate = 1
"""
OPERATOR = "breed[1].operator = "
TOURNAMENT = OPERATOR + "crossover, select=(tournament, size=3), keep_trying=on"
EXCHANGE = """multiple.exch_gen = 1
multiple.exchanges = 1
exch[1].to = 2
exch[1].toselect = worst
exch[1].fromselect = best
exch[1].count = 1
"""
TWO = "multiple.subpops = 2\n" + EXCHANGE
WHOLE = TWO + "exch[1].from = 1\n"
BY_TREE = TWO + "exch[1].from.tree[0] = 1\n"

WITHOUT_WARNING = [
    ("max_depth = 5\nmax_depth = -1", ""),
    ("max_nodes = -1", ""),
    ("max_nodes = -20", ""),
    (
        "tree[0].max_nodes = -1\ntree[0].max_depth = -1\nmax_depth = 9",
        "tree[0].max_nodes = none\nmax_depth = 9",
    ),
    ("checkpoint.interval = -1", "checkpoint.interval = 0"),
    (OPERATOR + "crossover \\\n select=(tournament, size=3) \\\n keep_trying=on", TOURNAMENT),
    (
        OPERATOR + "crossover, keep_trying=on \\\n select= \\\n (tournament, \\\n size=3)",
        TOURNAMENT,
    ),
    (OPERATOR + "crossover, select=(tournament, size=3) keep_trying=on", TOURNAMENT),
    (OPERATOR + "crossover, select(tournament, size(3)), keep_trying, on", TOURNAMENT),
    (
        WHOLE + "exch[1].toselect = tournament \\\n size=3",
        WHOLE + "exch[1].toselect = tournament, size=3",
    ),
    (
        OPERATOR
        + "crossover, \\\n%ifdef A\nselect=best\n%ifndef A\nselect=(tournament, size=3), \\\n%endif\nkeep_trying=on",
        TOURNAMENT,
    ),
    ("%ifdef A\nmax_depth = 8\n%endif A\nmax_nodes = 500", "max_nodes = 500"),
    ("%ifdef A\n%pragma\nmax_depth = \\\n%endif\nmax_nodes = 500", "max_nodes = 500"),
    ("%define two words\n%ifdeftwo words\nmax_nodes = 500", "max_nodes = 500"),
]
WITH_WARNING = [
    (
        EXCHANGE + "exch[1].from = 1",
        "multiple.exch_gen = 1",
        "f:10: exch: ignored, since there is only one",
    ),
    ("multiple.exchanges = 3", "", "multiple.exchanges: ignored"),
    ("multiple.exch_gen = 0", "", "multiple.exch_gen: ignored"),
    ("subpop[2].breed[1].operator = regrow", "", "f:8: subpop[2]: ignored"),
    (WHOLE + "subpop[3].breed[1].rate = 2", WHOLE, "subpop[3]: ignored, since there are only 2"),
    (
        "tree[1].max_nodes = 40\ntree[0].max_depth = 9",
        "tree[0].max_depth = 9",
        "f:8: tree[1]: ignored, since this problem has 1 tree",
    ),
    ("init.tree[2].method = grow", "", "init.tree[2]: ignored"),
    (BY_TREE + "exch[1].fromselect.tree[1] = as_0", BY_TREE, "exch[1].fromselect.tree[1]: ignored"),
    (WHOLE + "exch[1].from.tree[0] = 2", WHOLE, "exch[1].from.tree: ignored"),
    ("breed[2].rate = 1", "", "f:8: breed[2]: ignored, since breed_phases is 1"),
    (
        "checkpoint.filename = out/a%d.ckp",
        "checkpoint.filename = a%d.ckp",
        "f:8: checkpoint.filename: read as a%d.ckp",
    ),
    ("checkpoint.filename = ..\\x\\a%d", "checkpoint.filename = a%d", "the run's checkpoints/"),
    ("checkpoint.filename = out/last.ckp", "checkpoint.filename = last%06d.ckp", "its own name"),
    ("output.basename = out/lawn", "output.basename = lawn", "--out chooses the folder"),
    ("output.bestn = 0", "", "output.bestn: read as 1"),
    ("max_nodes = 99999999", "max_nodes = 1000000", "read as 1000000"),
    ("random_seed = -1", "random_seed = 4294967295", "read as 4294967295"),
]


def checked(text, *words):
    """The settings and the warnings that `gpsfs check` prints for BASE followed by `text`."""
    done = cli("check", write("f", BASE + text + "\n"), *words)
    assert done.exit_code == 0, done.output
    return yaml.safe_load(done.stdout), done.stderr


@pytest.mark.parametrize(("text", "plain"), WITHOUT_WARNING)
def test_other_spellings_mean_the_same(text, plain):
    settings, warnings = checked(text)
    plain_settings, _ = checked(plain)
    assert settings == plain_settings
    assert warnings == ""


@pytest.mark.parametrize(("text", "plain", "warning"), WITH_WARNING)
def test_what_has_no_effect_or_another_one_is_named(text, plain, warning):
    settings, warnings = checked(text)
    plain_settings, plain_warnings = checked(plain)
    assert settings == plain_settings
    assert plain_warnings == ""
    assert warning in warnings


def test_an_option_may_take_subpopulations_and_trees_away():
    text = WHOLE + "app.use_adfs = 1\ntree[2].max_depth = 9\nsubpop[2].breed[1].rate = 2"
    assert checked(text)[1] == ""
    fewer, _ = checked(text, "-p", "multiple.subpops=1", "-p", "app.use_adfs=0")
    assert fewer == checked("multiple.exch_gen = 1")[0]


def test_exchanges_that_lilgp_would_leave_out_are_named():
    settings, warnings = checked(WHOLE + "multiple.exchanges =")
    assert len(settings["exch"]) == 1
    assert "lil-gp uses none" in warnings


def test_an_exchange_within_one_subpopulation_is_kept():
    settings, warnings = checked(EXCHANGE + "exch[1].from = 1\nexch[1].to = 1")
    assert (len(settings["exch"]), warnings) == (1, "")


def test_a_folder_of_checkpoints_is_dropped_in_any_syntax():
    settings, warnings = checked("", "-p", "checkpoint.filename=/var/a%d")
    assert settings["checkpoint"]["filename"] == "a%d"
    assert "read as a%d" in warnings


LILGP_REFUSES = [
    (OPERATOR + "crossover, select=fitness, tree=(1,1,1)", "3 weights for this problem's 1 tree"),
    (OPERATOR + "mutation, select=fitness, tree1=1", "tree1: this problem has 1 tree"),
    (OPERATOR + "crossover select=fitness", "expected a name and then"),
    (OPERATOR + "crossover, select=fitness)", "parentheses"),
    (TWO + "exch[1].from = 3", "only 2 subpopulation"),
    ("max_nodes = 0", "at least 1"),
]


@pytest.mark.parametrize(("text", "expected"), LILGP_REFUSES)
def test_what_lilgp_refuses_stays_refused(text, expected):
    assert expected in refusal(write("f", BASE + text))


@pytest.mark.parametrize("key", ["tree[1].max_nodes", "init.tree[1].depth", "subpop[2].elitism"])
def test_outside_lilgp_files_an_absent_part_is_a_slip(key):
    assert key.rpartition(".")[0] in refusal(write("f", BASE), {key: 5})


WORDS = st.from_regex(r"[a-z][a-z0-9_.]{0,4}", fullmatch=True)


@given(
    WORDS, st.dictionaries(WORDS, WORDS, max_size=4), st.sampled_from([",", "\n", " ,\n ", ",,"])
)
def test_any_separator_gives_the_same_options(name, options, separator):
    pairs = [f"{option} = {value}" for option, value in options.items()]
    assert parse_method(separator.join([name, *pairs])) == (name, options)
    enclosed = [f"{option}=({value}, a=(b))" for option, value in options.items()]
    nested = {option: f"{value},a=(b)" for option, value in options.items()}
    assert parse_method(name + separator + " ".join(enclosed)) == (name, nested)
