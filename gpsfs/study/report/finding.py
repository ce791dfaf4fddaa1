"""What the runs show, in sentences that claim no more than the tests do."""

import math
from collections import Counter

import numpy as np

from gpsfs.study.report.digits import show_numbers, show_p
from gpsfs.study.statistics.analysis import Analysis
from gpsfs.study.statistics.comparison import Comparison, PairTest
from gpsfs.study.statistics.samples import Sample
from gpsfs.study.statistics.scores import FITNESS, Score

_MOST_PANELS = 12  # that get a sentence of their own
_MOST_NAMES = 4  # in one list


def state_finding(analysis: Analysis) -> list[str]:
    """The finding by the leading score, then that in each panel, and then by the other scores."""
    collection = analysis.collection
    if not analysis.leading:
        return ["No run is finished yet, so there is no finding."]

    chief = _in_sum(analysis.leading)
    finished = len(collection.results)
    if finished < len(collection.records):
        chief = f"So far, from {finished:,} of {len(collection.records):,} runs: {chief}"
    sentences = [chief]

    if len(analysis.leading) > 1:
        for comparison in analysis.leading[:_MOST_PANELS]:
            sentences.append(_under_its_title(comparison))
    for name, comparisons in analysis.by_score.items():
        is_tested = any(comparison.tests for comparison in comparisons)
        if comparisons is not analysis.leading and (is_tested or len(analysis.panels) == 1):
            sentences.append(_in_sum(comparisons))
        if name == FITNESS:
            sentences += _in_the_other_unit(analysis)
    return list(dict.fromkeys(sentences))


def _in_the_other_unit(analysis: Analysis) -> list[str]:
    """Sentences on the panels where equal generations and equal evaluations differ in a claim."""
    main_comparisons = analysis.fitness_by_unit[analysis.main_unit]
    other_comparisons = analysis.fitness_by_unit[analysis.other_unit]

    sentences = []
    for main, other in zip(main_comparisons, other_comparisons, strict=True):
        units = other.moment.units
        where = f" in {other.panel.title}" if len(analysis.panels) > 1 else ""
        if other.tests and other.is_too_early:
            sentences.append(
                f"The levels can't be compared at equal {units}{where}, since some runs used fewer "
                "in all than others did for their first generation."
            )
        elif _claims(main) != _claims(other):
            sentences.append(f"At equal {units} the picture{where} differs. {_of_panel(other)}")
    return sentences[:_MOST_NAMES]


def _claims(comparison: Comparison) -> set[tuple[str, str]]:
    """The leader, with each level that it comes significantly before."""
    if not comparison.tests:
        return set()
    tests = comparison.tests_of(comparison.leader())
    return {(test.first, test.second) for test in tests if test.is_won}


def _in_sum(comparisons: list[Comparison]) -> str:
    """One statement for all the panels."""
    if len(comparisons) == 1:
        return _of_panel(comparisons[0])
    tested = [comparison for comparison in comparisons if comparison.tests]
    if not tested:
        return f"No levels are tested against each other in these {len(comparisons):,} settings."
    if len(tested) == 1:
        return _under_its_title(tested[0])

    # The panels' problems may each have a name and a direction of their own for the fitness.
    labels = {comparison.score.label for comparison in tested}
    label = labels.pop() if len(labels) == 1 else tested[0].score.name
    ahead = _ahead(tested[0].score)
    has_two_levels = all(len(comparison.samples) == 2 for comparison in tested)
    rivals = "the other level" if has_two_levels else "every other level"

    titles_by_winner: dict[str, list[str]] = {}
    for comparison in tested:
        if (winner := comparison.winner()) is not None:
            name = comparison.panel.label(winner)
            titles_by_winner.setdefault(name, []).append(comparison.panel.title)
    if not titles_by_winner:
        text = f"Judged by {label}, no level is significantly {ahead} than {rivals}"
        return f"{text} in any of the {len(tested):,} settings{_most_often_first(tested)}."

    by_wins = sorted(titles_by_winner.items(), key=lambda each: -len(each[1]))
    clauses: list[str] = []
    for name, titles in by_wins[:_MOST_NAMES]:
        if len(titles) == len(tested):
            where = f"each of the {len(tested):,} settings"
        else:
            between = "; " if any("," in title for title in titles) else ", "
            where = f"{len(titles):,} of {len(tested):,} settings ({_listed(titles, between)})"
        claim = f"significantly {ahead} than {rivals}" if not clauses else "so"
        clauses.append(f"{name} is {claim} in {where}")
    undecided = len(tested) - sum(len(titles) for titles in titles_by_winner.values())
    if undecided:
        clauses.append(f"in {undecided:,}, no level is")
    return f"Judged by {label}, {'; '.join(clauses)}."


def _most_often_first(tested: list[Comparison]) -> str:
    """A clause on the level that leads in most panels, if there is one."""
    leaders = Counter(each.panel.label(each.leader()) for each in tested if not _is_tie(each))
    for name, count in leaders.most_common(1):
        if 2 * count > len(tested):
            place = "first" if tested[0].score.maximize is not None else "lowest"
            return f", though {name} ranks {place} in {count:,} of them"
    return ""


def _is_tie(comparison: Comparison) -> bool:
    """Whether the leader is not even ahead of its closest rival."""
    return comparison.tests_of(comparison.leader())[0].a12 <= 0.5


def _under_its_title(comparison: Comparison) -> str:
    return f"{comparison.panel.title}: {_of_panel(comparison)}"


def _of_panel(comparison: Comparison) -> str:
    if len(comparison.samples) == 1:
        text = _of_one_level(comparison)
    elif comparison.tests:
        text = _of_tests(comparison)
    elif not comparison.has_one_basis:
        text = f"The levels are not tested in {comparison.score.label}, since each measures it in"
        text += " its own way."
    else:
        text = "No factor is compared, so the levels are not tested; `compare` names one."
    return text + _on_invalid_runs(comparison)


