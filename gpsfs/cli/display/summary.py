"""What is printed when runs end."""

import statistics
import textwrap
from collections.abc import Iterable
from pathlib import Path

from gpsfs.gp.objectives import ERROR
from gpsfs.runs.execution.failures import failure_text
from gpsfs.runs.storage.result import Result, StopReason

_MAX_TREE_CHARACTERS = 600
_MAX_TABLE_LINES = 60
_MAX_CAUSE_CHARACTERS = 120  # the whole error is shown once all runs have ended


def run_summary(result: Result) -> str:
    """Return the text that ends a single run: its answer, how it stopped, and any advice."""
    best = result.best
    lines = [""]

    for table in result.tables:
        table_lines = shortened(table.lines(), _MAX_TABLE_LINES, unit="lines")
        lines += _section(table.title, table_lines)
    if not result.tables_show_answer:
        trees = [_shortened_tree(tree) for tree in best.trees]
        lines += _section("Best individual", trees)

    lines.append(
        f"{_verdict(result).capitalize()} after generation {result.generations}: "
        f"{result.evaluations:,} evaluations in {result.seconds:.1f} s."
    )
    lines.append(
        f"Best: {', '.join(_scores(result))}, {best.nodes} nodes, "
        f"from generation {best.generation}."
    )
    if result.hypervolume is not None:
        basis = "" if result.reference_point else ", of adjusted values; see reference_point"
        lines.append(f"Hypervolume of the front: {result.hypervolume:.6g}{basis}.")
    lines.append(f"Written to {result.folder}")

    if result.advice:
        lines += ["", *result.advice]
    return "\n".join(lines)


def outcome_line(folder: Path, outcome: Result | Exception) -> str:
    """Return the line that says how one run of a batch or a study ended."""
    if isinstance(outcome, Exception):
        last_line = failure_text(outcome).strip().rpartition("\n")[2]
        return f"{folder}: failed: {textwrap.shorten(last_line, _MAX_CAUSE_CHARACTERS)}"
    return (
        f"{folder}: best {outcome.fitness:.6g}, {_verdict(outcome)} "
        f"after generation {outcome.generations}, {outcome.seconds:.1f} s"
    )


def batch_summary(results: list[Result], planned: int) -> str:
    """Return the text that ends a batch of `planned` runs, of which `results` have finished.

    If any run is solved, the best run is the best of the solved ones.
    """
    solved = [result for result in results if result.solved]
    candidates = solved if solved else results
    best_run = min(candidates, key=lambda result: result.best.standardized)
    median = statistics.median(result.fitness for result in results)
    name = _fitness_name(best_run)
    return (
        f"\n{len(results)} of {planned} runs finished, {len(solved)} solved. "
        f"{name[0].upper()}{name[1:]}: median {median:.6g}, best {best_run.fitness:.6g}.\n"
        f"The best is in {best_run.folder}"
    )


def shortened(lines: list[str], limit: int, unit: str) -> list[str]:
    """Return the first `limit` lines, and one such as "... and 3 more rows" for any others."""
    hidden = len(lines) - limit
    if hidden <= 0:
        return lines
    return [*lines[:limit], f"... and {hidden} more {unit}"]


def _fitness_name(result: Result) -> str:
    objective = result.objectives[0]
    return "standardized fitness" if objective == ERROR else objective.name


def _scores(result: Result) -> list[str]:
    """Return the answer's scores in words, each in the problem's own terms."""
    best = result.best
    scores = [f"{_fitness_name(result)} {result.fitness:.6g}"]
    if best.raw not in (result.fitness, best.hits):
        scores.append(f"raw fitness {best.raw:.6g}")
    if best.hits or result.objectives[0] == ERROR:
        scores.append(f"{best.hits} hits")
    return scores + [f"{name} {value:.6g}" for name, value in result.scores.items()]


def _shortened_tree(tree: str) -> str:
    return textwrap.shorten(tree, _MAX_TREE_CHARACTERS, placeholder=" ...")


def _section(title: str, lines: Iterable[str]) -> list[str]:
    indented = [f"  {line}" for line in lines]
    return [title, *indented, ""]


def _verdict(result: Result) -> str:
    if result.stop_reason == StopReason.INTERRUPTED:
        return "interrupted"
    if result.stop_reason == StopReason.CHANCE_FIT:
        return "not solved; a larger individual fits every case by chance, so the search stopped"
    if result.stop_reason == StopReason.SETTLED:
        return "settled"
    if result.stop_reason == StopReason.HOOK and not result.solved:
        return "stopped by the hook"
    may_have_no_solution = result.objectives[0] != ERROR
    if not result.solved and may_have_no_solution:
        return f"stopped at {result.stop_reason}"
    if not result.solved:
        return f"not solved; {result.stop_reason} reached"
    if result.solved_generation != result.generations:
        return f"solved in generation {result.solved_generation}, and stopped"
    return "solved"
