"""`report.html`: the template `page.html`, filled in. The page needs no other file."""

import base64
from typing import NamedTuple

import jinja2

from gpsfs.study.combinations import Levels, describe_levels
from gpsfs.study.groups import RunCollection
from gpsfs.study.records import RunRecord
from gpsfs.study.report.best_runs import best_run_of
from gpsfs.study.report.figures import MOST_PANELS, DrawnChart, curve_panels
from gpsfs.study.report.files import ATTACHMENTS_FOLDER
from gpsfs.study.report.grid import FigureFiles
from gpsfs.study.report.layout import ReportTable
from gpsfs.study.report.paper import PaperTable
from gpsfs.study.statistics.analysis import NEGLIGIBLE_A12, Analysis
from gpsfs.study.statistics.comparison import SIGNIFICANT_BELOW
from gpsfs.study.statistics.panels import LevelRuns, Panel
from gpsfs.study.statistics.scores import FITNESS, score_named
from gpsfs.version import __version__

_MOST_ROWS = 500  # of a table, and of the list of failures
_MOST_BEST_RUNS = 24


class Contents(NamedTuple):
    """What a report says, in the order of the page."""

    finding: list[str]
    charts: list[DrawnChart]
    paper_figure: FigureFiles | None
    paper_table: PaperTable | None
    summary: ReportTable
    main_tests: ReportTable  # of the fitness, in the time unit of the finding
    other_unit_tests: ReportTable
    score_tests: ReportTable

    @property
    def tables(self) -> list[ReportTable]:
        return [self.summary, self.main_tests, self.other_unit_tests, self.score_tests]


def render_page(analysis: Analysis, contents: Contents) -> str:
    """The page's HTML, with these contents, the best runs, and the settings."""
    collection = analysis.collection
    begun_groups = _groups_with_histories(analysis.panels)
    repeated_table = _repeated_table(analysis, contents)
    return _template().render(
        version=__version__,
        collection=collection,
        contents=contents,
        fitness=score_named(FITNESS, collection.results),
        is_complete=all(record.result for record in collection.records),
        failures=_failures(collection)[:_MOST_ROWS],
        attachments_folder=ATTACHMENTS_FOLDER,
        tables=[each for each in contents.tables if each.rows and each is not repeated_table],
        repeated_table=repeated_table,
        negligible_a12=NEGLIGIBLE_A12,
        significant_below=SIGNIFICANT_BELOW,
        most_rows=_MOST_ROWS,
        panel_count=len(curve_panels(analysis)),
        most_panels=MOST_PANELS,
        best_runs=[best_run_of(runs) for runs in begun_groups[:_MOST_BEST_RUNS]],
        begun_group_count=len(begun_groups),
        machines=_platforms(collection),
    )


def _repeated_table(analysis: Analysis, contents: Contents) -> ReportTable | None:
    """The second table of the fitness, if it only repeats the first and was not asked for."""
    is_asked_for = getattr(analysis.collection.at, analysis.other_unit) is not None
    if contents.other_unit_tests.rows and analysis.units_agree() and not is_asked_for:
        return contents.other_unit_tests
    return None


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gpsfs.study.report", package_path="."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["as_image_source"] = _as_image_source
    environment.filters["describe_levels"] = describe_levels
    environment.filters["without_heading"] = _without_heading
    return environment.get_template("page.html")


def _groups_with_histories(panels: list[Panel]) -> list[LevelRuns]:
    found = []
    for panel in panels:
        found += [runs for runs in panel.runs_by_level.values() if runs.histories]
    return found


def _failures(collection: RunCollection) -> list[tuple[Levels, RunRecord]]:
    """The runs that have failed, each with its group's levels."""
    failures = []
    for group in collection.groups:
        failures += [(group.levels, record) for record in group.records if record.failure]
    return failures


def _platforms(collection: RunCollection) -> list[str]:
    """Each set of versions and processor that a run was finished with, in words."""
    platforms = set()
    for group in collection.groups:
        for result in group.results:
            facts = result.versions | {"processor": result.processor}
            platforms.add(tuple(facts.items()))

    descriptions = []
    for platform in sorted(platforms):
        descriptions.append(", ".join(f"{name} {value}" for name, value in platform))
    return descriptions


def _as_image_source(svg: str | bytes) -> str:
    """An SVG as the `src` of an image, in which a browser runs no script and fetches nothing."""
    content = svg.encode() if isinstance(svg, str) else svg
    return f"data:image/svg+xml;base64,{base64.b64encode(content).decode()}"


def _without_heading(settings: str) -> str:
    """The text of a params.yaml without its first two lines, which are about the run's folder."""
    _what_it_is, _list_of_files, rest = settings.split("\n", maxsplit=2)
    return rest
