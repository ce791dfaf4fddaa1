"""What is printed when runs end."""

import statistics
import textwrap
from pathlib import Path

from gpsfs.runs.storage.result import Result, StopReason

_LONGEST_TREE = 600
_MOST_LINES = 60


def summary(result: Result) -> str:
    best, lines = result.best, [""]
    for table in result.tables:
        shown = table.lines()
        if len(shown) > _MOST_LINES:
            shown[_MOST_LINES:] = [f"... and {len(shown) - _MOST_LINES} more lines"]
        lines += [table.title, *(f"  {line}" for line in shown), ""]
    if not result.tables_show_answer:
        trees = (textwrap.shorten(tree, _LONGEST_TREE, placeholder=" ...") for tree in best.trees)
        lines += ["Best individual", *(f"  {tree}" for tree in trees), ""]
    return "\n".join(
        [
            *lines,
            f"{_verdict(result).capitalize()} after generation {result.generations}: "
            f"{result.evaluations:,} evaluations in {result.seconds:.1f} s.",
            f"Best: standardized fitness {best.standardized:.6g}, {best.hits} hits, "
            f"{best.nodes} nodes, from generation {best.generation}.",
            f"Written to {result.folder}",
            *(["", *result.advice] if result.advice else []),
        ]
    )


def outcome_line(folder: Path, outcome: Result | Exception) -> str:
    if isinstance(outcome, Exception):
        return f"{folder}: failed"
    return (
        f"{folder}: best {outcome.best.standardized:.6g}, {_verdict(outcome)} "
        f"after generation {outcome.generations}, {outcome.seconds:.1f} s"
    )


def batch_summary(results: list[Result], planned: int) -> str:
    best = min(results, key=lambda result: (not result.solved, result.best.standardized))
    solved = sum(result.solved for result in results)
    median = statistics.median(result.best.standardized for result in results)
    return (
        f"\n{len(results)} of {planned} runs finished, {solved} solved. "
        f"Standardized fitness: median {median:.6g}, best {best.best.standardized:.6g}.\n"
        f"The best is in {best.folder}"
    )


def _verdict(result: Result) -> str:
    if result.stop_reason == StopReason.INTERRUPTED:
        return "interrupted"
    if result.stop_reason == StopReason.CHANCE_FIT:
        return "not solved; a larger individual fits every case by chance, so the search stopped"
    if not result.solved:
        return f"not solved; {result.stop_reason} reached"
    is_earlier = result.solved_generation != result.generations
    return "solved" + f" in generation {result.solved_generation}, and stopped" * is_earlier
