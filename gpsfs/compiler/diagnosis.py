"""Says what went wrong in a user's code, in terms of their own files and lines."""

import re
import traceback
from pathlib import Path

from gpsfs.compiler.user_code.origin import is_users_file

_MOST_FRAMES = 8  # of a traceback, which a recursion could make very long
_LONGEST_CAUSE = 160  # characters

# The names of code that gpsfs or numba has generated, which would otherwise pass for the user's.
_GENERATED_FILE = re.compile(r"problem_\w{16}\.py$|^<(gpsfs|string)>$|^unknown")

# The parts of numba's messages.
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
_FILE_AND_LINE = re.compile(r'File "([^"]+)", line (\d+)')
_CAUSE = re.compile(
    r"(?:Untyped global|Unknown attribute|Cannot |Use of unsupported|non-precise|the field).*"
)
_UNTYPED_CALL = re.compile(r">>> (\w+)")
_TYPE_DETAILS = re.compile(r": Cannot determine Numba type.*")


def location_prefix(function: object) -> str:
    """The start of a message on a function, such as "mine.py:7: ", or "" if it has no source."""
    code = getattr(function, "__code__", None)
    if code is None:
        return ""
    return f"{code.co_filename}:{code.co_firstlineno}: "


def users_traceback(error: BaseException) -> str:
    """An exception as Python prints it, but with only the last frames in the user's own files."""
    frames = traceback.extract_tb(error.__traceback__)
    users_frames = [frame for frame in frames if _is_written_by_user(frame.filename)]
    lines = traceback.format_list(users_frames[-_MOST_FRAMES:])
    lines += traceback.format_exception_only(error)
    return "".join(lines).rstrip()


def compile_obstacle(error: Exception) -> str:
    """One line from numba's long message on why it can't compile something.

    An example is "/home/me/mine.py:19: Untyped global name 'quad'".
    """
    message = _COLOUR_CODE.sub("", str(error))
    cause = _cause_in(message) or repr(error)
    cause = _TYPE_DETAILS.sub("", cause)
    return _first_place_in(message) + cause[:_LONGEST_CAUSE].strip()


def _first_place_in(message: str) -> str:
    """The first place in a user's file that the message names, such as "mine.py:7: ", if any."""
    for file, line in _FILE_AND_LINE.findall(message):
        if file.endswith(".py"):
            path = Path(file).resolve()
            if _is_written_by_user(str(path)):
                return f"{path}:{line}: "
    return ""


def _cause_in(message: str) -> str | None:
    """The last cause that numba's message gives, if any is in a known form."""
    causes: list[str] = _CAUSE.findall(message)
    if causes:
        return causes[-1]
    calls = _UNTYPED_CALL.findall(message)
    if calls:
        return f"numba can't compile this use of {calls[-1]}"
    return None


def _is_written_by_user(file: str) -> bool:
    return is_users_file(file) and not _GENERATED_FILE.search(file)
