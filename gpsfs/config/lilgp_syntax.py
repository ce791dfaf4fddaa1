"""lil-gp's parameter files as entries."""

import re
from collections.abc import Iterator

from gpsfs.config.entries import Entry, parse_key, text_entry
from gpsfs.config.errors import Fault, InputError, Origin, quoted, refuse

_DIRECTIVE = re.compile(r"%(?:(define|undefine|ifdef|ifndef)\s+(\S+)|endif)", re.IGNORECASE)


def read_lilgp(text: str, source: str, symbols: set[str]) -> list[Entry]:
    """`symbols` are those of `%ifdef`; the file's own `%define` and `%undefine` change them."""
    entries: list[Entry] = []
    faults: list[Fault] = []
    is_skipping = False
    for number, line in _logical_lines(text):
        origin = Origin(source, number)
        try:
            if line.startswith("%"):
                is_skipping = _obey(line, origin, symbols, is_skipping)
            elif not is_skipping:
                entries.append(_assignment(line, origin))
        except InputError as error:
            faults += error.faults
    refuse(faults)
    return entries


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines without comments, joined where they end in a backslash, by their first number."""
    parts: list[str] = []
    first = 0
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        line = re.split(r"[#;]", line, maxsplit=1)[0].rstrip()
        if not line:
            continue
        first = first if parts else number
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            yield first, "".join(parts)
            parts = []
    if parts:
        yield first, "".join(parts)


def _obey(line: str, origin: Origin, symbols: set[str], is_skipping: bool) -> bool:
    """Follow a directive, and return whether the lines after it are skipped."""
    match = _DIRECTIVE.fullmatch(line)
    if not match:
        known = "%define, %undefine, %ifdef or %ifndef with a symbol, or %endif"
        cause = f"expected {known}, not {quoted(line)}"
        raise InputError(Fault(cause, origin=origin))
    directive, symbol = (match[1] or "endif").lower(), match[2]
    if directive not in ("define", "undefine"):
        return directive != "endif" and (symbol in symbols) != (directive == "ifdef")
    if not is_skipping:
        (symbols.add if directive == "define" else symbols.discard)(symbol)
    return is_skipping


def _assignment(line: str, origin: Origin) -> Entry:
    name, equals, value = line.partition("=")
    if not equals or ":" in name:
        cause = f"expected 'name = value', not {quoted(line.strip())}"
        if line.lstrip().startswith("%"):
            cause += "; a directive starts in column one"
        elif ":" in name:
            cause += "; the name of a YAML file ends in .yaml"
        raise InputError(Fault(cause, origin=origin))
    return text_entry(parse_key(name, origin), value, origin)._replace(may_be_foreign=True)
