"""The order in which options were given.

click gathers values by option, and has no public way to tell `-p a=1 -f x` from `-f x -p a=1`. So
once click has accepted a command line, the standard library's optparse reads it again. click's
parser derives from optparse, and both split `-qpa=1`, `--file=x` and `--` in the same way.
"""

import optparse
from collections.abc import Sequence
from typing import NamedTuple

import click


class GivenOption(NamedTuple):
    """One use of an option."""

    name: str  # click's name for the option, whichever of its flags was typed
    value: str


def options_in_order(command: click.Command, words: Sequence[str]) -> list[GivenOption]:
    """Return each option that has a value in `words`, a valid command line for `command`."""
    given: list[GivenOption] = []

    # optparse passes the first four arguments to every callback, and then its `callback_args`.
    def record(option: optparse.Option, flag: str, value: str, parser: object, name: str) -> None:
        given.append(GivenOption(name, value))

    parser = optparse.OptionParser(add_help_option=False)
    for parameter in command.params:
        if not isinstance(parameter, click.Option):
            continue
        declared = parameter.to_info_dict()
        flags = [*declared["opts"], *declared["secondary_opts"]]
        if declared["is_flag"] or declared["count"]:
            parser.add_option(*flags, action="store_true")
        else:
            parser.add_option(
                *flags,
                type="string",
                action="callback",
                callback=record,
                callback_args=(declared["name"],),
            )

    parser.parse_args(list(words))
    return given