def _of_one_level(comparison: Comparison) -> str:
    ((level, sample),) = comparison.samples.items()
    label = comparison.score.label
    is_fitness = comparison.score.name == FITNESS
    of_level = f" of {comparison.panel.label(level)}" if level else ""
    median, first, third = _median_and_quartiles(sample)

    if sample.runs == 1:
        outcome = ", and it is solved" if is_fitness and sample.solved else ""
        return f"In the one run{of_level}, {label} is {median}{outcome}."
    text = f"In the {sample.runs:,} runs{of_level}, the median of {label} is {median}"
    text += f", with quartiles of {first} and {third}"
    if is_fitness and sample.solved:
        text += f"; {sample.solved:,} of them {'is' if sample.solved == 1 else 'are'} solved"
    return text + "."


def _median_and_quartiles(sample: Sample) -> list[str]:
    quartiles = sample.quartiles
    return show_numbers([float(quartiles.median), float(quartiles.first), float(quartiles.third)])


def _of_tests(comparison: Comparison) -> str:
    name = comparison.panel.label
    leader = comparison.leader()
    tests = comparison.tests_of(leader)
    closest = tests[0]
    beaten = [name(test.second) for test in tests if test.is_won]
    unbeaten = [name(test.second) for test in tests if not test.is_won]
    ahead = _ahead(comparison.score)
    place = "first" if comparison.score.maximize is not None else "lowest"
    respect = f"in {comparison.score.label}"
    if comparison.moment.time is not None:
        respect += f" {comparison.moment.describe()}"
    numbers = _numbers(comparison, closest)

    if len(comparison.samples) == 2:
        if beaten:
            verdict = f"{name(leader)} is significantly {ahead} than {beaten[0]}"
        else:
            verdict = f"These runs can't tell {name(leader)} from {unbeaten[0]}"
        return f"{verdict} {respect}: {numbers}.{_caveats(comparison)}"

    if all(test.a12 == 0.5 for test in comparison.tests):
        return f"These runs can't tell the levels apart {respect}.{_caveats(comparison)}"
    if comparison.winner() is not None:
        verdict = f"{name(leader)} is significantly {ahead} than every other level {respect}"
    elif not beaten:
        verdict = f"{name(leader)} ranks {place} {respect}, but these runs can't tell it from"
        verdict += f" {_listed(unbeaten, last=' or ')}"
    else:
        verdict = f"{name(leader)} ranks {place} {respect}, and is significantly {ahead} than"
        verdict += f" {_listed(beaten)}"
        if unbeaten:
            verdict += f", but not than {_listed(unbeaten, last=' or ')}"
    return f"{verdict}. Compared with {name(closest.second)}, {numbers}.{_caveats(comparison)}"


def _numbers(comparison: Comparison, test: PairTest) -> str:
    """How far the first level of a test is ahead of the second."""
    first = comparison.samples[test.first]
    second = comparison.samples[test.second]
    solving_times = [first.median_solved_at, second.median_solved_at]
    is_fitness = comparison.score.name == FITNESS

    clauses = []
    if is_fitness and (first.solved or second.solved):
        verb = "is" if first.solved == 1 else "are"
        clauses.append(
            f"{first.solved:,} of {first.runs:,} runs {verb} solved "
            f"against {second.solved:,} of {second.runs:,}"
        )
    if is_fitness and all(map(math.isfinite, solving_times)):
        first_time, second_time = show_numbers(solving_times)
        units = comparison.moment.units
        clauses.append(f"the median is {first_time} {units} to a solution against {second_time}")
    elif first.is_comparable_with(second):
        first_median, second_median = show_numbers([first.median, second.median])
        clauses.append(f"the median is {first_median} against {second_median}")
    elif not clauses:
        clauses.append("no run of either is solved")

    p_name = "p" if len(comparison.tests) == 1 else "corrected p"
    return f"{', and '.join(clauses)} (A12 = {test.a12:.2f}, {p_name} = {show_p(test.p_holm)})"


def _caveats(comparison: Comparison) -> str:
    text = ""
    levels = len(comparison.samples)
    if not comparison.has_one_basis and comparison.score.name == FITNESS:
        text += " Between levels that measure the fitness differently, only solving counts."
    elif not comparison.has_one_basis:
        text += " Levels that measure it differently are not tested against each other."
    elif len(comparison.tests) < math.comb(levels, 2):
        first = comparison.panel.label(comparison.tests[0].first)
        text += f" The {levels:,} levels are tested only against {first}."
    if comparison.has_too_few_runs():
        text += " With so few seeds, no difference could be significant."
    return text


def _on_invalid_runs(comparison: Comparison) -> str:
    values = np.concatenate([sample.values for sample in comparison.samples.values()])
    invalid = np.count_nonzero(np.isinf(values))
    if invalid == 0 or not comparison.tests:
        return ""
    if comparison.is_too_early:
        return " Runs that had not yet ended their first generation rank last."
    if invalid == 1:
        return " One run has no finite value, and ranks last."
    return f" {invalid:,} runs have no finite value, and rank last."


def _ahead(score: Score) -> str:
    """Lower is not called better where that is not known."""
    if score.maximize is None and score.name != FITNESS:
        return "lower"
    return "better"


def _listed(names: list[str], between: str = ", ", last: str = " and ") -> str:
    if len(names) > _MOST_NAMES:
        shown = _MOST_NAMES - 1
        names = [*names[:shown], f"{len(names) - shown:,} others"]
    if len(names) == 1:
        return names[0]
    return between.join(names[:-1]) + last + names[-1]
