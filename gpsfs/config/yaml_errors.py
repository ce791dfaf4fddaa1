"""PyYAML's errors, put in words that say what to write instead.

PyYAML documents only `problem_mark` of an error's fields, and none of its wording. All that relies
on more is in this file, and tests/config/test_yaml_errors.py fails if a release changes it.
"""

import re

from yaml import MarkedYAMLError
from yaml.reader import ReaderError

from gpsfs.config.errors import Fault, Origin

# Patterns of common mistakes in a line, each with its hint. The first that matches is shown.
_HINTS = {
    r"\xa0": "replace the non-breaking space with a plain one",
    r"^ *\t|:\t": "indent with spaces, not tabs",
    r"[\[,:]\s*[-*]\s*([,\]]|$)|:\s+[-*] ": "put quotes around symbols such as '-' and '*'",
    r"^\s*[\w.\[\]]+\s*=": "write 'key: value', not 'key = value'",
    r"^\s*[\w.]+:\S": "put a space after the colon",
}
_MAX_SEARCHED_LENGTH = 500  # of a line, so that the patterns stay quick on a huge one

# From "mapping values are not allowed here", which PyYAML says of a colon that it did not expect.
_UNEXPECTED_COLON = "mapping values"


def encoding_fault(error: ReaderError, source: str) -> Fault:
    """Return the fault for a file that holds bytes or characters that YAML does not allow."""
    cause = f"not plain text near byte {error.position} ({error.reason}); save it as UTF-8"
    return Fault(cause, origin=Origin(source))


def syntax_fault(error: MarkedYAMLError, text: bytes | str, source: str) -> Fault:
    """Return the fault for a syntax error in `text`, with a hint if the mistake is a common one."""
    # PyYAML marks where it gave up, and often also the start of what it was reading.
    marked_lines = [mark.line + 1 for mark in (error.problem_mark, error.context_mark) if mark]
    problem_line = marked_lines[0]
    context_line = marked_lines[-1]
    is_unexpected_colon = _UNEXPECTED_COLON in str(error.problem)

    suspects = [problem_line, context_line]
    if is_unexpected_colon:  # a key that is not seen as one is noticed a line later
        suspects.append(problem_line - 1)

    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    lines = dict(enumerate(text.splitlines(), start=1))
    for number in suspects:
        if hint := _hint_for(lines.get(number, "")):
            return Fault(f"not valid YAML: {hint}", origin=Origin(source, number))

    cause = f"not valid YAML: {error.problem}"
    if context_line != problem_line:
        cause += f" ({error.context} on line {context_line})"
    elif is_unexpected_colon:
        cause += "; check the indentation, and that any title above starts with #"
    return Fault(cause, origin=Origin(source, problem_line))


def _hint_for(line: str) -> str | None:
    for pattern, hint in _HINTS.items():
        if re.search(pattern, line[:_MAX_SEARCHED_LENGTH]):
            return hint
    return None
