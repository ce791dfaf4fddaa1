"""Studies and their reports."""

import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from gpsfs.api.context import CallbackListener, OnProgress, run_context
from gpsfs.api.sources import (
    FilePath,
    ParameterSource,
    apply_sources,
    optional_path,
)
from gpsfs.runs.execution.batch import parse_seeds


def run_study(
    file: FilePath | Mapping[str, object],
    *changes: ParameterSource,
    seeds: str | Iterable[int] | None = None,
    out: FilePath | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    shard: str | None = None,
    overwrite: bool = False,
    on_progress: OnProgress = None,
) -> list[dict[str, Any]]:
    """Make the runs that a study still lacks, and return the rows of its `results.csv`.

    Each row is a dictionary by column name, and failed runs have rows too. `file` is the study
    file, or a dictionary with its keys, in which problems and plug-ins can be Python objects.

    The `changes` are sources as for `load`, and apply to every run. `seeds` takes the place of the
    file's, and `out` that of the folder `studies/<name>`. A dictionary has no name, so it needs
    `out`. Runs that were made with a smaller budget are extended.

    `scheduler` is the address of a Dask cluster to run on. A `shard` such as "2/5" does only the
    second of five shares of the runs. `overwrite` replaces the runs whose settings have changed.
    `workers` and `on_progress` are as for `run_seeds`.
    """
    from gpsfs.study.report.results import results_table
    from gpsfs.study.running import Study
    from gpsfs.study.shards import Shard

    seeds_text = None if seeds is None else ",".join(map(str, parse_seeds(seeds)))
    source = file if isinstance(file, Mapping) else Path(file)
    study = Study.load(source, partial(apply_sources, changes), seeds_text, optional_path(out))
    for warning in study.warnings():
        warnings.warn(warning, stacklevel=2)
    with run_context(workers, on_progress) as context:
        outcome = study.run(context, Shard.parse(shard), scheduler, overwrite)
    return results_table(outcome.collection).rows


def report(
    folder: FilePath,
    compare: str | None = None,
    generation: int | None = None,
    evaluations: int | None = None,
    scores: str | Iterable[str] = (),
) -> Path:
    """Write `report.html` and `results.csv` into a folder of runs, and return the page's path.

    `folder` is a study, or any folder with runs under it. `compare` names the factor whose levels
    are compared. The runs are compared as they stood at a `generation`, or after so many
    `evaluations`, if one of those is given.

    `scores` names what they are compared by, such as `["test_error", "nodes"]`: any number of the
    runs' results, or any column of `stats.csv`. The finding is about the first.
    """
    from gpsfs.study.finding_runs import find_runs_under
    from gpsfs.study.report.writing import write_report

    names = [scores] if isinstance(scores, str) else [str(name) for name in scores]
    found = find_runs_under(Path(folder))
    collection = found.with_comparison(compare, generation, evaluations, names)
    listener = CallbackListener(on_progress=None)
    return write_report(collection, listener, requires_scores=bool(names)).path
