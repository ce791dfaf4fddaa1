"""A report from its runs to its files. SciPy and Matplotlib make this module slow to import."""

from gpsfs.config.errors import raise_faults
from gpsfs.gp.problem import Table
from gpsfs.runs.execution.control import ProgressListener
from gpsfs.runs.storage.locking import locked
from gpsfs.runs.storage.protection import LEDGER, SafeWriter
from gpsfs.study.groups import RunCollection
from gpsfs.study.report.figures import CHARTS, draw_charts
from gpsfs.study.report.files import (
    ATTACHMENTS_FOLDER,
    PAGE_FILE,
    RESULTS_FILE,
    WrittenReport,
    check_replaceable,
)
from gpsfs.study.report.finding import state_finding
from gpsfs.study.report.page import Contents, render_page
from gpsfs.study.report.paper import PAPER_FIGURE, PAPER_TABLE, paper_figure, paper_table
from gpsfs.study.report.results import results_table
from gpsfs.study.report.tables import fitness_table, scores_table, summary_table
from gpsfs.study.statistics.analysis import Analysis, analyse
from gpsfs.study.statistics.scores import choose_scores


def write_report(
    collection: RunCollection, listener: ProgressListener, requires_scores: bool = False
) -> WrittenReport:
    """Write `results.csv`, `report.html` and `report-files/` into the collection's folder.

    A file of an earlier report that the user has edited is renamed, and the listener is told. It is
    also told of a score that no run has recorded; with `requires_scores`, that is an InputError.
    """
    root = collection.root
    check_replaceable(root)
    scores = choose_scores(collection)
    if requires_scores:
        raise_faults(scores.faults)

    with locked(root, "study", on_wait=listener.notice):
        (root / ATTACHMENTS_FOLDER).mkdir(exist_ok=True)
        writer = SafeWriter(root, listener.notice, ledger=f"{ATTACHMENTS_FOLDER}/{LEDGER}")
        # First, so that the results are there even if the rest takes long, or fails.
        writer.write({RESULTS_FILE: results_table(collection).csv().encode()}, sync=False)

        analysis = analyse(collection, scores)
        contents = Contents(
            finding=state_finding(analysis),
            charts=draw_charts(analysis),
            paper_figure=paper_figure(analysis),
            paper_table=paper_table(analysis),
            summary=summary_table(analysis),
            main_tests=fitness_table(analysis, analysis.main_unit),
            other_unit_tests=fitness_table(analysis, analysis.other_unit),
            score_tests=scores_table(analysis),
        )
        _write_page_and_attachments(writer, render_page(analysis, contents), _attachments(contents))

    for fault in scores.faults:
        listener.notice(str(fault))
    _note_earlier_times(analysis, listener)
    summary = contents.summary
    summary_text = Table(summary.title, summary.headings(), summary.rounded_rows())
    return WrittenReport(root / PAGE_FILE, summary_text, contents.finding)


def _attachments(contents: Contents) -> dict[str, bytes | None]:
    """Every file that `report-files/` can hold, by name, with None for those this report lacks."""
    files: dict[str, bytes | None] = {}
    figures = {drawn.chart.name: drawn.files for drawn in contents.charts}
    if contents.paper_figure:
        figures[PAPER_FIGURE] = contents.paper_figure
    for name in [*(chart.name for chart in CHARTS), PAPER_FIGURE]:
        figure = figures.get(name)
        files[f"{name}.svg"] = figure.svg if figure else None
        files[f"{name}.pdf"] = figure.pdf if figure else None

    for table in contents.tables:
        files[f"{table.name}.csv"] = table.csv().encode() if table.rows else None
        files[f"{table.name}.tex"] = table.latex().encode() if table.rows else None
    for_paper = contents.paper_table
    files[f"{PAPER_TABLE}.tex"] = for_paper.latex().encode() if for_paper else None
    return files


def _write_page_and_attachments(
    writer: SafeWriter, page: str, attachments: dict[str, bytes | None]
) -> None:
    """Write the files, and remove an earlier report's attachments that this one lacks."""
    files = {}
    lacking = []
    for name, content in attachments.items():
        path = f"{ATTACHMENTS_FOLDER}/{name}"
        if content is None:
            lacking.append(path)
        else:
            files[path] = content
    files[PAGE_FILE] = page.encode()

    writer.write(files, sync=False)
    for path in lacking:
        writer.remove(path)


def _note_earlier_times(analysis: Analysis, listener: ProgressListener) -> None:
    """Tell the user if some levels had to be compared earlier than was asked for."""
    for unit, comparisons in analysis.fitness_by_unit.items():
        asked_time = getattr(analysis.collection.at, unit)
        times = [each.moment.time for each in comparisons if each.moment.time is not None]
        if asked_time is not None and times and min(times) < asked_time:
            listener.notice(
                f"not all runs came to {asked_time:,}; they are compared at {unit} {min(times):,}"
            )
