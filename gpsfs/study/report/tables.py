"""The rows of the report's tables: the results of all runs, the summary, and the comparisons."""

from gpsfs.runs.storage.result import Result
from gpsfs.study.columns import RUN_COLUMNS
from gpsfs.study.groups import RunCollection
from gpsfs.study.records import RunRecord, RunStatus
from gpsfs.study.report.layout import ReportTable
from gpsfs.study.statistics.comparison import ComparedLevels, compare_levels
from gpsfs.study.statistics.history import read_history
from gpsfs.study.statistics.summary import TableRow, detail_headings, summarise

_COMPARISON_TITLES = {
    "generation": "Comparison at one generation",
    "evaluations": "Comparison at equal evaluations",
}


def summary_table(collection: RunCollection) -> ReportTable:
    """A row for each group of runs."""
    rows = [summarise(group) for group in collection.groups]
    return ReportTable("summary", "Summary", rows, detail_headings(collection.groups))


def comparison_table(
    collection: RunCollection, comparisons: list[ComparedLevels], time_unit: str
) -> ReportTable:
    """A row for each test between two levels, or none if no factor is compared.

    `time_unit` is "generation" or "evaluations", and says what the compared runs are equal in.
    """
    rows = []
    if collection.compare:
        asked_time = getattr(collection.at, time_unit)
        for compared in comparisons:
            rows += compare_levels(compared, time_unit, asked_time)
    return ReportTable(f"comparison-{time_unit}", _COMPARISON_TITLES[time_unit], rows)


def results_table(collection: RunCollection) -> ReportTable:
    """The table of `results.csv`, with a row for each run, whether it is finished or not."""
    rows = []
    for group in collection.groups:
        for record in group.records:
            row: TableRow = dict(group.levels)
            row |= dict.fromkeys(RUN_COLUMNS)  # every row has them all, in their order
            row["seed"] = record.seed
            row["status"] = record.status.value
            row["failure"] = " ".join(record.failure.split())
            row["folder"] = record.folder.relative_to(collection.root).as_posix()
            if record.result:
                row |= _columns_of_result(record.result)
            elif record.status is not RunStatus.CHANGED:
                row |= _columns_so_far(record)
            rows.append(row)
    return ReportTable("results", "Runs", rows)


def _columns_of_result(result: Result) -> TableRow:
    """What a finished run has: each of its problem's own numbers, and then the usual columns."""
    own_numbers = {}
    for name, value in result.details.items():
        if isinstance(value, int | float):
            own_numbers[f"best_{name}"] = value

    return own_numbers | {
        "seed": result.seed,
        "solved": result.solved,
        "stop_reason": result.stop_reason,
        "generations": result.generations,
        "evaluations": result.evaluations,
        "seconds": result.seconds,
        "solved_generation": result.solved_generation,
        "solved_evaluations": result.solved_evaluations,
        "best": result.best.standardized,
        "best_hits": result.best.hits,
        "best_generation": result.best.generation,
        "best_nodes": result.best.nodes,
        "best_depth": result.best.depth,
    }


def _columns_so_far(record: RunRecord) -> TableRow:
    """How far a run without a result has come, if its `stats.csv` says."""
    history = read_history(record)
    if history is None:
        return {}
    return {
        "generations": int(history.last("generation")),
        "evaluations": int(history.last("evaluations")),
        "best": history.last("best_of_run"),
    }
