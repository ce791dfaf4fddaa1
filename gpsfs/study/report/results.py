"""The rows of `results.csv`, one for each run."""

from gpsfs.runs.storage.result import Result
from gpsfs.study.columns import RUN_COLUMNS
from gpsfs.study.groups import RunCollection
from gpsfs.study.records import RunRecord, RunStatus
from gpsfs.study.report.layout import ReportTable
from gpsfs.study.statistics.history import read_history
from gpsfs.study.statistics.scores import HYPERVOLUME, further_scores
from gpsfs.study.statistics.summary import TableRow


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
    own_numbers: TableRow = {}
    for name, value in result.details.items():
        if isinstance(value, int | float):
            own_numbers[f"best_{name}"] = value
    for name, value in further_scores(result).items():
        own_numbers[f"best_{name}"] = value
    if result.hypervolume is not None:
        own_numbers[HYPERVOLUME] = result.hypervolume

    return own_numbers | {
        "seed": result.seed,
        "solved": result.solved,
        "stop_reason": result.stop_reason,
        "generations": result.generations,
        "evaluations": result.evaluations,
        "seconds": result.seconds,
        "solved_generation": result.solved_generation,
        "solved_evaluations": result.solved_evaluations,
        "best": result.fitness,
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
