r"""lil-gp's parameter files as entries.

    pop_size = 500                     # a comment starts with # or ;
    %ifdef FAST
    max_generations = 10
    %endif
    breed[1].operator = crossover, \
        select=fitness

A file is read in three passes: drop the comments and what the directives leave out, join the
continued lines, and split each setting at its `=`.
"""

import re
from collections.abc import Iterable, Iterator

from gpsfs.config.entries import KeyEntry, parse_key, text_entry
from gpsfs.config.errors import Fault, InputError, Origin, quoted, raise_faults

_LINE_END = re.compile(r"\r\n|\r|\n")
_COMMENT = re.compile(r"[#;].*")

# lil-gp looks only at how a directive starts, so the space before a symbol is optional, and
# anything may follow %endif.
_DIRECTIVE = re.compile(
    r"%(?P<name>ifdef|ifndef|define|undefine)\s*(?P<symbol>\S.*)", re.IGNORECASE
)
_ENDIF = re.compile(r"%endif", re.IGNORECASE)
_KNOWN_DIRECTIVES = "%define, %undefine, %ifdef or %ifndef with a symbol, or %endif"

# In the values of these keys, the end of a continued line parts two options as a comma does.
_METHOD_STEPS = {"operator", "toselect", "fromselect", "fromselect.tree"}


def read_lilgp(text: str, source: str, symbols: set[str]) -> list[KeyEntry]:
    """Return the entries of a file's text, or raise an `InputError` that names every bad line.

    `source` is the file's name in messages. `symbols` are those that `%ifdef` tests, and the file's
    own `%define` and `%undefine` change that set in place.
    """
    entries: list[KeyEntry] = []
    faults: list[Fault] = []
    lines = _active_lines(text, source, symbols, faults)
    for origin, setting in _join_continued(lines):
        try:
            entries.append(_parse_setting(setting, origin))
        except InputError as error:
            faults += error.faults
    raise_faults(faults)
    return entries


def _active_lines(
    text: str, source: str, symbols: set[str], faults: list[Fault]
) -> Iterator[tuple[Origin, str]]:
    """Yield the lines that the directives leave in, without comments. Bad ones go to `faults`.

    As in lil-gp, conditions don't nest: each ends the one before it. A directive may stand between
    the lines of one continued setting.
    """
    is_skipping = False
    for number, whole_line in enumerate(_LINE_END.split(text), start=1):
        origin = Origin(source, number)
        line = _COMMENT.sub("", whole_line).rstrip()
        directive, symbol = _parse_directive(line)

        if directive == "ifdef":
            is_skipping = symbol not in symbols
        elif directive == "ifndef":
            is_skipping = symbol in symbols
        elif directive == "endif":
            is_skipping = False
        elif is_skipping or not line:
            continue
        elif directive == "define":
            symbols.add(symbol)
        elif directive == "undefine":
            symbols.discard(symbol)
        elif line.startswith("%"):
            faults.append(Fault(f"expected {_KNOWN_DIRECTIVES}, not {quoted(line)}", origin=origin))
        else:
            yield origin, line


def _parse_directive(line: str) -> tuple[str, str]:
    """Return a directive's name and its symbol. Both are empty if the line is no directive."""
    if _ENDIF.match(line):
        return "endif", ""
    if match := _DIRECTIVE.fullmatch(line):
        return match["name"].lower(), match["symbol"]
    return "", ""


def _join_continued(lines: Iterable[tuple[Origin, str]]) -> Iterator[tuple[Origin, str]]:
    """Yield where each setting starts, and its text with a line break for each final backslash."""
    parts: list[str] = []
    for origin, line in lines:
        if not parts:
            start = origin
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield start, "\n".join(parts)
            parts = []
    if parts:  # the last line ends in a backslash
        yield start, "\n".join(parts)


def _parse_setting(setting: str, origin: Origin) -> KeyEntry:
    key, equals, value = setting.partition("=")
    looks_like_yaml = ":" in key
    if not equals or looks_like_yaml:
        cause = f"expected 'name = value', not {quoted(setting.strip())}"
        if setting.lstrip().startswith("%"):
            cause += "; a directive starts in column one"
        elif looks_like_yaml:
            cause += "; the name of a YAML file ends in .yaml"
        raise InputError(Fault(cause, origin=origin))

    path = parse_key(key.replace("\n", ""), origin)
    is_method = any(step in _METHOD_STEPS for step in path)
    if not is_method:
        value = value.replace("\n", "")
    return text_entry(path, value, origin)._replace(is_lilgp_syntax=True)
