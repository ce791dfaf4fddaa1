"""The observer that writes a run into its folder: logs, checkpoints and, at the end, the result."""

import re
import time
from typing import Self

from gpsfs.config.errors import InputError, UserCodeError
from gpsfs.engine.answer import answer_of, front_of
from gpsfs.engine.archive import Champion
from gpsfs.engine.generation import Generation
from gpsfs.engine.methods import HookOutcome
from gpsfs.gp.sexpr import listing_of, show_individual
from gpsfs.presentation.shell import command_line
from gpsfs.problems import is_built_in
from gpsfs.runs.configuration.plugin_keys import names_users_code
from gpsfs.runs.execution.conclusion import Conclusion, conclude
from gpsfs.runs.execution.observers import GenerationObserver
from gpsfs.runs.execution.session import Ending, Session
from gpsfs.runs.storage.checkpoint import Checkpoint, Provenance, TreeTexts, primitive_signatures
from gpsfs.runs.storage.checkpoint_rotation import CheckpointRotation
from gpsfs.runs.storage.folder import LINEAGE_FILE, RESULT_FILE, STATS_FILE, RunFolder, file_name
from gpsfs.runs.storage.lilgp_files import BEST_SUFFIX, LOG_SUFFIXES, NOTES_SUFFIX, LilgpText
from gpsfs.runs.storage.lineage_csv import lineage_lines
from gpsfs.runs.storage.log import Log
from gpsfs.runs.storage.log_position import LogPosition
from gpsfs.runs.storage.protection import SafeWriter
from gpsfs.runs.storage.result import Result, StopReason, saved_result
from gpsfs.runs.storage.saved_terms import SavedTerms
from gpsfs.runs.storage.stats_csv import StatsText, columns_to_keep
from gpsfs.version import __version__

# How a `.sys` file starts if gpsfs wrote it.
_FIRST_NOTE = re.compile(rb"[0-9-]{10} [0-9:]{8} gpsfs ")


