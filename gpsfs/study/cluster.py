"""A study's runs on a dask.distributed cluster whose workers share the output folder."""

import os
import queue
import signal
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from gpsfs.config.errors import Fault, InputError, refuse
from gpsfs.runs.control import Context, Observer, Progress, Requests
from gpsfs.runs.pool import Job, Outcome, attempt
from gpsfs.version import __version__

try:
    import distributed
except ImportError:
    raise InputError('--scheduler needs Dask; in the clone, run pip install ".[dask]"') from None

_QUEUED = 1000  # enough of a backlog for an adaptive cluster to grow
_CONNECT_SECONDS = 15


class _Needs(NamedTuple):
    """What a worker has to have."""

    version: str
    token: Path  # a file that the client has just written
    inputs: list[str]

    def lack(self) -> str | None:
        if self.version != __version__:
            return f"it has gpsfs {__version__}, not {self.version}"
        with suppress(OSError):
            os.listdir(self.token.parent)  # noqa: PTH208 (refreshes what NFS has cached)
        if not (self.token.exists() and os.access(self.token.parent, os.W_OK)):
            return f"it does not share {self.token.parent}, or can't write there"
        return next(
            (f"it can't read {file}" for file in self.inputs if not os.access(file, os.R_OK)), None
        )


class Cluster(NamedTuple):
    client: Any
    needs: _Needs

    def run_jobs(self, jobs: Sequence[Job], context: Context) -> None:
        """Dask gives the job of a lost worker to another, which goes on from the checkpoint."""
        waiting, under_way, done = iter(jobs), dict[Any, Path](), queue.SimpleQueue[Any]()
        while not context.requests.stop_signal:
            for job in islice(waiting, _QUEUED - len(under_way)):
                future = self.client.submit(_work, cloudpickle.dumps(job), self.needs, pure=False)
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
def connect(address: str, root: Path, inputs: list[str], context: Context) -> Iterator[Cluster]:
    """`address` may also be the scheduler file that `dask scheduler` writes."""
    where = {"scheduler_file" if os.path.isfile(address) else "address": address}  # noqa: PTH113
    try:
        client = distributed.Client(**where, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(Fault(f"can't reach {address}: {error}", "scheduler")) from None
    with client, _token(root) as token:
        while not client.nthreads() and not context.requests.stop_signal:
            context.observer.notice(f"waiting for the first worker at {address}")
            time.sleep(0.5)
        needs = _Needs(__version__, token, inputs)
        try:
            lacks = client.run(needs.lack)
        except Exception as error:
            raise InputError(f"each worker needs gpsfs {__version__} installed: {error}") from None
        refuse(Fault(lack, f"worker {worker}") for worker, lack in lacks.items() if lack)
        yield Cluster(client, needs)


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


def _work(job: bytes, needs: _Needs) -> Outcome:
    """On a worker, which may have joined after the check at the start."""
    worker, requests = distributed.get_worker(), Requests()
    if lack := needs.lack():
        return OSError(f"worker {worker.address}: {lack}")
    task = worker.state.tasks[worker.get_current_task()]
    return attempt(job, Context(1, requests, _StopIfCancelled(task, requests)))


class _StopIfCancelled(Observer):
    """Dask can't end a thread, so a run that nobody waits for checkpoints and stops by itself."""

    def __init__(self, task: Any, requests: Requests) -> None:
        self._task, self._requests = task, requests

    def notice(self, text: str) -> None:
        self._look()

    def progress(self, progress: Progress) -> None:
        self._look()

    def _look(self) -> None:
        if self._task.state == "cancelled":
            self._requests.stop_signal = signal.SIGTERM
