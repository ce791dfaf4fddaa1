"""Says what went wrong in a user's code, in terms of their own files and lines."""

import re
import traceback

from gpsfs.compiler.user_code.origin import is_users_file

_MOST_FRAMES = 8  # of a traceback, which a recursion could make very long

# The names of code that gpsfs or numba has generated, which would otherwise pass for the user's.
_GENERATED_FILE = re.compile(r"problem_\w{16}\.py$|^<(gpsfs|string)>$|^unknown")


def location_prefix(function: object) -> str:
    """The start of a message on a function, such as "mine.py:7: ", or "" if it has no source."""
    code = getattr(function, "__code__", None)
    if code is None:
        return ""
    return f"{code.co_filename}:{code.co_firstlineno}: "


def users_traceback(error: BaseException) -> str:
    """An exception as Python prints it, but with only the last frames in the user's own files."""
    frames = traceback.extract_tb(error.__traceback__)
    users_frames = [frame for frame in frames if is_written_by_user(frame.filename)]
    lines = traceback.format_list(users_frames[-_MOST_FRAMES:])
    lines += traceback.format_exception_only(error)
    return "".join(lines).rstrip()


def is_written_by_user(file: str) -> bool:
    """Whether a file is the user's, and not a library's or one that is generated."""
    return is_users_file(file) and not _GENERATED_FILE.search(file)
