"""`lineage.csv`: a line for each individual that a run makes, with its parents and operator."""

from collections.abc import Iterator

import numpy as np

from gpsfs.engine.generation import Generation
from gpsfs.gp.cohort import Cohort, first_occurrences
from gpsfs.gp.operators.lineage import Change
from gpsfs.gp.pedigree import NOBODY
from gpsfs.gp.views.group import Group, RunTerms

_HEADER = "generation,id,operator,parent,mate,change,fitness,hits,nodes\n"
_CHANGE_NAMES = [change.name.lower() for change in Change]


def lineage_lines(terms: RunTerms, generation: Generation, with_header: bool) -> str:
    """Return the lines that a generation adds to the file."""
    lines = [_HEADER] if with_header else []
    for cohort in generation.candidates:
        new = np.flatnonzero(cohort.pedigree["born"] == generation.number)
        distinct = new[first_occurrences(cohort.pedigree["id"][new])]  # one may have been sent on
        lines += _lines_of(terms, cohort.sharing_genes(distinct), generation.number)
    return "".join(lines)


def _lines_of(terms: RunTerms, cohort: Cohort, generation: int) -> Iterator[str]:
    group = Group(terms, cohort, generation, cohort.scores.standardized)
    columns = [
        group.id.tolist(),
        group.operator.tolist(),
        [_id_cell(parent) for parent in group.parent.tolist()],
        [_id_cell(mate) for mate in group.mate.tolist()],
        [_CHANGE_NAMES[change] for change in cohort.pedigree["change"].tolist()],
        group.fitness.tolist(),
        group.hits.tolist(),
        group.nodes.tolist(),
    ]
    for cells in zip(*columns, strict=True):
        yield f"{generation},{','.join(map(str, cells))}\n"


def _id_cell(id_: int) -> str:
    return "" if id_ == NOBODY else str(id_)
