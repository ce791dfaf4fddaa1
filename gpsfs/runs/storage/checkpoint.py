"""The checkpoint file, which holds all that a run needs to go on. It has four parts:

1. The line `gpsfs checkpoint`.
2. The header, which is one line of JSON.
3. The raw bytes of the arrays that the header lists, with nothing between them.
4. The 16 bytes of an XXH3 checksum of all the above.

The header's keys are:

    format       the number of this layout
    generation   the generation's number
    seconds      the time that the run has taken
    marks        the `LogPosition` of each log, by its name or suffix
    provenance   a `Provenance`, as an object
    texts        a `TreeTexts` or null
    memory       the text of the plug-ins' memory
    terms        a `SavedTerms` or null
    champions    [standardized, hits, generation, subpop] of each champion, and then of each entry
                 of the front
    front        the sizes of those entries
    tuning       the last `Milestone`, which restarts are decided on even without tuning
    solved_at    a `Moment` or null
    arrays       [name, dtype, shape] of each array, in their order

The arrays are:

    population.opcodes, .constants, .spans   the generation's individuals, packed
    champions.opcodes, .constants, .spans    the individuals of the header's `champions`
    standardized, hits, other_objectives,    a row for each individual of the generation
        labels, pedigree
    pareto.population.opcodes, ...,          the same for the Pareto front, if there is one
        pareto.standardized, ...
    the fields of `Census` and of `Statistics`, each under its own name
    and any others, which are the generation's `improver_state`

Opcodes take one byte each where they all fit, and two otherwise.
"""

import functools
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash
from numpy.lib.format import descr_to_dtype, dtype_to_descr

from gpsfs.config.errors import InputError
from gpsfs.engine.archive import Archive, Champion, Moment
from gpsfs.engine.generation import EMPTY_MEMORY, Generation, Milestone
from gpsfs.engine.statistics import Statistics
from gpsfs.gp.cohort import Cohort
from gpsfs.gp.pedigree import Source, fresh_ids, without_parents
from gpsfs.gp.population import Genes, Population
from gpsfs.gp.problem import Problem, Scores
from gpsfs.jit.policy import Array
from gpsfs.runs.configuration.inputs import HashedInput, Inputs
from gpsfs.runs.storage.log_position import LogPosition
from gpsfs.runs.storage.saved_terms import SavedTerms
from gpsfs.sfs.table import Census

SIGNATURE = b"gpsfs checkpoint\n"
# Format 1 has no texts, and its scores follow other rules, so a resume scores its population again.
# Format 2 has no terms, pedigrees, other objectives or memory.
FORMAT = 3
_FIRST_FORMAT_OF_PRESENT_SCORES = 2
_PARETO_PREFIX = "pareto."
_CHECKSUM_BYTES = 16
_LARGEST_BYTE = 255

# Every checkpoint describes the same few dtypes, and NumPy is slow at that.
_describe_dtype = functools.cache(dtype_to_descr)


class DamagedCheckpointError(Exception):
    """A file can't be used as a checkpoint. The message says why, without naming the file."""


class Provenance(NamedTuple):
    """What a run was made from, and where."""

    settings: dict[str, Any]  # every key, as `RunConfig.resolved` gives them
    inputs: Inputs
    parameter_files: dict[str, str]  # the path of each, with its SHA-256
    primitives: list[str]  # see `primitive_signatures`
    folder: str  # an absolute path, from which inputs that moved along with it can be found


class TreeTexts(NamedTuple):
    """The answer and the front as s-expressions, for readers that must not load the problem."""

    tree_names: list[str]
    answer: list[str]  # one text for each tree
    front: list[tuple[int, list[str]]]  # each entry's size and trees


class Checkpoint(NamedTuple):
    """The content of a checkpoint file."""

    generation: Generation
    seconds: float  # that the run has taken, over all its resumes
    log_positions: dict[str, LogPosition]  # by each log's name or suffix
    provenance: Provenance
    texts: TreeTexts | None  # only of users' problems
    terms: SavedTerms | None = None  # left out, for speed, where a reader can find them again
    format: int = FORMAT

    @property
    def has_older_format(self) -> bool:
        """Whether its scores follow the rules of an earlier version."""
        return self.format < _FIRST_FORMAT_OF_PRESENT_SCORES


