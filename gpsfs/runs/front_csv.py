"""`front.csv`: the best individual of each size that is better than all smaller ones."""

from gpsfs.engine.tuning.front import Entry
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import show_individual
from gpsfs.markup import to_csv


def front_csv(problem: Problem, front: list[Entry]) -> str:
    rows: list[list[object]] = [["size", "standardized", "hits", "solved", "generation", "trees"]]
    for size, (standardized, hits, generation, _, individual) in front:
        trees = " ".join(show_individual(problem.language, individual))
        rows.append(
            [size, standardized, hits, bool(problem.solved(standardized, hits)), generation, trees]
        )
    return to_csv(rows)
