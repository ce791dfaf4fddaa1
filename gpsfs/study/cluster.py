"""A study's runs on a dask.distributed cluster whose workers share the output folder."""

import json
import os
import queue
import re
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from gpsfs.config.errors import Fault, InputError, refuse
from gpsfs.runs.execution.control import Context
from gpsfs.runs.execution.pool import Job, Outcome
from gpsfs.version import __version__

try:
    import distributed

    from gpsfs.study.cluster_worker import Needs, work
except ImportError:
    raise InputError('--scheduler needs Dask; in the clone, run pip install ".[dask]"') from None

_QUEUED = 1000  # enough of a backlog for an adaptive cluster to grow
_CONNECT_SECONDS = 15
_FILE_SECONDS = 60  # a scheduler may start beside the study, and NFS shows new files late


class Cluster(NamedTuple):
    client: Any
    needs: Needs

    def run_jobs(self, jobs: Sequence[Job], context: Context) -> None:
        """Dask gives the job of a lost worker to another, which goes on from the checkpoint."""
        waiting, under_way, done = iter(jobs), dict[Any, Path](), queue.SimpleQueue[Any]()
        while not context.requests.stop_signal:
            for job in islice(waiting, _QUEUED - len(under_way)):
                packed = cloudpickle.dumps(job)
                future = self.client.submit(work, job.folder, packed, self.needs, pure=False)
                under_way[future] = job.folder
                future.add_done_callback(done.put)
            if not under_way:
                return
            with suppress(queue.Empty):
                future = done.get(timeout=0.1)
                context.observer.finished(under_way.pop(future), _outcome(future))
        self.client.cancel(list(under_way))


def _outcome(future: Any) -> Outcome:
    if future.cancelled():
        raise ConnectionError(
            "the scheduler is gone, or has cancelled the runs; the same command goes on"
        )
    try:
        outcome: Outcome = future.result()
    except distributed.KilledWorker:
        return ChildProcessError("each worker that took it was killed, or has crashed")
    except Exception as error:
        return error
    return outcome


@contextmanager
def connect(scheduler: str, root: Path, inputs: list[str], context: Context) -> Iterator[Cluster]:
    """`scheduler` is an address, or the scheduler file that `dask scheduler` writes."""
    address = scheduler if _is_address(scheduler) else _wait_for_address(Path(scheduler), context)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(Fault(f"can't reach {address}: {error}", "scheduler")) from None
    with client, _token(root) as token:
        if not client.nthreads():
            context.observer.notice(f"waiting for the first worker at {address}")
        while not client.nthreads() and not context.requests.stop_signal:
            time.sleep(0.5)
        needs = Needs(__version__, token, inputs)
        try:
            lacks = client.run(needs.lack)
        except Exception as error:
            raise InputError(f"each worker needs gpsfs {__version__} installed: {error}") from None
        refuse(Fault(lack, f"worker {worker}") for worker, lack in lacks.items() if lack)
        yield Cluster(client, needs)


def _is_address(scheduler: str) -> bool:
    """Dask's addresses have a protocol or a port."""
    is_file = os.path.isfile(scheduler)  # noqa: PTH113 (Path's raises on long names)
    return not is_file and re.search(r"://|:[0-9]+$", scheduler) is not None


def _wait_for_address(file: Path, context: Context) -> str:
    """Dask's own client would wait for ever for the file, but only 0.1 s for its content."""
    if not os.path.isfile(file):  # noqa: PTH113
        context.observer.notice(f"waiting up to {_FILE_SECONDS} s for the scheduler file {file}")
    deadline = time.monotonic() + _FILE_SECONDS
    while True:
        try:
            return str(json.loads(file.read_bytes())["address"])
        except FileNotFoundError:
            cause = f"there is no scheduler file {file}; an address is such as tcp://HOST:8786"
        except OSError as error:
            raise InputError(Fault(f"can't read {file}: {error.strerror}", "scheduler")) from None
        except (ValueError, KeyError, TypeError):
            cause = f"{file} holds no address; `dask scheduler --scheduler-file` writes one"
        if time.monotonic() >= deadline or context.requests.stop_signal:
            raise InputError(Fault(cause, "scheduler"))
        time.sleep(0.5)


@contextmanager
def _token(root: Path) -> Iterator[Path]:
    """Leaves no trace, not even the folders that it had to make, if nothing else is written."""
    token = root.absolute() / f".gpsfs-token-{uuid.uuid4().hex}"
    with ExitStack() as undo:
        for folder in reversed(token.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, folder)
        token.touch()
        undo.callback(token.unlink)
        yield token


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