def primitive_signatures(problem: Problem) -> list[str]:
    """Return `name/arity` for each opcode. While these stay, a checkpoint's trees mean the same."""
    return [f"{each.name}/{len(each.arguments)}" for each in problem.language.primitives]


# Writing


def encode_checkpoint(checkpoint: Checkpoint) -> Iterator[Any]:
    """Yield the file's content in parts, each bytes or an array of bytes."""
    archive = checkpoint.generation.archive
    champions = [*archive.champions, *archive.front.values()]
    arrays = _arrays_of(checkpoint.generation, champions)
    header = _header_of(checkpoint, champions, arrays)

    parts: list[Any] = [SIGNATURE + json.dumps(header).encode() + b"\n"]
    for array in arrays.values():
        parts.append(array.reshape(-1).view(np.uint8))

    checksum = xxhash.xxh3_128()
    for part in parts:
        checksum.update(part)
        yield part
    yield checksum.digest()


def _arrays_of(generation: Generation, champions: list[Champion]) -> dict[str, Array]:
    packed_champions = Population.joined([each.individual for each in champions])
    arrays = {
        **_cohort_arrays("", generation.cohort),
        **_population_arrays("champions", packed_champions),
        **generation.census._asdict(),
        **generation.statistics._asdict(),
        **generation.improver_state,
    }
    if generation.archive.pareto_front is not None:
        arrays |= _cohort_arrays(_PARETO_PREFIX, generation.archive.pareto_front)
    return arrays


def _cohort_arrays(prefix: str, cohort: Cohort) -> dict[str, Array]:
    arrays = {
        **_population_arrays("population", cohort.population.copy()),
        "standardized": cohort.scores.standardized,
        "hits": cohort.scores.hits,
        "other_objectives": cohort.scores.other_objectives,
        "labels": cohort.labels,
        "pedigree": cohort.pedigree,
    }
    return {prefix + name: array for name, array in arrays.items()}


def _population_arrays(name: str, population: Population) -> dict[str, Array]:
    opcodes = population.genes.opcodes
    if opcodes.max() <= _LARGEST_BYTE:
        opcodes = opcodes.astype(np.uint8)
    return {
        f"{name}.opcodes": opcodes,
        f"{name}.constants": population.genes.constants,
        f"{name}.spans": population.spans,
    }


def _header_of(
    checkpoint: Checkpoint, champions: list[Champion], arrays: dict[str, Array]
) -> dict[str, Any]:
    generation = checkpoint.generation
    return {
        "format": FORMAT,
        "generation": generation.number,
        "seconds": checkpoint.seconds,
        "marks": checkpoint.log_positions,
        "provenance": checkpoint.provenance._asdict(),
        "texts": checkpoint.texts,
        "memory": generation.plugin_memory,
        "terms": checkpoint.terms,
        "champions": [
            (each.standardized, each.hits, each.generation, each.subpop) for each in champions
        ],
        "front": list(generation.archive.front),
        "tuning": generation.milestone,
        "solved_at": generation.archive.solved_at,
        "arrays": [
            (name, _describe_dtype(array.dtype), array.shape) for name, array in arrays.items()
        ],
    }


# Reading


def read_checkpoint(path: Path) -> Checkpoint:
    """Read a file. Raise `DamagedCheckpointError`, or an `InputError` if its format is newer."""
    with path.open("rb") as file:
        if file.read(len(SIGNATURE)) != SIGNATURE:
            raise DamagedCheckpointError("it is not a gpsfs checkpoint")
        content = file.read()

    header_and_arrays = memoryview(content)[:-_CHECKSUM_BYTES]
    checksum = xxhash.xxh3_128(SIGNATURE)
    checksum.update(header_and_arrays)
    if checksum.digest() != content[-_CHECKSUM_BYTES:]:
        raise DamagedCheckpointError("it is cut short or altered")

    try:
        header_length = content.index(b"\n") + 1
        header = json.loads(content[:header_length])
        if header["format"] > FORMAT:
            raise InputError(f"{path} has format {header['format']}, and needs a newer gpsfs")
        arrays = _decode_arrays(header["arrays"], header_and_arrays[header_length:])
        return _decode_checkpoint(header, arrays)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, SyntaxError):
        raise DamagedCheckpointError("its header does not describe its content") from None


