"""The report's tables, and their forms for people, spreadsheets and LaTeX."""

from collections.abc import Iterator
from typing import NamedTuple

from gpsfs.presentation.markup import latex_text, to_csv
from gpsfs.study.collection import Collection
from gpsfs.study.columns import RUN_COLUMNS
from gpsfs.study.history import read_history
from gpsfs.study.records import Record, Status
from gpsfs.study.report.digits import show_p, show_share, told_apart
from gpsfs.study.statistics import Panel, Row, compare, summarise

_HEADINGS = {
    "best_median": "median best",
    "best_q1": "Q1",
    "best_q3": "Q3",
    "success_rate": "solved",
    "success_low": "95% from",
    "success_high": "to",
    "evaluations_median": "evaluations",
    "seconds_median": "seconds",
    "parts_median": "parts",
    "holdout_rmse_median": "held-out RMSE",
    "first_median": "first's median",
    "second_median": "second's",
    "a12": "A12",
    "u": "U",
    "p_holm": "p (Holm)",
}
_FORMATS = {"a12": ".2f", "u": ".12g"}
# A reader compares the numbers within each of these groups of columns.
_COMPARED = (
    ("best_median", "best_q1", "best_q3"),
    ("first_median", "second_median"),
    ("parts_median",),
    ("holdout_rmse_median",),
)


class Sheet(NamedTuple):
    name: str
    title: str
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def shown(self) -> list[list[str]]:
        """The headings, and the rows with their numbers rounded."""
        columns = self.columns
        texts = self._compared_texts()
        cells = (
            [_show(name, row.get(name), texts.get(name, {})) for name in columns]
            for row in self.rows
        )
        return [[_HEADINGS.get(name, name) for name in columns], *cells]

    def _compared_texts(self) -> dict[str, dict[float, str]]:
        texts: dict[str, dict[float, str]] = {}
        for names in _COMPARED:
            values = (row.get(name) for row in self.rows for name in names)
            shared = told_apart(value for value in values if isinstance(value, float))
            texts.update(dict.fromkeys(names, shared))
        return texts

    def is_text(self) -> list[bool]:
        return [any(isinstance(row.get(name), str) for row in self.rows) for name in self.columns]

    def csv(self) -> str:
        columns = self.columns
        return to_csv([columns, *([row.get(name) for name in columns] for row in self.rows)])

    def latex(self) -> str:
        """Needs the booktabs package."""
        heading, *rows = (
            " & ".join(latex_text(cell) for cell in row) + r" \\" for row in self.shown()
        )
        alignment = "".join("l" if is_text else "r" for is_text in self.is_text())
        lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", heading, r"\midrule", *rows]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _show(column: str, value: object, texts: dict[float, str]) -> str:
    if value is None:
        return ""
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, float):
        return str(value)
    if column.startswith("success_"):
        return show_share(value)
    if column in ("p", "p_holm"):
        return show_p(value)
    return texts.get(value) or format(value, _FORMATS.get(column, ".3g"))


def statistics_sheets(collection: Collection, panels: list[Panel]) -> Iterator[Sheet]:
    yield Sheet("summary", "Summary", list(map(summarise, collection.groups)))
    for clock, title in (
        ("generation", "at one generation"),
        ("evaluations", "at equal evaluations"),
    ):
        rows = [
            panel.levels | row
            for panel in (panels if collection.compare else [])
            for row in compare(panel.samples, clock, getattr(collection.at, clock))
        ]
        yield Sheet(f"comparison-{clock}", f"Comparison {title}", rows)


def results_sheet(collection: Collection) -> Sheet:
    rows = [
        group.levels
        | dict.fromkeys(RUN_COLUMNS)
        | _facts(record)
        | {"folder": record.folder.relative_to(collection.root).as_posix()}
        for group in collection.groups
        for record in group.records
    ]
    return Sheet("results", "Runs", rows)


def _facts(record: Record) -> Row:
    facts: Row = {
        "seed": record.seed,
        "status": record.status.value,
        "failure": " ".join(record.failure.split()),
    }
    if result := record.result:
        own = {
            name: value for name, value in result.details.items() if isinstance(value, int | float)
        }
        best = own | {
            name: getattr(result.best, name) for name in ("hits", "generation", "nodes", "depth")
        }
        facts |= {name: getattr(result, name) for name in RUN_COLUMNS if hasattr(result, name)}
        return (
            facts
            | {"best": result.best.standardized}
            | {f"best_{name}": best[name] for name in best}
        )
    if record.status is not Status.CHANGED and (history := read_history(record)):
        generation, evaluations, best_of_run, *_ = (each[-1] for each in history.columns.values())
        facts |= {
            "generations": int(generation),
            "evaluations": int(evaluations),
            "best": float(best_of_run),
        }
    return facts
