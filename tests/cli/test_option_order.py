"""-f, -p, -d and -u reach a command in the order given, however they are spelt."""

from pathlib import Path

import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpsfs.cli.main import main
from gpsfs.cli.option_order import options_in_order
from tests.support import cli

FLAGS = {"file": "f", "param": "p", "define": "d", "undefine": "u"}
SPELLINGS = [
    ["-{letter}", "{value}"],
    ["-{letter}{value}"],
    ["-q{letter}", "{value}"],
    ["-q{letter}{value}"],
    ["--{name}", "{value}"],
    ["--{name}={value}"],
]
VALUES = ["a", "a=1", "=", "a b", "-", "--", "-p", "--file=x", "-h"]
# Words between the options, some of which look like one.
OTHER_WORDS = [[], ["a.yaml"], ["-"], ["-q"], ["--out", "-p"], ["-cp"], ["--seed=-f"]]


def parse_run(words):
    return main.commands["run"].make_context("run", list(words)).params["given"]


@st.composite
def command_lines(draw):
    """The words of a command line, and the name and value of each option in it."""
    options = draw(st.lists(st.tuples(st.sampled_from(list(FLAGS)), st.sampled_from(VALUES))))
    words = []
    for name, value in options:
        for template in draw(st.sampled_from(SPELLINGS)):
            words.append(template.format(name=name, letter=FLAGS[name], value=value))
        words += draw(st.sampled_from(OTHER_WORDS))
    return words, options


@given(command_lines())
def test_options_keep_their_order(command_line):
    words, options = command_line
    assert parse_run(words).options == options


@given(command_lines())
def test_click_reads_the_same_values(command_line):
    words, _ = command_line
    repeatable = [
        click.Option([f"-{letter}", f"--{name}"], multiple=True) for name, letter in FLAGS.items()
    ]
    others = [parameter for parameter in main.commands["run"].params if parameter.expose_value]
    command = click.Command("run", params=[*repeatable, *others])

    ours = options_in_order(command, words)
    clicks = command.make_context("run", list(words)).params
    for name in FLAGS:
        assert tuple(option.value for option in ours if option.name == name) == clicks[name]


def test_words_after_two_dashes_are_files():
    parameters = parse_run(["--param=", "--", "-p", "a=1"])
    assert parameters.options == [("param", "")]
    assert parameters.files == [Path("-p"), Path("a=1")]


@pytest.mark.parametrize("name", main.commands)
def test_every_option_of_a_command_can_be_read_again(name):
    assert options_in_order(main.commands[name], []) == []


def test_the_shell_can_complete_an_unfinished_line():
    completion = {
        "_GPSFS_COMPLETE": "bash_complete",
        "COMP_WORDS": "gpsfs run --unknown --over",
        "COMP_CWORD": "3",
    }
    assert cli(env=completion).stdout == "plain,--overwrite\n"
