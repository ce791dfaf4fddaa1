"""`front.csv`: the best individual of each size that is better than all smaller ones."""

import csv
import io

from gpsfs.engine.tuning.front import Entry
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import show_individual


def front_csv(problem: Problem, front: list[Entry]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["size", "standardized", "hits", "solved", "generation", "trees"])
    for size, (standardized, hits, generation, _, individual) in front:
        trees = " ".join(show_individual(problem.language, individual))
        writer.writerow(
            [size, standardized, hits, int(problem.solved(standardized, hits)), generation, trees]
        )
    return text.getvalue()
