"""A run that has no folder. It writes nothing, and so can't be resumed."""

from dataclasses import dataclass, field

from gpsfs.config.errors import InputError
from gpsfs.engine.generation import Generation
from gpsfs.jit.policy import Array
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.execution.conclusion import conclude
from gpsfs.runs.execution.control import RunContext
from gpsfs.runs.execution.observers import GenerationObserver, ProgressSender
from gpsfs.runs.execution.session import open_session
from gpsfs.runs.storage.folder import STATS_FILE, file_name
from gpsfs.runs.storage.result import Outcome
from gpsfs.runs.storage.stats_csv import StatsText, parse_stats


@dataclass(frozen=True, kw_only=True)
class InMemoryResult(Outcome):
    """A run's outcome, with the text of `stats.csv`, `front.csv` and the problem's own files."""

    files: dict[str, str] = field(repr=False)  # by the names that they would have in a folder

    def statistics(self) -> dict[str, Array]:
        """The columns of `stats.csv`, by name."""
        return parse_stats(self.files[STATS_FILE].encode())

    def __fspath__(self) -> str:
        """A `Result` stands for its folder in `export`, `predict` and `resume`. This one can't."""
        raise InputError("a run in memory has no folder; use its `files`, or make it by gpsfs.run")


class _StatsCollector(GenerationObserver):
    """Keeps the lines of `stats.csv`."""

    def __init__(self, text: StatsText) -> None:
        self.lines = [text.header]
        self._text = text

    def generation_reached(self, generation: Generation) -> None:
        self.lines.append(self._text.lines(generation))


def run_in_memory(config: RunConfig, context: RunContext) -> InMemoryResult:
    """Make one run from its start to its stop."""
    settings = config.settings
    progress = ProgressSender(
        context.listener, folder=None, max_generations=settings.max_generations
    )
    with open_session(config, context) as session:
        stats = _StatsCollector(StatsText(settings, session.problem))
        ending = session.search(session.evolution.first(), [stats, progress])
        conclusion = conclude(session, ending, config.parameters.files)

    files = {STATS_FILE: "".join(stats.lines)}
    for name, text in conclusion.files.items():
        files[file_name(settings.output.basename, name)] = text
    return InMemoryResult(**vars(conclusion.outcome), files=files)
