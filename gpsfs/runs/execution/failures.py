"""What is said of a failure, and the exit status that goes with it."""

import signal
import traceback

from gpsfs.config.errors import InputError, UserCodeError

# Exit statuses
FAILED = 1
BAD_INPUT = 2
UNSOLVED = 3  # under --require-solution
SIGNALLED = 128  # plus the signal's number, as in a shell


def failure_text(error: BaseException) -> str:
    """Return what the user is told of an error. Only a fault in gpsfs itself shows a traceback."""
    match error:
        case InputError() | UserCodeError():
            return str(error)
        case MemoryError():
            return "out of memory; lower pop_size, max_nodes or max_depth"
        case OSError():
            cause = error.strerror or str(error)
            return f"{error.filename}: {cause}" if error.filename else cause
    return "".join(traceback.format_exception(error)).rstrip()


def status_and_message(error: BaseException) -> tuple[int, str]:
    """Return the exit status and the whole message with which a command ends after an error."""
    if isinstance(error, KeyboardInterrupt):
        return SIGNALLED + signal.SIGINT, "interrupted"

    if isinstance(error, InputError):
        status = BAD_INPUT
        causes = error.lines()
    else:
        status = FAILED
        causes = [failure_text(error)]
    lines = [f"error: {cause}" for cause in causes]
    lines += getattr(error, "__notes__", [])
    return status, "\n".join(lines)
