"""Child processes that answer their parent's requests, and that never outlive it.

The parent holds a `ChildProcess`, and the child a `ParentProcess`. Two pipes join them:

    the work pipe      parent -> child   a request
                       child -> parent   any number of reports, and then one answer
    the control pipe   parent -> child   notes, which arrive even while the child is at work

The child ends as soon as the control pipe is closed. The system closes it when the parent dies, so
even a parent that is killed leaves no child behind.

A request can have a time limit. The parent keeps the clock, since a child that is stuck in compiled
code, or that holds the GIL, can't stop itself.
"""

import math
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

POLL_SECONDS = 0.1  # how often a waiting parent wakes, as to pass a signal on
_PIPE_ERRORS = (EOFError, OSError)  # what a pipe raises when the process at its other end is gone
_IS_POSIX = os.name == "posix"  # Windows has no process groups, and no such shell

# Waits until its input is closed, lets the child end by itself, and then kills its process group.
_GUARD_SCRIPT = "trap '' INT TERM HUP USR1; read line; sleep 2; kill -s KILL 0"


class TimeLimitError(Exception):
    """A child has not answered in time. It is still at work, until it is killed."""


class _Answer(NamedTuple):
    """The last message on a request. All that come before it are reports."""

    value: Any


class _Clock(NamedTuple):
    """A message that stops the clock of a request's time limit, or starts it again."""

    is_running: bool


class ChildProcess:
    """Starts a process that runs `serve(parent, *arguments)`, where `parent` is a `ParentProcess`.

    The processes come from the library loky. Unlike those of `multiprocessing`, they start in the
    same way on every system, and don't run the user's script again.
    """

    def __init__(self, serve: Callable[..., None], *arguments: Any) -> None:
        from loky.backend import get_context

        loky = get_context("loky")
        self._work_pipe, childs_work_pipe = loky.Pipe()
        childs_control_pipe, self._control_pipe = loky.Pipe(duplex=False)
        self._process = loky.Process(
            target=_run_child, args=(childs_work_pipe, childs_control_pipe, serve, arguments)
        )
        self._process.start()

        # With these left open here, a wait for a child that has died would never end.
        childs_work_pipe.close()
        childs_control_pipe.close()

    def ask(
        self,
        request: Any,
        on_report: Callable[[Any], None] | None = None,
        while_waiting: Callable[[], None] | None = None,
        time_limit: float = math.inf,
    ) -> Any:
        """Send a request, and return the child's answer. Raises ChildProcessError if it dies.

        `on_report` gets each report that the child sends in the meantime. `while_waiting` is
        called at once, and then at least every `POLL_SECONDS`. If there is no answer within
        `time_limit` seconds, this raises TimeLimitError.
        """
        seconds_left = time_limit
        is_clock_running = True
        try:
            self._work_pipe.send(request)
            while True:
                if while_waiting:
                    while_waiting()
                if is_clock_running:
                    seconds_left -= self._wait(min(seconds_left, POLL_SECONDS))
                else:
                    self._wait(POLL_SECONDS)
                if not self._work_pipe.poll():
                    if is_clock_running and seconds_left <= 0:
                        raise TimeLimitError
                    continue

                message = self._work_pipe.recv()
                if isinstance(message, _Answer):
                    return message.value
                if isinstance(message, _Clock):
                    is_clock_running = message.is_running
                elif on_report:
                    on_report(message)
        except _PIPE_ERRORS as error:
            raise ChildProcessError("the child process has died") from error

    def _wait(self, seconds: float) -> float:
        """Wait up to so many seconds for a message, and return how many of them have passed."""
        started = time.monotonic()
        self._work_pipe.poll(seconds)
        # Any more means that the computer, or this process, was suspended.
        return min(time.monotonic() - started, seconds)

    def send_note(self, note: Any) -> None:
        """Send something that the child gets from `next_note`, even in the middle of a request."""
        self._control_pipe.send(note)

    def close(self) -> None:
        """End the child at once, whatever it is doing, and wait until it is gone."""
        self._control_pipe.close()
        self._process.join()
        self._work_pipe.close()

    def kill(self) -> None:
        """As `close`, but without the child's help, and with all the processes that it started."""
        _kill_with_descendants(self._process.pid)
        self.close()


class ParentProcess:
    """A child's way to talk to its parent."""

    def __init__(self, work_pipe: Connection, control_pipe: Connection) -> None:
        self._work_pipe = work_pipe
        self._control_pipe = control_pipe
        self._notes: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._guard: subprocess.Popen[bytes] | None = None
        self._ends_descendants = False
        threading.Thread(target=self._watch_control_pipe, daemon=True).start()

    def answer_requests(self, answer: Callable[[Any], Any]) -> None:
        """Send back `answer(request)` for each request, for as long as the parent is there."""
        with suppress(*_PIPE_ERRORS):
            while True:
                request = self._work_pipe.recv()
                self._work_pipe.send(_Answer(answer(request)))

    def send_report(self, report: Any) -> None:
        """Tell the parent something about the request in hand, before its answer is ready."""
        self._work_pipe.send(report)

    def set_clock(self, is_running: bool) -> None:
        """Stop the clock of the time limit on the request in hand, or start it again."""
        self._work_pipe.send(_Clock(is_running))

    def adopt_descendants(self) -> None:
        """Make all processes that this one starts end with it. No notes can be sent after this."""
        self._ends_descendants = True
        if not _IS_POSIX:
            return
        # In a process group, even a program whose own parent has ended can still be found.
        os.setsid()
        # A program that kept this pipe open would hide from the parent that this process has died.
        os.set_inheritable(self._work_pipe.fileno(), False)
        # Code that never releases the GIL keeps this process from noticing that its parent is gone.
        self._guard = subprocess.Popen(_GUARD_SCRIPT, shell=True, stdin=self._control_pipe.fileno())

    def next_note(self) -> Any:
        """Wait for the parent's next note. This needs a thread of its own, beside the requests."""
        return self._notes.get()

    def _watch_control_pipe(self) -> None:
        with suppress(*_PIPE_ERRORS):
            while True:
                self._notes.put(self._control_pipe.recv())
        if self._ends_descendants:
            _kill_with_descendants(os.getpid())
        os._exit(0)  # `sys.exit` would end only this thread


def ignore_signals(*names: str) -> None:
    """Make this process ignore signals such as "SIGINT". Those that the system lacks are skipped.

    A terminal or a job scheduler signals a parent and its children alike. A child ignores the
    signals that its parent deals with.
    """
    for name in names:
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)


def _kill_with_descendants(pid: int) -> None:
    """Kill a process, all that descend from it, and the process group that it leads.

    If it is this very process, it dies only with its group, and so on Windows not at all.
    """
    import psutil

    doomed = []
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        doomed = process.children(recursive=True)
        if pid != os.getpid():
            doomed.insert(0, process)  # first, lest it start a program in place of a killed one

    for process in doomed:
        with suppress(psutil.Error):
            process.kill()
    if _IS_POSIX:
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


def _run_child(
    work_pipe: Connection,
    control_pipe: Connection,
    serve: Callable[..., None],
    arguments: tuple[Any, ...],
) -> None:
    serve(ParentProcess(work_pipe, control_pipe), *arguments)
