"""Summaries of groups of runs, and tests between them."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy import stats

from gpsfs.jit.policy import Array
from gpsfs.runs.storage.result import Result
from gpsfs.study.collection import Collection, Group
from gpsfs.study.history import History, common_reach, histories_of, quartiles
from gpsfs.study.significance import p_value

Row: TypeAlias = dict[str, Any]
MOST_PAIRED = 12  # with more levels, each is tested against the first alone
_DETAILS = ("parts", "holdout_rmse")  # of those that problems give, the ones to summarise
_CERTAINTY = 0.99  # Koza's z


class Sample(NamedTuple):
    group: Group
    histories: list[History]

    @property
    def results(self) -> list[Result]:
        return [record.result for record in self.group.records if record.result]


class Panel(NamedTuple):
    levels: dict[str, str]
    samples: dict[str, Sample]


def panels_of(collection: Collection) -> list[Panel]:
    """For each combination of the other factors, the compared (or else the last) one's levels."""
    factor = collection.compare or next(reversed(collection.factors), "")
    found: dict[tuple[tuple[str, str], ...], dict[str, Sample]] = {}
    for group in collection.groups:
        others = tuple(pair for pair in group.levels.items() if pair[0] != factor)
        found.setdefault(others, {})[group.levels.get(factor, "")] = Sample(
            group, histories_of(group)
        )
    return [Panel(dict(others), samples) for others, samples in found.items()]


def summarise(group: Group) -> Row:
    """Of the finished runs."""
    results = [record.result for record in group.records if record.result]
    row: Row = {**group.levels, "runs": len(results)}
    if not results:
        return row
    solved = sum(result.solved for result in results)
    interval = stats.binomtest(solved, len(results)).proportion_ci(method="wilson")
    low, median, high = quartiles(
        np.array([result.best.standardized for result in results])
    ).tolist()
    return row | {
        "best_median": median,
        "best_q1": low,
        "best_q3": high,
        "success_rate": solved / len(results),
        "success_low": float(interval.low),
        "success_high": float(interval.high),
        "effort": effort([result.solved_generation for result in results], results[0].individuals),
        "evaluations_median": int(np.median([result.evaluations for result in results])),
        "seconds_median": float(np.median([result.seconds for result in results])),
        **{
            f"{name}_median": float(
                quartiles(np.array([_detail(each, name) for each in results]))[1]
            )
            for name in _DETAILS
            if name in results[0].details
        },
    }


def _detail(result: Result, name: str) -> float:
    return math.inf if (value := result.details.get(name)) is None else float(value)


def effort(solved_in: Sequence[int | None], population: int) -> int | None:
    """Koza's: the fewest individuals that independent runs need for a solution, 99 times in 100."""
    generations = sorted(generation for generation in solved_in if generation is not None)
    return min(
        (
            population * (generation + 1) * _runs_needed(count / len(solved_in))
            for count, generation in enumerate(generations, 1)
        ),
        default=None,
    )


def _runs_needed(chance: float) -> int:
    if chance >= _CERTAINTY:
        return 1
    return math.ceil(math.log(1 - _CERTAINTY) / math.log(1 - chance) - 1e-9)


def compare(samples: dict[str, Sample], clock: str, asked: int | None) -> Iterator[Row]:
    """Two-sided tests between levels, at one generation or at equal evaluations."""
    runs = {
        name: sample.histories
        for name, sample in samples.items()
        if sample.results and sample.histories
    }
    if len(runs) < 2:
        return
    reach = common_reach([history for each in runs.values() for history in each], clock)
    time = reach if asked is None else min(asked, reach)
    standing = {
        name: np.array([_standing(each, clock, time) for each in runs[name]]) for name in runs
    }
    pairs = list(combinations(runs, 2))[: None if len(runs) <= MOST_PAIRED else len(runs) - 1]
    tests = []
    for first, second in pairs:
        measures = {each.measure for each in samples[first].results + samples[second].results}
        tests.append(_test(standing[first], standing[second], by_error=len(measures) == 1))
    medians = {name: float(quartiles(each[:, 2])[1]) for name, each in standing.items()}
    for (first, second), test, adjusted in zip(
        pairs, tests, holm([each["p"] for each in tests]), strict=True
    ):
        yield {
            **{clock: time, "first": first, "second": second},
            **{"first_median": medians[first], "second_median": medians[second]},
            **test,
            "p_holm": adjusted,
        }


def _standing(history: History, clock: str, time: int) -> tuple[bool, float, float]:
    """Whether it was unsolved; when it was solved, or else its error; and its error."""
    error = float(history.at("best_of_run", clock, np.array(time)))
    solved_at = getattr(history.record.result, f"solved_{clock}")
    return (
        (True, error, error) if solved_at is None or solved_at > time else (False, solved_at, error)
    )


def _test(first: Array, second: Array, by_error: bool) -> Row:
    """Solutions differ only in how soon they came, and rank before all that are unsolved."""
    standings = np.concatenate([first, second])[:, :2]
    if not by_error:
        is_unsolved = standings[:, 0] == 1
        standings[is_unsolved, 1] = 0
    _, ranks = np.unique(standings, axis=0, return_inverse=True)
    first_ranks, second_ranks = np.split(ranks.ravel(), [len(first)])
    u = float(stats.rankdata(ranks.ravel())[: len(first)].sum()) - math.comb(len(first) + 1, 2)
    return {
        "a12": 1 - u / (len(first) * len(second)),
        "u": u,
        "p": p_value(first_ranks, second_ranks),
    }


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    # An exact test can give just 0.05, which rounding errors must not make significant.
    return [float(f"{p:.12g}") for p in np.minimum(adjusted, 1)]
