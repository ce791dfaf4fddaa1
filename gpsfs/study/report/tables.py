"""The report's tables: the summary of each group, and the tests between levels."""

from gpsfs.study.groups import RunCollection
from gpsfs.study.report.digits import show_numbers, show_p, show_share
from gpsfs.study.report.layout import (
    A12_HEADING,
    CORRECTED_P_HEADING,
    P_HEADING,
    Column,
    ReportTable,
)
from gpsfs.study.statistics.analysis import Analysis
from gpsfs.study.statistics.comparison import Comparison
from gpsfs.study.statistics.scores import FITNESS, detail_labels, score_named
from gpsfs.study.statistics.summary import TableRow, median_column, summarise

_FITNESS_TITLES = {
    "generation": "Fitness at equal generations",
    "evaluations": "Fitness at equal evaluations",
}


def summary_table(analysis: Analysis) -> ReportTable:
    """A row for each group of runs."""
    collection = analysis.collection
    results = collection.results
    rows = [summarise(group, list(analysis.by_score)) for group in collection.groups]

    columns = _factor_columns(collection.factors, rows)
    columns.append(_whole_numbers("Runs", "runs", rows))
    fitness = score_named(FITNESS, results)
    medians, firsts, thirds = _rounded_together(["best_median", "best_q1", "best_q3"], rows)
    columns.append(Column(f"Median {fitness.label}", medians))
    if any(row["runs"] > 1 for row in rows):
        columns.append(Column("Quartiles", ranges(firsts, thirds)))
    note = (
        "The numbers are those of the runs' answers, and all but the counts and rates are medians."
    )

    if any(result.solved for result in results):
        columns += _success_columns(rows)
        note += (
            " The interval of the success rate is Wilson's. The effort is Koza's, in individuals,"
            " for a 99% chance of a solution."
        )
    for name in dict.fromkeys([*detail_labels(results), *analysis.by_score]):
        if name not in ("evaluations", "seconds"):
            (cells,) = _rounded_together([median_column(name)], rows)
            label = score_named(name, results).label
            columns.append(Column(as_heading(label, name), cells))
    columns.append(_whole_numbers("Evaluations", "evaluations_median", rows))
    columns.append(Column("Time (s)", _formatted("seconds_median", ".3g", rows)))

    filled_columns = [column for column in columns if any(column.cells)]
    return ReportTable("summary", "Summary", rows, filled_columns, note)


def _success_columns(rows: list[TableRow]) -> list[Column]:
    shares = {}
    for name in ("success_rate", "success_low", "success_high"):
        shares[name] = [show_share(row[name]) if name in row else "" for row in rows]
    return [
        Column("Success rate", shares["success_rate"]),
        Column("95% CI", ranges(shares["success_low"], shares["success_high"])),
        _whole_numbers("Effort", "effort", rows),
    ]


def fitness_table(analysis: Analysis, time_unit: str) -> ReportTable:
    """A row for each test of the fitness, with runs that are equal in `time_unit`."""
    rows = []
    for comparison in analysis.fitness_by_unit[time_unit]:
        rows += _test_rows(comparison, {time_unit: comparison.moment.time})

    columns = _fixed_factor_columns(analysis.collection, rows)
    columns.append(_whole_numbers(time_unit.capitalize(), time_unit, rows))
    columns += _test_columns(rows)
    note = "A12 is the chance that a run of level 1 beats one of level 2, so 0.5 is no difference."
    if any(result.solved for result in analysis.collection.results):
        note += " A solved run beats an unsolved one, and of two solved runs the sooner wins."
    return ReportTable(f"comparison-{time_unit}", _FITNESS_TITLES[time_unit], rows, columns, note)


