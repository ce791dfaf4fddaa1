"""lil-gp's parameter files as entries."""

import re
from collections.abc import Iterable, Iterator

from gpsfs.config.entries import Entry, parse_key, text_entry
from gpsfs.config.errors import Fault, InputError, Origin, quoted, refuse

# lil-gp looks only at how a directive starts, so anything may follow %endif.
_CONDITION = re.compile(r"%(?:(ifdef|ifndef)\s*(\S.*)|endif.*)", re.IGNORECASE)
_DEFINITION = re.compile(r"%(define|undefine)\s*(\S.*)", re.IGNORECASE)
# In the values of these keys, the end of a continued line parts two options as a comma does.
_METHOD_STEPS = {"operator", "toselect", "fromselect", "fromselect.tree"}


def read_lilgp(text: str, source: str, symbols: set[str]) -> list[Entry]:
    """`symbols` are those of `%ifdef`; the file's own `%define` and `%undefine` change them."""
    entries: list[Entry] = []
    faults: list[Fault] = []
    for origin, line in _joined(_active_lines(text, source, symbols, faults)):
        try:
            entries.append(_assignment(line, origin))
        except InputError as error:
            faults += error.faults
    refuse(faults)
    return entries


def _active_lines(
    text: str, source: str, symbols: set[str], faults: list[Fault]
) -> Iterator[tuple[Origin, str]]:
    """The lines that the directives leave in, without comments.

    As in lil-gp, a directive may stand between the lines of one continued setting.
    """
    is_skipping = False
    for number, whole_line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        origin = Origin(source, number)
        line = re.split(r"[#;]", whole_line, maxsplit=1)[0].rstrip()
        if condition := _CONDITION.fullmatch(line):
            is_skipping = not _holds(condition, symbols)
        elif is_skipping or not line:
            continue
        elif definition := _DEFINITION.fullmatch(line):
            _define(definition, symbols)
        elif line.startswith("%"):
            known = "%define, %undefine, %ifdef or %ifndef with a symbol, or %endif"
            faults.append(Fault(f"expected {known}, not {quoted(line)}", origin=origin))
        else:
            yield origin, line


def _holds(condition: re.Match[str], symbols: set[str]) -> bool:
    directive, symbol = condition.groups()
    if directive is None:  # %endif
        return True
    if directive.lower() == "ifdef":
        return symbol in symbols
    return symbol not in symbols


def _define(definition: re.Match[str], symbols: set[str]) -> None:
    directive, symbol = definition.groups()
    if directive.lower() == "define":
        symbols.add(symbol)
    else:
        symbols.discard(symbol)


def _joined(lines: Iterable[tuple[Origin, str]]) -> Iterator[tuple[Origin, str]]:
    """Each setting and where it starts, with a line break for each backslash that continues it."""
    origins: list[Origin] = []
    parts: list[str] = []
    for origin, line in lines:
        origins.append(origin)
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield origins[0], "\n".join(parts)
            origins.clear()
            parts.clear()
    if parts:
        yield origins[0], "\n".join(parts)


def _assignment(line: str, origin: Origin) -> Entry:
    name, equals, value = line.partition("=")
    if not equals or ":" in name:
        cause = f"expected 'name = value', not {quoted(line.strip())}"
        if line.lstrip().startswith("%"):
            cause += "; a directive starts in column one"
        elif ":" in name:
            cause += "; the name of a YAML file ends in .yaml"
        raise InputError(Fault(cause, origin=origin))
    path = parse_key(name.replace("\n", ""), origin)
    if _METHOD_STEPS.isdisjoint(path):
        value = value.replace("\n", "")
    return text_entry(path, value, origin)._replace(may_be_foreign=True)
