"""What went wrong in a user's code, in terms of their own files and lines."""

import re
import traceback
from pathlib import Path

from gpsfs.compiler.user_code.origin import is_users_file

_GIST = re.compile(
    r"(?:Untyped global|Unknown attribute|Cannot |Use of unsupported|non-precise|the field).*"
)


def _is_shown(file: str) -> bool:
    is_generated = re.search(r"problem_\w{16}\.py$|^<(gpsfs|string)>$|^unknown", file)
    return is_users_file(file) and not is_generated


def place_of(function: object) -> str:
    """A function's file and line, as the start of a message."""
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}: " if code else ""


def users_traceback(error: BaseException) -> str:
    """The exception with the frames of the user's files alone."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if _is_shown(frame.filename)
    ]
    return "".join(
        [*traceback.format_list(frames[-8:]), *traceback.format_exception_only(error)]
    ).rstrip()


def compile_obstacle(error: Exception) -> str:
    """The gist of one of numba's long messages."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    places = [
        f"{Path(file).resolve()}:{line}: "
        for file, line in re.findall(r'File "([^"]+)", line (\d+)', text)
        if file.endswith(".py") and _is_shown(str(Path(file).resolve()))
    ]
    gists = (
        _GIST.findall(text)
        or [f"numba can't compile this use of {call}" for call in re.findall(r">>> (\w+)", text)]
        or [repr(error)]
    )
    return (
        "".join(places[:1]) + re.sub(": Cannot determine Numba type.*", "", gists[-1])[:160].strip()
    )