def scores_table(analysis: Analysis) -> ReportTable:
    """A row for each test of a score other than the fitness."""
    unit = analysis.main_unit
    rows = []
    labels = []
    for name, comparisons in analysis.by_score.items():
        if name == FITNESS:
            continue
        for comparison in comparisons:
            about = {
                "compared_score": name,
                unit: comparison.moment.time,
                "a12_counts": "higher" if comparison.score.maximize else "lower",
            }
            rows += _test_rows(comparison, about)
            labels += [comparison.score.label] * len(comparison.tests)

    columns = [Column("Score", labels, is_text=True)]
    columns += _fixed_factor_columns(analysis.collection, rows)
    if any(row[unit] is not None for row in rows):
        times = ["end" if row[unit] is None else f"{row[unit]:,}" for row in rows]
        columns.append(Column(unit.capitalize(), times))
    columns += _test_columns(rows)
    return ReportTable(
        "comparison-scores", "Further scores and size", rows, columns, _scores_note(rows)
    )


def _scores_note(rows: list[TableRow]) -> str:
    note = "A12 is the chance that a run of level 1 has a lower value than one of level 2"
    raised = dict.fromkeys(row["compared_score"] for row in rows if row["a12_counts"] == "higher")
    if raised:
        return f"{note}, or for {' and '.join(raised)} a higher one."
    return f"{note}."


def _test_rows(comparison: Comparison, about: TableRow) -> list[TableRow]:
    """`about` has the columns that say what is compared, and when."""
    rows = []
    for test in comparison.tests:
        row = {
            **comparison.panel.fixed_levels,
            **about,
            "first": test.first,
            "second": test.second,
            "first_median": comparison.samples[test.first].median,
            "second_median": comparison.samples[test.second].median,
            "a12": test.a12,
            "u": test.u,
            "p": test.p,
            "p_holm": test.p_holm,
        }
        rows.append(row)
    return rows


def _test_columns(rows: list[TableRow]) -> list[Column]:
    first_medians, second_medians = _rounded_together(["first_median", "second_median"], rows)
    columns = [
        Column("Level 1", [row["first"] for row in rows], is_text=True),
        Column("Level 2", [row["second"] for row in rows], is_text=True),
        Column("Median 1", first_medians),
        Column("Median 2", second_medians),
        Column(A12_HEADING, _formatted("a12", ".2f", rows)),
        Column("U", _formatted("u", ".12g", rows)),
    ]
    plain = [show_p(row["p"]) for row in rows]
    corrected = [show_p(row["p_holm"]) for row in rows]
    columns.append(Column(P_HEADING, plain))
    if corrected != plain:
        columns.append(Column(CORRECTED_P_HEADING, corrected))
    return columns


def as_heading(label: str, name: str) -> str:
    """A score's label with a capital. A name that may be the user's stays as it was written."""
    if label == name and name not in ("hypervolume", "hits", "parts", "generations"):
        return label
    return label[0].upper() + label[1:]


def ranges(lows: list[str], highs: list[str]) -> list[str]:
    """Each pair of texts as an interval. A dash between them could be taken for a sign."""
    return [f"[{low}, {high}]" if low else "" for low, high in zip(lows, highs, strict=True)]


def _factor_columns(factors: list[str], rows: list[TableRow]) -> list[Column]:
    return [Column(factor, [row[factor] for row in rows], is_text=True) for factor in factors]


def _fixed_factor_columns(collection: RunCollection, rows: list[TableRow]) -> list[Column]:
    fixed = [factor for factor in collection.factors if factor != collection.compare]
    return _factor_columns(fixed, rows)


def _whole_numbers(heading: str, name: str, rows: list[TableRow]) -> Column:
    return Column(heading, _formatted(name, ",", rows))


def _formatted(name: str, number_format: str, rows: list[TableRow]) -> list[str]:
    return ["" if row.get(name) is None else format(row[name], number_format) for row in rows]


def _rounded_together(names: list[str], rows: list[TableRow]) -> list[list[str]]:
    """The cells of columns whose numbers a reader compares, so that different ones look it."""
    values = [row[name] for row in rows for name in names if name in row]
    texts = dict(zip(values, show_numbers(values), strict=True))
    return [[texts[row[name]] if name in row else "" for row in rows] for name in names]
