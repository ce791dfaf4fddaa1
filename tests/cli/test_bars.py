from pathlib import Path

from gpsfs.cli.display.bars import BarDisplay
from gpsfs.runs.execution.control import Progress


def test_a_study_has_a_bar_for_the_whole_and_one_for_each_run_under_way(monkeypatch, capsys):
    monkeypatch.setenv("FORCE_COLOR", "1")  # rich then takes the output for a terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "120")
    folder = Path("study/sfs=on/seed-3")

    with BarDisplay() as display:
        display.planned(Path("study"), runs=2)
        display.finished(Path("study/sfs=on/seed-2"), ValueError())
        display.progress(
            Progress(
                folder,
                generation=7,
                max_generations=9,
                evaluations=80,
                best=0.5,
                hits=0,
                mean_nodes=12.0,
                structures=4,
            )
        )

    shown = capsys.readouterr().out
    for part in ("seed-2: failed", "1/2", "0:00:00 left", "on seed-3", "7/9", "best 0.5"):
        assert part in shown
