"""The finding and the paper's table, for runs whose tests can be done by hand.

Six runs that all beat six others have p = 2 / C(12, 6) = 0.00216.
"""

from gpsfs.gp.objectives import Objective
from gpsfs.study.report.finding import state_finding
from gpsfs.study.report.paper import paper_table
from tests.study.made_up import analysis_of, level, made_up_run


def runs(start, count=6, **fields):
    return level(*(made_up_run(fitness=start + step, **fields) for step in range(count)))


def finding(levels, score="fitness"):
    return state_finding(analysis_of({"only": levels}, score))[0]


def test_two_levels():
    assert finding({"old": runs(11), "new": runs(1)}) == (
        "new is significantly better than old in error after generation 50: "
        "the median is 3.5 against 13.5 (A12 = 1.00, p = 0.00216)."
    )
    assert finding({"old": runs(1.5), "new": runs(1)}).startswith(
        "These runs can't tell new from old"
    )
    few = finding({"old": runs(11, count=3), "new": runs(1, count=3)})
    assert few.endswith("p = 0.1). With so few seeds, no difference could be significant.")


def test_a_raised_fitness_is_better_the_higher_it_is():
    gain = [Objective("gain", maximize=True)]
    text = finding({"old": runs(-9, objectives=gain), "new": runs(-20, objectives=gain)})
    assert text.startswith("old is significantly better than new in gain")
    assert "-6.5 against -17.5" in text


def test_lower_is_not_called_better_where_that_is_not_known():
    def scored(start):
        return level(*(made_up_run(scores={"accuracy": start + step}) for step in range(6)))

    text = finding({"old": scored(1), "new": scored(11)}, "accuracy")
    assert text.startswith("old is significantly lower than new in accuracy")
    assert "better" not in text


def test_solved_runs_are_told_by_how_soon():
    soon = level(*(made_up_run(solved_in) for solved_in in range(1, 7)))
    late = level(*(made_up_run(solved_in) for solved_in in range(11, 16)), made_up_run(fitness=1))
    assert (
        "6 of 6 runs are solved against 5 of 6, and the median is 3.5 generations to a solution "
        "against 13.5"
    ) in finding({"late": late, "soon": soon})


def test_a_leader_claims_only_the_levels_that_it_beats():
    levels = {"far": runs(21), "near": runs(1.5), "new": runs(1)}
    assert finding(levels).startswith(
        "new ranks first in error after generation 50, and is significantly better than far, "
        "but not than near. Compared with near, the median is 3.5 against 4 (A12 = 0.58,"
    )
    assert "better than every other level" in finding(levels | {"near": runs(11)})
    assert "can't tell the levels apart" in finding(dict.fromkeys("abc", runs(1)))


def test_levels_that_were_not_tested_are_not_claimed():
    levels = {f"m{number}": runs(1000 - 20 * number, count=8) for number in range(13)}
    text = finding(levels)
    assert "every other level" not in text
    assert text.endswith("The 13 levels are tested only against m0.")


def test_several_panels_are_summed_up_and_then_told_one_by_one():
    panels = {
        "easy": {"old": runs(11), "new": runs(1)},
        "hard": {"old": runs(11), "new": runs(2)},
        "odd": {"old": runs(1), "new": runs(11)},
        "even": {"old": runs(1), "new": runs(1)},
    }
    chief, *each = state_finding(analysis_of(panels))
    assert chief == (
        "Judged by error, new is significantly better than the other level in 2 of 4 settings "
        "(easy and hard); old is so in 1 of 4 settings (odd); in 1, no level is."
    )
    assert [sentence.partition(":")[0] for sentence in each] == list(panels)


def test_the_papers_table_holds_each_level_against_the_leader():
    table = paper_table(analysis_of({"only": {"far": runs(21), "new": runs(1), "mid": runs(11)}}))
    headings = [column.heading for column in table.columns]
    assert headings == ["method", "Runs", "Median", "Quartiles", "A12", "p (Holm)"]
    assert table.rounded_rows() == [
        ("far", "6", "23.5", "[22.2, 24.8]", "1.00", "0.00649"),
        ("new", "6", "3.50", "[2.25, 4.75]", "–", "–"),
        ("mid", "6", "13.5", "[12.2, 14.8]", "1.00", "0.00649"),
    ]
    assert "a run of new beats" in table.caption
