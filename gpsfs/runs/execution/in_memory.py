"""A run that has no folder. It writes nothing, and so can't be resumed."""

from dataclasses import dataclass, field
from typing import Any

from gpsfs.config.errors import InputError
from gpsfs.engine.generation import Generation
from gpsfs.engine.methods import HookOutcome
from gpsfs.jit.policy import Array
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.conclusion import conclude
from gpsfs.runs.execution.control import RunContext
from gpsfs.runs.execution.observers import GenerationObserver
from gpsfs.runs.execution.session import Session, open_session
from gpsfs.runs.storage.folder import LINEAGE_FILE, STATS_FILE, file_name
from gpsfs.runs.storage.lineage_csv import lineage_lines
from gpsfs.runs.storage.result import Outcome
from gpsfs.runs.storage.saved_population import LastPopulation
from gpsfs.runs.storage.stats_csv import StatsText, parse_stats


@dataclass(frozen=True, kw_only=True)
class InMemoryResult(Outcome):
    """A run's outcome, with the text of `stats.csv`, `front.csv` and the problem's own files."""

    files: dict[str, str] = field(repr=False)  # by the names that they would have in a folder
    last_population: LastPopulation = field(repr=False, compare=False)

    def population(self) -> dict[str, Any]:
        """The last generation as columns by name, which `pandas.DataFrame` takes."""
        return self.last_population.columns()

    def statistics(self) -> dict[str, Array]:
        """The columns of `stats.csv`, by name."""
        return parse_stats(self.files[STATS_FILE].encode())

    def __fspath__(self) -> str:
        """A `Result` stands for its folder in `export`, `predict` and `resume`. This one can't."""
        raise InputError("a run in memory has no folder; use its `files`, or make it by gpsfs.run")


class _LogCollector(GenerationObserver):
    """Keeps the lines of `stats.csv` and, if it is asked for, of `lineage.csv`."""

    def __init__(self, session: Session) -> None:
        self.lines: dict[str, list[str]] = {STATS_FILE: []}
        if session.config.settings.output.lineage:
            self.lines[LINEAGE_FILE] = []
        self._stats = StatsText(session.config.settings, session.problem)
        self._terms = session.terms

    def generation_reached(self, generation: Generation, hook: HookOutcome | None) -> None:
        is_first = generation.number == 0
        self.lines[STATS_FILE].append(self._stats.lines(generation, hook, is_first))
        if LINEAGE_FILE in self.lines:
            self.lines[LINEAGE_FILE].append(lineage_lines(self._terms, generation, is_first))


def run_in_memory(config: RunConfig, context: RunContext) -> InMemoryResult:
    """Make one run from its start to its stop."""
    with open_session(config, context) as session:
        logs = _LogCollector(session)
        ending = session.search(session.evolution.first(), [logs, session.progress_sender(None)])
        conclusion = conclude(session, ending, config.parameters.files)

    files = {name: "".join(lines) for name, lines in logs.lines.items()}
    for name, text in conclusion.files.items():
        files[file_name(config.settings.output.basename, name)] = text
    last_population = LastPopulation.of(session.terms, ending.generation, session.problem)
    return InMemoryResult(**vars(conclusion.outcome), files=files, last_population=last_population)
