"""Everything that a run writes into its folder while it goes."""

import re
import time
from typing import Self

from gpsfs.engine.answer import answer_of, front_of
from gpsfs.engine.champions import Champion
from gpsfs.engine.evolution import Generation
from gpsfs.gp.problem import Problem, adjusted
from gpsfs.gp.sexpr import listing_of, show_individual
from gpsfs.problems import is_built_in
from gpsfs.runs.configuration.config import RunConfig
from gpsfs.runs.storage.checkpoint import Checkpoint, Provenance, Texts
from gpsfs.runs.storage.checkpoint_rotation import Keeper
from gpsfs.runs.storage.files import Mark
from gpsfs.runs.storage.folder import FRONT, RESULT, STATS, RunFolder, file_name
from gpsfs.runs.storage.front_csv import front_csv
from gpsfs.runs.storage.lilgp_files import LOGS, LilgpText
from gpsfs.runs.storage.protection import Log, SafeWriter
from gpsfs.runs.storage.result import Best, Result, StopReason, saved_result
from gpsfs.runs.storage.stats_csv import HEADER, stats_rows, summaries
from gpsfs.version import __version__

_FIRST_NOTE = re.compile(rb"[0-9-]{10} [0-9:]{8} gpsfs ")


def primitive_names(problem: Problem) -> list[str]:
    return [f"{each.name}/{len(each.arguments)}" for each in problem.language.primitives]


class Recorder:
    def __init__(
        self,
        config: RunConfig,
        problem: Problem,
        folder: RunFolder,
        writer: SafeWriter,
        resumed: Checkpoint | None,
    ) -> None:
        self._config, self._problem = config, problem
        self._folder, self._writer = folder, writer
        settings, marks = config.settings, resumed.marks if resumed else {}
        self._base = settings.output.basename
        self._lilgp = LilgpText(settings, problem) if settings.output.lilgp_files else None
        self._logs = {
            name: Log(folder.path / file_name(self._base, name), marks.get(name, Mark()), writer)
            for name in (STATS, *(LOGS if self._lilgp else ()))
        }
        if not self._logs[STATS].mark.length:
            self._logs[STATS].append(HEADER)
        self._keeper = Keeper(folder, writer, settings.checkpoint, self._sync_logs)
        files = resumed.provenance.parameter_files if resumed else config.parameters.files
        self._provenance = Provenance(
            config.resolved(),
            config.inputs,
            files,
            primitive_names(problem),
            str(folder.path.absolute()),
        )
        start = f"resumed after generation {resumed.generation.number}" if resumed else "started"
        self._note(f"gpsfs {__version__} {start} with these parameters:\n{config.to_yaml()}")

    def record(self, generation: Generation) -> None:
        rows = summaries(generation)
        self._logs[STATS].append(stats_rows(generation, rows))
        self._logs[STATS].flush()
        if self._lilgp:
            for suffix, text in self._lilgp.additions(generation, rows).items():
                self._logs[suffix].append(text)

    def checkpoint(self, generation: Generation, seconds: float, is_urgent: bool) -> None:
        if is_urgent or self._keeper.is_due(generation.number):
            for log in self._logs.values():
                log.flush()
            marks = {name: log.mark for name, log in self._logs.items()}
            texts = None if is_built_in(self._config.settings.problem) else self._texts(generation)
            checkpoint = Checkpoint(generation, seconds, marks, self._provenance, texts)
            self._keeper.save(checkpoint, is_urgent)

    def _texts(self, generation: Generation) -> Texts:
        language = self._problem.language
        answer = listing_of(language, answer_of(generation, self._problem).individual)
        front = [
            (entry.size, show_individual(language, entry.individual))
            for entry in front_of(generation)
        ]
        return Texts(answer.names, answer.trees, front)

    def finish(self, generation: Generation, seconds: float, reason: StopReason) -> Result:
        """`result.json` comes last: a folder that has a finished one is complete."""
        self.checkpoint(generation, seconds, is_urgent=True)
        problem, answer = self._problem, answer_of(generation, self._problem)
        description = problem.describe(answer.individual)
        closing = problem.describe_front(answer.individual, front_of(generation))
        solved = bool(problem.solved(answer.standardized, answer.hits))
        solved_at = generation.solved_at if solved else None
        if reason is StopReason.SOLVED and not solved:
            reason = StopReason.CHANCE_FIT
        result = Result(
            problem=self._config.settings.problem,
            seed=self._config.settings.random_seed,
            solved=solved,
            stop_reason=reason.value,
            individuals=self._config.settings.individuals,
            generations=generation.number,
            evaluations=int(generation.statistics.evaluations[0]),
            solved_generation=solved_at.generation if solved_at else None,
            solved_evaluations=solved_at.evaluations if solved_at else None,
            seconds=round(seconds, 3),
            best=self._best(answer),
            details=dict(description.details),
            inputs=self._provenance.parameter_files | dict(self._config.inputs.values()),
            folder=self._folder.path,
            tables=[*description.tables, *closing.tables],
            tree_names=[tree.name for tree in problem.language.trees],
            tables_show_answer=description.shows_answer,
            measure=problem.measure,
            advice=[] if solved or reason is StopReason.INTERRUPTED else list(description.advice),
        )
        self._note(
            f"stopped ({reason}) after generation {result.generations}, {result.evaluations} "
            f"evaluations and {result.seconds} s; best standardized fitness "
            f"{answer.standardized!r}\n"
        )
        saved = saved_result(self._folder.path)
        if reason is not StopReason.INTERRUPTED:
            for log in self._logs.values():
                log.end_here()
        elif saved and saved.generations > generation.number:
            return result  # it had not yet caught up with that one

        files = {**description.files, **closing.files}
        if self._lilgp:
            others = (each for each in generation.champions if not each.is_same(answer))
            listed = [answer, *others][: len(generation.champions)]
            files[".bst"] = self._lilgp.best(listed, list(description.tables))
        if generation.tuning.front:
            files[FRONT] = front_csv(problem, generation.tuning.front)
        files[RESULT] = result.to_json()
        self._writer.write({file_name(self._base, name): files[name].encode() for name in files})
        return result

    def _best(self, answer: Champion) -> Best:
        return Best(
            standardized=answer.standardized,
            adjusted=adjusted(answer.standardized),
            raw=self._problem.raw(answer.standardized, answer.hits),
            hits=answer.hits,
            generation=answer.generation,
            nodes=int(answer.individual.sizes()[0]),
            depth=int(answer.individual.depths()[0]),
            trees=show_individual(self._problem.language, answer.individual),
        )

    def _note(self, text: str) -> None:
        if self._lilgp:
            line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}"
            self._writer.append(file_name(self._base, ".sys"), line, own_start=_FIRST_NOTE)

    def _sync_logs(self) -> None:
        for log in self._logs.values():
            if log.mark.length:
                log.sync()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._keeper.close()
        for log in self._logs.values():
            log.close()
