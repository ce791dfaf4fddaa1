"""A run's last population as a table, read without running any code that the run names."""

from pathlib import Path
from typing import Any, NamedTuple

from gpsfs.config.errors import InputError
from gpsfs.config.parameters import Parameters
from gpsfs.config.sources import add_values
from gpsfs.engine.generation import Generation
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.problem import Problem
from gpsfs.gp.views.group import Group, RunTerms
from gpsfs.runs.configuration.config import configure
from gpsfs.runs.configuration.plugin_keys import names_users_code
from gpsfs.runs.storage.checkpoint import Checkpoint, primitive_signatures
from gpsfs.runs.storage.folder import RunFolder
from gpsfs.runs.storage.input_changes import follow_moved_inputs
from gpsfs.runs.storage.recovery import newest_checkpoint
from gpsfs.runs.storage.saved_terms import SavedTerms


class LastPopulation(NamedTuple):
    """A generation's individuals, with all that it takes to show them. This can be pickled."""

    cohort: Cohort
    generation: int
    terms: SavedTerms
    signatures: list[str]  # of the primitives

    @classmethod
    def of(cls, terms: RunTerms, generation: Generation, problem: Problem) -> "LastPopulation":
        """That of a run which is set up in this process."""
        saved = SavedTerms.of(terms, generation.cohort.population)
        return cls(generation.cohort, generation.number, saved, primitive_signatures(problem))

    def columns(self) -> dict[str, Any]:
        """Return the table."""
        terms = self.terms.as_run_terms(self.signatures)
        return Group(terms, self.cohort, self.generation, self.cohort.scores.standardized).columns()


def read_population(path: Path) -> dict[str, Any]:
    """Return the columns of the individuals in the newest checkpoint of a run folder."""
    folder = RunFolder(path)
    checkpoint = newest_checkpoint(folder)
    if checkpoint is None:
        raise InputError(f"{path} has no checkpoint, which is where the population is kept")

    generation = checkpoint.generation
    terms = checkpoint.terms or _terms_from_problem(checkpoint, folder)
    signatures = checkpoint.provenance.primitives
    return LastPopulation(generation.cohort, generation.number, terms, signatures).columns()


def _terms_from_problem(checkpoint: Checkpoint, folder: RunFolder) -> SavedTerms:
    """For a checkpoint of an earlier format, or one from the midst of a run with no user's code."""
    provenance = checkpoint.provenance
    parameters = Parameters()
    add_values(parameters, provenance.settings, "the checkpoint")
    follow_moved_inputs(parameters, provenance, folder)
    if names_users_code(parameters):
        raise InputError(
            f"the population in {folder.path} can't be shown without running the run's own code; "
            "if you trust that, `gpsfs resume --overwrite` ends the run with one that can"
        )
    config = configure(parameters)
    terms = config.settings.terms(config.make_problem())
    return SavedTerms.of(terms, checkpoint.generation.cohort.population)
