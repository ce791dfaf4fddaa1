"""What is said of a failure, and the exit status that goes with it."""

import signal
import traceback

from gpsfs.config.errors import InputError, UserCodeError

FAILED, BAD_INPUT, UNSOLVED, SIGNALLED = 1, 2, 3, 128


def failure_text(error: BaseException) -> str:
    """Only a fault in gpsfs itself shows a traceback."""
    match error:
        case InputError() | UserCodeError():
            return str(error)
        case MemoryError():
            return "out of memory; lower pop_size, max_nodes or max_depth"
        case OSError():
            return f"{error.filename}: " * bool(error.filename) + f"{error.strerror or error}"
    return "".join(traceback.format_exception(error)).rstrip()


def explain(error: BaseException) -> tuple[int, str]:
    if isinstance(error, KeyboardInterrupt):
        return SIGNALLED + signal.SIGINT, "interrupted"
    is_input = isinstance(error, InputError)
    lines = error.lines() if isinstance(error, InputError) else [failure_text(error)]
    message = "\n".join([*(f"error: {line}" for line in lines), *getattr(error, "__notes__", ())])
    return BAD_INPUT if is_input else FAILED, message
