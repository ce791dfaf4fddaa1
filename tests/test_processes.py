"""Requests, reports and notes between a parent and its child, and the end of either."""

import os
import signal

import pytest

from gpsfs.processes import ChildProcess, ignore_signals


@pytest.fixture
def child():
    # A nested function is sent whole, so the child need not import this module.
    def serve(parent, greeting):
        ignore_signals("SIGINT", "NO_SUCH_SIGNAL")

        def answer(request):
            if request == "crash":
                os._exit(1)
            if request == "interrupt":
                signal.raise_signal(signal.SIGINT)
            if request == "talk":
                parent.send_report("waiting")
                parent.send_report(parent.next_note())
            return f"{greeting} {request}"

        parent.answer_requests(answer)

    process = ChildProcess(serve, "done:")
    yield process
    process.close()


def test_each_request_gets_its_answer_even_after_an_ignored_signal(child):
    assert child.ask("interrupt") == "done: interrupt"
    assert child.ask(2) == "done: 2"


def test_reports_and_notes_pass_in_the_middle_of_a_request(child):
    reports = []

    def on_report(report):
        reports.append(report)
        if report == "waiting":
            child.send_note("a note")

    assert child.ask("talk", on_report=on_report) == "done: talk"
    assert reports == ["waiting", "a note"]


def test_a_child_that_dies_is_an_error_and_no_endless_wait(child):
    for request in ("crash", "anything"):
        with pytest.raises(ChildProcessError):
            child.ask(request)