class Recorder(GenerationObserver):
    """Records a session in a locked folder, from generation 0 or from the checkpoint `resumed`."""

    def __init__(self, session: Session, folder: RunFolder, resumed: Checkpoint | None) -> None:
        config = session.config
        settings = config.settings
        self._session = session
        self._folder = folder
        self._has_users_code = names_users_code(config.parameters)
        self._basename = settings.output.basename
        self._writer = SafeWriter(folder.path, session.context.listener.notice)
        self._lilgp = LilgpText(settings, session.problem) if settings.output.lilgp_files else None
        self._logs = self._open_logs(resumed.log_positions if resumed else {})
        self._stats = self._begin_stats()
        self._last_logged = resumed.generation.number if resumed else -1
        self._answered_requests = 0  # for checkpoints, by signal
        self._checkpoints = CheckpointRotation(
            folder, self._writer, settings.checkpoint, self._sync_logs
        )

        parameter_files = resumed.provenance.parameter_files if resumed else config.parameters.files
        self._provenance = Provenance(
            settings=config.resolved(),
            inputs=config.inputs,
            parameter_files=parameter_files,
            primitives=primitive_signatures(session.problem),
            folder=str(folder.path.absolute()),
        )
        event = f"resumed after generation {resumed.generation.number}" if resumed else "started"
        self._note(f"gpsfs {__version__} {event} with these parameters:\n{config.to_yaml()}")

    def generation_reached(self, generation: Generation, hook: HookOutcome | None) -> None:
        """Add the generation to the logs, unless it is the one that was resumed."""
        if generation.number <= self._last_logged:
            return
        # The user's code may fail as the texts are made, and then no log must have any of them.
        additions = {STATS_FILE: self._stats.lines(generation, hook, self._is_empty(STATS_FILE))}
        if LINEAGE_FILE in self._logs:
            with_header = self._is_empty(LINEAGE_FILE)
            additions[LINEAGE_FILE] = lineage_lines(self._session.terms, generation, with_header)
        if self._lilgp:
            additions |= self._lilgp.additions(generation)

        self._last_logged = generation.number
        for name, text in additions.items():
            self._logs[name].append(text)
        self._logs[STATS_FILE].flush()

    def search_continues(self, generation: Generation, seconds: float) -> None:
        """Write a checkpoint, if one is due or a signal has asked for one."""
        requests = self._session.context.requests.checkpoints
        is_requested = requests > self._answered_requests
        self._answered_requests = requests
        if is_requested or self._checkpoints.is_due(generation.number):
            self._save_checkpoint(generation, seconds, sync=is_requested)

    def search_failed(self, generation: Generation, seconds: float, error: Exception) -> None:
        """After an error that the user can mend, save the last generation and say how to go on."""
        if isinstance(error, UserCodeError | InputError) and generation.number == self._last_logged:
            self._save_checkpoint(generation, seconds, sync=True)
            scheduler = self._session.context.scheduler
            options = ["--scheduler", scheduler] if scheduler else []
            error.add_note(f"To go on: gpsfs resume {command_line(self._folder.path, *options)}")
            if isinstance(error, UserCodeError):
                error.add_note("If you edit your code first, add --accept-edits.")

    def finish(self, ending: Ending) -> Result:
        """Write the last checkpoint and the closing files, and return the run's result."""
        self._save_checkpoint(ending.generation, ending.seconds, sync=True)
        conclusion = conclude(self._session, ending, self._provenance.parameter_files)
        result = Result(**vars(conclusion.outcome), folder=self._folder.path)
        self._note(
            f"stopped ({result.stop_reason}) after generation {result.generations}, "
            f"{result.evaluations} evaluations and {result.seconds} s; "
            f"best standardized fitness {result.best.standardized!r}\n"
        )

        if ending.reason is StopReason.INTERRUPTED:
            earlier = saved_result(self._folder.path)
            if earlier and earlier.generations > result.generations:
                return result  # the result in the folder has come further, so it stays
        else:
            for log in self._logs.values():
                log.end_here()
        self._write_closing_files(conclusion, ending.generation.archive.champions, result)
        return result

    def _write_closing_files(
        self, conclusion: Conclusion, champions: list[Champion], result: Result
    ) -> None:
        """`result.json` is written last, so that a folder with a finished result is complete."""
        texts = dict(conclusion.files)
        if self._lilgp:
            # `.bst` lists the answer first, although it need not be the best champion.
            answer = conclusion.answer
            others = [each for each in champions if each.identity() != answer.identity()]
            listed = [answer, *others][: len(champions)]
            texts[BEST_SUFFIX] = self._lilgp.best(listed, conclusion.answer_tables)
        texts[RESULT_FILE] = result.to_json()
        contents = {file_name(self._basename, name): text.encode() for name, text in texts.items()}
        self._writer.write(contents)

    def _open_logs(self, positions: dict[str, LogPosition]) -> dict[str, Log]:
        """Each log by its name or suffix, ready to go on from its position."""
        names = [STATS_FILE, *LOG_SUFFIXES] if self._lilgp else [STATS_FILE]
        if self._session.config.settings.output.lineage:
            names.append(LINEAGE_FILE)
        logs = {}
        for name in names:
            path = self._folder.path / file_name(self._basename, name)
            logs[name] = Log(path, positions.get(name, LogPosition()), self._writer)
        return logs

    def _is_empty(self, log: str) -> bool:
        return self._logs[log].position.length == 0

    def _begin_stats(self) -> StatsText:
        is_begun = not self._is_empty(STATS_FILE)
        columns = columns_to_keep(self._folder.path / STATS_FILE, is_begun)
        return StatsText(self._session.config.settings, self._session.problem, columns)

    def _save_checkpoint(self, generation: Generation, seconds: float, sync: bool) -> None:
        for log in self._logs.values():
            log.flush()
        positions = {name: log.position for name, log in self._logs.items()}
        texts = self._tree_texts(generation)
        terms = None
        if sync or self._has_users_code:  # a reader can find the others from the settings
            terms = SavedTerms.of(self._session.terms, generation.cohort.population)
        checkpoint = Checkpoint(generation, seconds, positions, self._provenance, texts, terms)
        self._checkpoints.save(checkpoint, sync)

    def _tree_texts(self, generation: Generation) -> TreeTexts | None:
        """The best trees of a user's problem, so that they can be read without running its code."""
        if is_built_in(self._session.config.settings.problem):
            return None
        problem = self._session.problem
        answer = listing_of(problem.language, answer_of(generation, problem).individual)
        front = [
            (entry.size, show_individual(problem.language, entry.individual))
            for entry in front_of(generation)
        ]
        return TreeTexts(answer.names, answer.trees, front)

    def _note(self, text: str) -> None:
        """Add a dated entry to lil-gp's `.sys` file."""
        if self._lilgp:
            entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}"
            name = file_name(self._basename, NOTES_SUFFIX)
            self._writer.append(name, entry, own_start=_FIRST_NOTE)

    def _sync_logs(self) -> None:
        for log in self._logs.values():
            if log.position.length > 0:
                log.sync()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._checkpoints.close()
        for log in self._logs.values():
            log.close()
