"""The text of lil-gp's output files, in the layout that its users' scripts read.

.stt   a line of numbers for each generation and subpopulation
.his   the best individuals of the run so far, after each generation
.gen   the sizes of the trees in each generation, in words
.prg   the fitness in each generation, in words
.bst   the best individuals of the run, at its end
.sys   dated notes of the run's start, its resumes and its stops
"""

from collections.abc import Callable
from typing import Any

from gpsfs.engine.archive import Champion
from gpsfs.engine.generation import Generation
from gpsfs.gp.problem import Problem, Table, adjusted
from gpsfs.gp.sexpr import show_individual
from gpsfs.runs.configuration.settings import RunSettings
from gpsfs.runs.storage.stats_csv import SummaryRow, summary_rows

LOG_SUFFIXES = [".stt", ".his", ".gen", ".prg"]
BEST_SUFFIX = ".bst"
NOTES_SUFFIX = ".sys"
ALL_SUFFIXES = [*LOG_SUFFIXES, BEST_SUFFIX, NOTES_SUFFIX]

# The least `output.detail` at which lil-gp writes each of these.
_DETAIL_FOR_HIS = 10
_DETAIL_FOR_TREES = 20
_DETAIL_FOR_STT = 50
_DETAIL_FOR_GEN_AND_PRG = 90

_BEST_HEADING = "=== BEST-OF-RUN ===\n"


class LilgpText:
    """Makes the text of one run's files, and writes none of it."""

    def __init__(self, settings: RunSettings, problem: Problem) -> None:
        self._output = settings.output
        self._problem = problem
        self._has_subpops = settings.multiple.subpops > 1
        self._fitness_format = f".{settings.output.digits}f"

        # The champions seldom change, so their text is kept for as long as the list is the same.
        self._last_champions: list[Champion] = []
        self._last_champions_text = ""

    def additions(self, generation: Generation) -> dict[str, str]:
        """Return what each log gains in a generation, by its suffix."""
        number = generation.number
        detail = self._output.detail
        whole_population, *subpops = summary_rows(generation)
        rows = [*subpops, whole_population]

        texts = {}
        if detail >= _DETAIL_FOR_HIS:
            champions = self._champions_text(generation.archive.champions)
            texts[".his"] = _BEST_HEADING + _field("current generation", number) + champions
        if detail >= _DETAIL_FOR_STT and number % self._output.stt_interval == 0:
            texts[".stt"] = "".join(self._stt_line(number, row) for row in rows)
        if detail >= _DETAIL_FOR_GEN_AND_PRG:
            texts[".gen"] = _generation_in_words(number, rows, _sizes_in_words)
            texts[".prg"] = _generation_in_words(number, rows, self._fitness_in_words)
        return texts

    def best(self, champions: list[Champion], tables: list[Table]) -> str:
        """Return the text of `.bst`: the champions, and the tables that describe the first."""
        parts = [_BEST_HEADING, self._champions_text(champions)]
        for table in tables:
            parts.append(f"\n{table.title}\n")
            parts += [f"{line}\n" for line in table.lines()]
        return "".join(parts)

    def _fitness(self, value: float) -> str:
        return format(value, self._fitness_format)

    def _stt_line(self, generation: int, row: SummaryRow) -> str:
        now = self._stt_columns(row.now)
        run = self._stt_columns(row.run)
        return f"{generation} {row.subpop} {now} {run}\n"

    def _stt_columns(self, summary: Any) -> str:
        """Here and below, a `summary` is the `now` or the `run` of a `SummaryRow`."""
        columns = [
            self._fitness(summary.total_adjusted / summary.count),
            self._fitness(adjusted(summary.best)),
            self._fitness(adjusted(summary.worst)),
            f"{summary.total_nodes / summary.count:.3f}",
            f"{summary.total_depth / summary.count:.3f}",
            f"{summary.best_nodes} {summary.best_depth}",
            f"{summary.worst_nodes} {summary.worst_depth}",
        ]
        return " ".join(columns)

    def _fitness_in_words(self, summary: Any) -> str:
        mean_hits = summary.total_hits / summary.count
        mean = self._fitness(summary.total_adjusted / summary.count)
        best = self._fitness(adjusted(summary.best))
        worst = self._fitness(adjusted(summary.worst))
        return (
            f"mean: {mean_hits:.3f} hits, adjusted fitness {mean}; "
            f"best: {summary.best_hits} hits, {best}; "
            f"worst: {summary.worst_hits} hits, {worst}"
        )

    def _champions_text(self, champions: list[Champion]) -> str:
        if champions is not self._last_champions:
            text = self._facts_of_best(champions[0])
            if self._output.detail >= _DETAIL_FOR_TREES:
                text += self._ranking(champions)
            self._last_champions = champions
            self._last_champions_text = text
        return self._last_champions_text

    def _facts_of_best(self, best: Champion) -> str:
        lines = [_field("generation", best.generation)]
        if self._has_subpops:
            lines.append(_field("subpopulation", best.subpop))
        lines.append(_field("nodes", best.individual.sizes()[0]))
        lines.append(_field("depth", best.individual.depths()[0]))
        lines.append(_field("hits", best.hits))
        return "".join(lines)

    def _ranking(self, champions: list[Champion]) -> str:
        if len(champions) == 1:
            parts = ["TOP INDIVIDUAL:\n\n"]
        else:
            parts = [f"TOP {len(champions)} INDIVIDUALS (in order):\n\n"]
        for rank, champion in enumerate(champions, start=1):
            parts.append(f"\n\n-- #{rank} --\n")
            parts.append(self._scores_and_trees(champion))
        return "".join(parts)

    def _scores_and_trees(self, champion: Champion) -> str:
        raw = self._problem.raw(champion.standardized, champion.hits)
        parts = [
            _field("hits", champion.hits),
            _field("raw fitness", self._fitness(raw)),
            _field("standardized fitness", self._fitness(champion.standardized)),
            _field("adjusted fitness", self._fitness(adjusted(champion.standardized))),
        ]
        language = self._problem.language
        texts = show_individual(language, champion.individual)
        for tree, text in zip(language.trees, texts, strict=True):
            parts.append(f"{tree.name}:\n {text}\n")
        return "".join(parts)


def _field(name: str, value: object) -> str:
    return f"{name:>24}: {value}\n"


def _generation_in_words(
    generation: int, rows: list[SummaryRow], describe: Callable[[Any], str]
) -> str:
    """Return a generation's entry in `.gen` or `.prg`. `describe` puts a summary into words."""
    lines = [f"=== GENERATION {generation} ===\n"]
    for row in rows:
        title = "total population" if row.subpop == 0 else f"subpopulation {row.subpop}"
        lines.append(f"    {title}:\n")
        lines.append(f"        generation: {describe(row.now)}\n")
        lines.append(f"        run:        {describe(row.run)}\n")
    return "".join(lines)


def _sizes_in_words(summary: Any) -> str:
    mean_nodes = summary.total_nodes / summary.count
    mean_depth = summary.total_depth / summary.count
    return (
        f"mean: {mean_nodes:.3f} nodes, depth {mean_depth:.3f}; "
        f"best: {summary.best_nodes} nodes, depth {summary.best_depth}; "
        f"worst: {summary.worst_nodes} nodes, depth {summary.worst_depth}"
    )
