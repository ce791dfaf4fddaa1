"""The address of the Dask scheduler that `--scheduler` names."""

import json
import os
import re
import time
from pathlib import Path

from gpsfs.config.errors import Fault
from gpsfs.runs.execution.control import NoClusterError, RunContext

_PROTOCOL_OR_PORT = re.compile(r"://|:[0-9]+$")
_FILE_WAIT_SECONDS = 60  # a scheduler may start beside the command, and NFS shows new files late
_POLL_SECONDS = 0.5


def scheduler_address(scheduler: str, context: RunContext) -> str:
    """The address that `scheduler` is, or that the file of this name holds.

    The file is the one that `dask scheduler --scheduler-file` writes, and is waited for.
    """
    if _PROTOCOL_OR_PORT.search(scheduler) and not _is_file(scheduler):
        return scheduler

    file = Path(scheduler)
    if not _is_file(file):
        context.listener.notice(
            f"waiting up to {_FILE_WAIT_SECONDS} s for the scheduler file {file}"
        )
    return _wait_for_address(file, context)


def _is_file(name: str | Path) -> bool:
    return os.path.isfile(name)  # noqa: PTH113 (Path.is_file raises on a name that is too long)


def _wait_for_address(file: Path, context: RunContext) -> str:
    """Read a scheduler file as soon as it is whole, or raise NoClusterError when time is up.

    Dask's own client would wait for ever for the file, but only 0.1 s for its content.
    """
    deadline = time.monotonic() + _FILE_WAIT_SECONDS
    while True:
        try:
            return str(json.loads(file.read_bytes())["address"])
        except FileNotFoundError:
            cause = f"there is no scheduler file {file}; an address is such as tcp://HOST:8786"
        except OSError as error:
            cause = f"can't read {file}: {error.strerror}"
            raise NoClusterError(Fault(cause, "scheduler")) from None
        except (ValueError, KeyError, TypeError):
            cause = f"{file} holds no address; `dask scheduler --scheduler-file` writes one"

        if time.monotonic() >= deadline or context.requests.stop_signal:
            raise NoClusterError(Fault(cause, "scheduler"))
        time.sleep(_POLL_SECONDS)
