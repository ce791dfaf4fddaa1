"""Connecting to a Dask cluster, and checking its workers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gpsfs.config.errors import Fault, InputError, raise_faults
from gpsfs.runs.execution.cluster.address import scheduler_address
from gpsfs.runs.execution.cluster.requirements import WorkerRequirements
from gpsfs.runs.execution.control import NoClusterError, RunContext
from gpsfs.version import __version__

try:
    import distributed
except ImportError:
    raise NoClusterError(
        '--scheduler needs Dask; in the clone, run pip install ".[dask]"'
    ) from None

__all__ = ["distributed", "open_client", "wait_for_workers"]

_CONNECT_SECONDS = 15
_WORKER_POLL_SECONDS = 0.5


@contextmanager
def open_client(scheduler: str, context: RunContext) -> Iterator[Any]:
    """A `distributed.Client` for as long as the block lasts. `scheduler` is an address or file."""
    address = scheduler_address(scheduler, context)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, KeyError) as error:
        raise NoClusterError(Fault(f"can't reach {address}: {error}", "scheduler")) from None
    with client:
        yield client


def wait_for_workers(client: Any, requirements: WorkerRequirements, context: RunContext) -> None:
    """Wait for the first worker, or for a signal. It is an InputError if any worker is unfit."""
    # `nthreads` has an entry for each worker.
    if not client.nthreads():
        context.listener.notice(f"waiting for the first worker at {client.scheduler.address}")
    while not client.nthreads() and not context.requests.stop_signal:
        time.sleep(_WORKER_POLL_SECONDS)

    try:
        unmet_by_worker = client.run(requirements.first_unmet)
    except Exception as error:
        raise InputError(f"each worker needs gpsfs {__version__} installed: {error}") from None
    raise_faults(
        Fault(unmet, f"worker {worker}") for worker, unmet in unmet_by_worker.items() if unmet
    )