def _decode_arrays(listing: list[Any], content: memoryview) -> dict[str, Array]:
    arrays = {}
    offset = 0
    for name, description, shape in listing:
        if not isinstance(description, str):  # a structured dtype; JSON made its tuples lists
            description = [tuple(field) for field in description]
        flat = np.frombuffer(content, descr_to_dtype(description), math.prod(shape), offset)
        arrays[name] = flat.reshape(shape).copy()
        offset += flat.nbytes
    return arrays


def _decode_checkpoint(header: dict[str, Any], arrays: dict[str, Array]) -> Checkpoint:
    provenance = Provenance(**header["provenance"])
    inputs = {key: HashedInput(*pair) for key, pair in dict(provenance.inputs).items()}
    return Checkpoint(
        generation=_decode_generation(header, arrays),
        seconds=header["seconds"],
        log_positions={name: LogPosition(*pair) for name, pair in header["marks"].items()},
        provenance=provenance._replace(inputs=inputs),
        texts=TreeTexts(*header["texts"]) if header.get("texts") else None,
        terms=SavedTerms(*header["terms"]) if header.get("terms") else None,
        format=header["format"],
    )


def _decode_generation(header: dict[str, Any], arrays: dict[str, Array]) -> Generation:
    """Each part takes its own arrays out of `arrays`. The rest are the `improve` stage's."""
    if "pedigree" not in arrays:
        arrays |= _arrays_that_older_formats_lack(header["generation"], len(arrays["labels"]))
    cohort = _decode_cohort("", arrays)
    census = Census._make(arrays.pop(name) for name in Census._fields)
    statistics = Statistics._make(arrays.pop(name) for name in Statistics._fields)
    archive = _decode_archive(header, arrays)
    return Generation(
        number=header["generation"],
        cohort=cohort,
        census=census,
        improver_state=arrays,
        statistics=statistics,
        archive=archive,
        milestone=Milestone(*header["tuning"]),
        plugin_memory=header.get("memory", EMPTY_MEMORY),
    )


def _arrays_that_older_formats_lack(generation: int, individuals: int) -> dict[str, Array]:
    pedigree = without_parents(fresh_ids(generation, individuals), generation, Source.UNKNOWN)
    pedigree["origin"] = 0
    return {"pedigree": pedigree, "other_objectives": np.zeros((individuals, 0))}


def _decode_cohort(prefix: str, arrays: dict[str, Array]) -> Cohort:
    population = _decode_population(f"{prefix}population", arrays)
    scores = Scores(
        standardized=arrays.pop(f"{prefix}standardized"),
        hits=arrays.pop(f"{prefix}hits"),
        errors=np.zeros((len(population.spans), 0)),  # they are not saved
        other_objectives=arrays.pop(f"{prefix}other_objectives"),
    )
    labels = arrays.pop(f"{prefix}labels")
    return Cohort(population, scores, labels, arrays.pop(f"{prefix}pedigree"))


def _decode_archive(header: dict[str, Any], arrays: dict[str, Array]) -> Archive:
    individuals = _decode_population("champions", arrays)
    entries = []
    for slot, (standardized, hits, generation, subpop) in enumerate(header["champions"]):
        individual = individuals.extract(np.array([slot]))
        entries.append(Champion(standardized, hits, generation, subpop, individual))

    has_pareto_front = f"{_PARETO_PREFIX}labels" in arrays
    front_sizes = header["front"]
    champion_count = len(entries) - len(front_sizes)
    return Archive(
        champions=entries[:champion_count],
        front=dict(zip(front_sizes, entries[champion_count:], strict=True)),
        solved_at=Moment(*header["solved_at"]) if header["solved_at"] else None,
        pareto_front=_decode_cohort(_PARETO_PREFIX, arrays) if has_pareto_front else None,
    )


def _decode_population(name: str, arrays: dict[str, Array]) -> Population:
    opcodes = arrays.pop(f"{name}.opcodes").astype(np.uint16)
    constants = arrays.pop(f"{name}.constants")
    spans = arrays.pop(f"{name}.spans")

    # Kernels check no bounds, so the trees must take up exactly the genes that there are.
    for counts, genes in ((spans["size"], opcodes), (spans["constants"], constants)):
        if counts.sum() != len(genes) or counts.min() < 0:
            raise ValueError(name)
    return Population.packed(Genes(opcodes, constants), spans)
