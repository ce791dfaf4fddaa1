import pytest


@pytest.fixture
def without_figures(monkeypatch):
    """Drawing takes most of a small study's time, and tests of the runs never look at it."""
    monkeypatch.setattr("gpsfs.study.report.writing.draw_charts", lambda analysis: [])
    monkeypatch.setattr("gpsfs.study.report.writing.paper_figure", lambda analysis: None)
    monkeypatch.setattr("gpsfs.study.report.best_runs._draw_answer", lambda run, folder: [])
