"""Everything that a run writes into its folder while it goes."""

import time
from typing import Self

from gpsfs.engine.evolution import Generation
from gpsfs.gp.problem import FrontEntry, Problem, adjusted
from gpsfs.gp.sexpr import show_individual
from gpsfs.runs.checkpoint import Checkpoint, Provenance
from gpsfs.runs.config import RunConfig
from gpsfs.runs.files import Log, Mark
from gpsfs.runs.folder import FRONT, RESULT, STATS, RunFolder, file_name
from gpsfs.runs.front_csv import front_csv
from gpsfs.runs.keeper import Keeper
from gpsfs.runs.lilgp_files import LOGS, LilgpText
from gpsfs.runs.result import Best, Result, StopReason
from gpsfs.runs.stats_csv import HEADER, stats_rows, summaries
from gpsfs.version import __version__


def primitive_names(problem: Problem) -> list[str]:
    return [f"{each.name}/{len(each.arguments)}" for each in problem.language.primitives]


class Recorder:
    def __init__(
        self, config: RunConfig, problem: Problem, folder: RunFolder, resumed: Checkpoint | None
    ) -> None:
        self._config, self._problem, self._folder = config, problem, folder
        settings, marks = config.settings, resumed.marks if resumed else {}
        self._base = settings.output.basename
        self._lilgp = LilgpText(settings, problem) if settings.output.lilgp_files else None
        self._logs = {
            name: Log(folder.path / file_name(self._base, name), marks.get(name, Mark()))
            for name in (STATS, *(LOGS if self._lilgp else ()))
        }
        if not self._logs[STATS].mark.length:
            self._logs[STATS].append(HEADER)
        self._keeper = Keeper(folder, settings.checkpoint, self._sync_logs)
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
            self._keeper.save(Checkpoint(generation, seconds, marks, self._provenance), is_urgent)

    def finish(self, generation: Generation, seconds: float, reason: StopReason) -> Result:
        """`result.json` comes last: a folder that has one is complete."""
        self.checkpoint(generation, seconds, is_urgent=True)
        problem, champion, solved_at = self._problem, generation.best, generation.solved_at
        standardized, hits, found_in, _, individual = champion
        description = problem.describe(individual)
        front = generation.tuning.front
        closing = problem.describe_front(
            individual,
            [FrontEntry(size, each.standardized, each.individual) for size, each in front],
        )
        files = {**description.files, **closing.files}
        if self._lilgp:
            listed = [
                champion,
                *(each for each in generation.champions if each[:4] != champion[:4]),
            ]
            files[".bst"] = self._lilgp.best(
                listed[: len(generation.champions)], list(description.tables)
            )
        if front:
            files[FRONT] = front_csv(problem, front)
        for name, text in files.items():
            self._folder.write(file_name(self._base, name), text)
        solved = bool(problem.solved(standardized, hits))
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
            best=Best(
                *(
                    standardized,
                    adjusted(standardized),
                    problem.raw(standardized, hits),
                    hits,
                    found_in,
                ),
                *(int(individual.sizes()[0]), int(individual.depths()[0])),
                show_individual(problem.language, individual),
            ),
            details=dict(description.details),
            inputs=self._provenance.parameter_files | dict(self._config.inputs.values()),
            folder=self._folder.path,
            tables=[*description.tables, *closing.tables],
            advice=[] if solved else list(description.advice),
        )
        self._note(
            f"stopped ({reason}) after generation {result.generations}, {result.evaluations} "
            f"evaluations and {result.seconds} s; best standardized fitness {standardized!r}\n"
        )
        self._folder.write(RESULT, result.to_json())
        return result

    def _note(self, text: str) -> None:
        if self._lilgp:
            with (self._folder.path / file_name(self._base, ".sys")).open(
                "a", encoding="utf-8"
            ) as log:
                log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}")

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
