"""A report from its runs to its files. SciPy and Matplotlib make this module slow to import."""

from gpsfs.gp.problem import Table
from gpsfs.runs.execution.control import ProgressListener
from gpsfs.runs.storage.locking import locked
from gpsfs.runs.storage.protection import LEDGER, SafeWriter
from gpsfs.study.groups import RunCollection
from gpsfs.study.report.figures import (
    CHARTS,
    MOST_PANELS,
    Chart,
    ChartFiles,
    draw_chart,
    panels_to_draw,
)
from gpsfs.study.report.files import (
    ATTACHMENTS_FOLDER,
    PAGE_FILE,
    RESULTS_FILE,
    WrittenReport,
    check_replaceable,
)
from gpsfs.study.report.layout import ReportTable
from gpsfs.study.report.page import render_page
from gpsfs.study.report.tables import comparison_table, results_table, summary_table
from gpsfs.study.statistics.comparison import split_for_comparison


def write_report(collection: RunCollection, listener: ProgressListener) -> WrittenReport:
    """Write `results.csv`, `report.html` and `report-files/` into the collection's folder.

    A file of an earlier report that the user has edited is renamed, and the listener is told.
    """
    root = collection.root
    check_replaceable(root)
    with locked(root, "study", on_wait=listener.notice):
        (root / ATTACHMENTS_FOLDER).mkdir(exist_ok=True)
        writer = SafeWriter(root, listener.notice, ledger=f"{ATTACHMENTS_FOLDER}/{LEDGER}")
        # First, so that the results are there even if the rest takes long, or fails.
        writer.write({RESULTS_FILE: results_table(collection).csv().encode()}, sync=False)

        comparisons = split_for_comparison(collection)
        summary = summary_table(collection)
        by_generation = comparison_table(collection, comparisons, "generation")
        by_evaluations = comparison_table(collection, comparisons, "evaluations")
        tables = [summary, by_generation, by_evaluations]

        panels = panels_to_draw(comparisons)
        charts = {}
        if panels:
            charts = {chart: draw_chart(chart, panels[:MOST_PANELS]) for chart in CHARTS}

        page = render_page(collection, comparisons, tables, charts, panel_count=len(panels))
        _write_page_and_attachments(writer, page, _attachments(tables, charts))

    _note_earlier_time(by_generation, "generation", collection.at.generation, listener)
    _note_earlier_time(by_evaluations, "evaluations", collection.at.evaluations, listener)
    summary_text = Table(summary.title, summary.headings(), summary.rounded_rows())
    return WrittenReport(root / PAGE_FILE, summary_text)


def _attachments(
    tables: list[ReportTable], charts: dict[Chart, ChartFiles]
) -> dict[str, bytes | None]:
    """Every file that `report-files/` can hold, by name, with None for those this report lacks."""
    files: dict[str, bytes | None] = {}
    for chart in CHARTS:
        drawn = charts.get(chart)
        files[f"{chart.name}.svg"] = drawn.svg if drawn else None
        files[f"{chart.name}.pdf"] = drawn.pdf if drawn else None
    for table in tables:
        files[f"{table.name}.csv"] = table.csv().encode() if table.rows else None
        files[f"{table.name}.tex"] = table.latex().encode() if table.rows else None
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


def _note_earlier_time(
    comparison: ReportTable, time_unit: str, asked_time: int | None, listener: ProgressListener
) -> None:
    """Tell the user if some levels had to be compared earlier than was asked for."""
    if asked_time is None or not comparison.rows:
        return
    earliest = min(row[time_unit] for row in comparison.rows)
    if earliest < asked_time:
        listener.notice(
            f"not all runs came to {asked_time:,}; they are compared at {time_unit} {earliest:,}"
        )
