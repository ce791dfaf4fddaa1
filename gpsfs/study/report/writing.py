"""The report's files. The plotting and statistics libraries are imported on use."""

import base64
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import Table
from gpsfs.runs.execution.control import Observer
from gpsfs.runs.storage.locking import locked
from gpsfs.runs.storage.protection import LEDGER, SafeWriter
from gpsfs.study.cells import label
from gpsfs.study.collection import Collection
from gpsfs.study.columns import RUN_COLUMNS
from gpsfs.version import __version__

if TYPE_CHECKING:
    from gpsfs.study.report.tables import Sheet
    from gpsfs.study.statistics import Panel

REPORT, RESULTS, PARTS = "report.html", "results.csv", "report-files"
_SIGNS = {REPORT: '<meta name="generator" content="gpsfs', RESULTS: ",".join(RUN_COLUMNS[:4])}
_MOST_ROWS = 500


class Report(NamedTuple):
    path: Path
    summary: Table


def check_replaceable(root: Path) -> None:
    for name, sign in _SIGNS.items():
        if (root / name).exists():
            with (root / name).open("rb") as file:
                if sign.encode() not in file.read(20_000):
                    raise InputError(
                        f"{root / name} is not as gpsfs wrote it, and would be overwritten; move it"
                    )


def write_report(collection: Collection, observer: Observer) -> Report:
    from gpsfs.study.report.tables import results_sheet, statistics_sheets
    from gpsfs.study.statistics import panels_of

    root = collection.root
    check_replaceable(root)
    with locked(root, "study", on_wait=observer.notice):
        (root / PARTS).mkdir(exist_ok=True)
        writer = SafeWriter(root, observer.notice, ledger=f"{PARTS}/{LEDGER}")
        writer.write({RESULTS: results_sheet(collection).csv().encode()}, sync=False)
        panels = panels_of(collection)
        sheets = list(statistics_sheets(collection, panels))
        page, parts = _compose(collection, panels, sheets)
        files = {f"{PARTS}/{name}": part for name, part in parts.items() if part}
        writer.write(files | {REPORT: page.encode()}, sync=False)
        for name, part in parts.items():
            if not part:
                writer.remove(f"{PARTS}/{name}")
    for clock, asked in collection.at:
        reached = [row[clock] for sheet in sheets[1:] for row in sheet.rows if clock in row]
        if asked and min(reached, default=asked) < asked:
            observer.notice(
                f"not all runs came to {asked:,}; they are compared at {clock} {min(reached):,}"
            )
    headings, *rows = sheets[0].shown()
    return Report(root / REPORT, Table(sheets[0].title, headings, rows))


def _compose(
    collection: Collection, panels: list["Panel"], sheets: list["Sheet"]
) -> tuple[str, dict[str, bytes]]:
    """The page, and its parts by file name; empty for those that this report lacks."""
    from gpsfs.study.report.figures import CHARTS, MOST_PANELS, draw, drawable
    from gpsfs.study.report.portraits import MOST_PORTRAITS, portrait_of

    shown = drawable(panels)
    parts = {
        f"{chart.name}.{suffix}": content
        for chart in CHARTS
        for suffix, content in (
            draw(chart, shown[:MOST_PANELS]) if shown else {"svg": b"", "pdf": b""}
        ).items()
    }
    for sheet in sheets:
        for suffix, text in (("csv", sheet.csv()), ("tex", sheet.latex())):
            parts[f"{sheet.name}.{suffix}"] = text.encode() * bool(sheet.rows)
    samples = [sample for panel in panels for sample in panel.samples.values() if sample.histories]
    results = [record.result for record in collection.records if record.result]
    page = _render(
        collection=collection,
        charts=[(chart, parts[f"{chart.name}.svg"]) for chart in CHARTS if shown],
        panels=(min(len(shown), MOST_PANELS), len(shown)),
        sheets=[sheet for sheet in sheets if sheet.rows],
        portraits=list(map(portrait_of, samples[:MOST_PORTRAITS])),
        samples=len(samples),
        failures=[
            (group, each) for group in collection.groups for each in group.records if each.failure
        ],
        machines=sorted(
            {(*each.versions.items(), ("processor", each.processor)) for each in results}
        ),
    )
    return page, parts


def _render(**facts: Any) -> str:
    import jinja2

    def embedded(svg: str | bytes) -> str:
        """As an image, in which a browser runs no script and fetches nothing."""
        content = svg.encode() if isinstance(svg, str) else svg
        return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("gpsfs.study.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters |= {"embedded": embedded, "label": label}
    return templates.get_template("page.html").render(
        facts, version=__version__, most=_MOST_ROWS, parts=PARTS
    )
