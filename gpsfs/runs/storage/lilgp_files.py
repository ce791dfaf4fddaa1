"""The text of lil-gp's output files, in the layout that its users' scripts read."""

from typing import Any

from gpsfs.engine.archive import Champion
from gpsfs.engine.generation import Generation
from gpsfs.gp.problem import Problem, Table, adjusted
from gpsfs.gp.sexpr import show_individual
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.runs.storage.stats_csv import summaries

LOGS = (".stt", ".his", ".gen", ".prg")
SUFFIXES = (*LOGS, ".bst", ".sys")


class LilgpText:
    def __init__(self, settings: RunSettings, problem: Problem) -> None:
        self._output, self._problem = settings.output, problem
        self._has_subpops = settings.multiple.subpops > 1
        self._fitness = f"{{:.{settings.output.digits}f}}".format
        self._listed: tuple[list[Champion], str] = ([], "")

    def additions(self, generation: Generation) -> dict[str, str]:
        """What each log gains in a generation. The whole population's line comes last."""
        rows = summaries(generation)
        number, detail, rows = generation.number, self._output.detail, rows[1:] + rows[:1]
        texts = {}
        if detail >= 10:
            current = _fields(current_generation=number)
            texts[".his"] = (
                f"=== BEST-OF-RUN ===\n{current}{self._champions(generation.archive.champions)}"
            )
        if detail >= 50 and number % self._output.stt_interval == 0:
            lines = (
                f"{number} {row} {self._nine(now)} {self._nine(run)}\n" for row, now, run in rows
            )
            texts[".stt"] = "".join(lines)
        if detail >= 90:
            for suffix, describe in ((".gen", _sizes), (".prg", self._fitnesses)):
                texts[suffix] = f"=== GENERATION {number} ===\n" + "".join(
                    f"    {f'subpopulation {row}' if row else 'total population'}:\n"
                    f"        generation: {describe(now)}\n        run:        {describe(run)}\n"
                    for row, now, run in rows
                )
        return texts

    def best(self, champions: list[Champion], tables: list[Table]) -> str:
        drawn = "".join(
            f"\n{table.title}\n" + "".join(f"{line}\n" for line in table.lines())
            for table in tables
        )
        return f"=== BEST-OF-RUN ===\n{self._champions(champions)}{drawn}"

    def _nine(self, summary: Any) -> str:
        fitnesses = (
            summary.total_adjusted / summary.count,
            adjusted(summary.best),
            adjusted(summary.worst),
        )
        return (
            f"{' '.join(map(self._fitness, fitnesses))} {summary.total_nodes / summary.count:.3f} "
            f"{summary.total_depth / summary.count:.3f} {summary.best_nodes} {summary.best_depth} "
            f"{summary.worst_nodes} {summary.worst_depth}"
        )

    def _fitnesses(self, summary: Any) -> str:
        return (
            f"mean: {summary.total_hits / summary.count:.3f} hits, adjusted fitness "
            f"{self._fitness(summary.total_adjusted / summary.count)}; "
            f"best: {summary.best_hits} hits, {self._fitness(adjusted(summary.best))}; "
            f"worst: {summary.worst_hits} hits, {self._fitness(adjusted(summary.worst))}"
        )

    def _champions(self, champions: list[Champion]) -> str:
        if champions is not self._listed[0]:
            best, count = champions[0], len(champions)
            text = _fields(
                generation=best.generation,
                **({"subpopulation": best.subpop} if self._has_subpops else {}),
                nodes=best.individual.sizes()[0],
                depth=best.individual.depths()[0],
                hits=best.hits,
            )
            if self._output.detail >= 20:
                text += (
                    "TOP INDIVIDUAL:\n\n"
                    if count == 1
                    else f"TOP {count} INDIVIDUALS (in order):\n\n"
                )
                text += "".join(map(self._champion, range(1, count + 1), champions))
            self._listed = (champions, text)
        return self._listed[1]

    def _champion(self, rank: int, champion: Champion) -> str:
        language, standardized = self._problem.language, champion.standardized
        fields = _fields(
            hits=champion.hits,
            raw_fitness=self._fitness(self._problem.raw(standardized, champion.hits)),
            standardized_fitness=self._fitness(standardized),
            adjusted_fitness=self._fitness(adjusted(standardized)),
        )
        trees = zip(language.trees, show_individual(language, champion.individual), strict=True)
        return f"\n\n-- #{rank} --\n{fields}" + "".join(
            f"{tree.name}:\n {text}\n" for tree, text in trees
        )


def _fields(**fields: object) -> str:
    return "".join(f"{name.replace('_', ' '):>24}: {value}\n" for name, value in fields.items())


def _sizes(summary: Any) -> str:
    return (
        f"mean: {summary.total_nodes / summary.count:.3f} nodes, depth "
        f"{summary.total_depth / summary.count:.3f}; "
        f"best: {summary.best_nodes} nodes, depth {summary.best_depth}; "
        f"worst: {summary.worst_nodes} nodes, depth {summary.worst_depth}"
    )
