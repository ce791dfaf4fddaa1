"""Exit statuses, and what is printed with them."""

import signal
import traceback

from gpsfs.config.errors import InputError, UserCodeError

FAILED, BAD_INPUT, UNSOLVED, SIGNALLED = 1, 2, 3, 128


def explain(error: BaseException) -> tuple[int, str]:
    """Only a fault in gpsfs itself shows a traceback."""
    notes = "".join(f"\n{note}" for note in getattr(error, "__notes__", ()))
    match error:
        case InputError():
            return BAD_INPUT, "\n".join(f"error: {line}" for line in error.lines()) + notes
        case UserCodeError():
            return FAILED, f"error: {error}{notes}"
        case KeyboardInterrupt():
            return SIGNALLED + signal.SIGINT, "interrupted"
        case MemoryError():
            return FAILED, "error: out of memory; lower pop_size, max_nodes or max_depth"
        case OSError():
            where = f"{error.filename}: " if error.filename else ""
            return FAILED, f"error: {where}{error.strerror or error}"
    return FAILED, "".join(traceback.format_exception(error)).rstrip()
