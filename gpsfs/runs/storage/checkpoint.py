"""The checkpoint file: a signature line, a line of JSON, raw arrays, and a checksum of all that."""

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
from gpsfs.engine.cohort import Cohort
from gpsfs.engine.generation import Gain, Generation
from gpsfs.engine.statistics import Statistics
from gpsfs.gp.population import Genes, Population
from gpsfs.gp.problem import Scores
from gpsfs.jit.policy import Array
from gpsfs.runs.storage.files import Mark
from gpsfs.sfs.table import Census

SIGNATURE = b"gpsfs checkpoint\n"
FORMAT = 2  # format 1 has no texts, and its scores follow other rules, so a resume repeats them
_CHECKSUM_BYTES = 16
_layout = functools.cache(dtype_to_descr)


class DamagedCheckpointError(Exception):
    pass


class Provenance(NamedTuple):
    """What a run was made from, and where."""

    settings: dict[str, Any]
    inputs: dict[str, tuple[str, str]]
    parameter_files: dict[str, str]
    primitives: list[str]
    folder: str


class Texts(NamedTuple):
    """The answer and the front as s-expressions, for readers that must not load the problem."""

    tree_names: list[str]
    answer: list[str]
    front: list[tuple[int, list[str]]]  # by size


class Checkpoint(NamedTuple):
    generation: Generation
    seconds: float
    marks: dict[str, Mark]
    provenance: Provenance
    texts: Texts | None  # only of users' problems
    format: int = FORMAT


def encode(checkpoint: Checkpoint) -> Iterator[Any]:
    number, cohort, census, fit_counts, statistics, archive, last_gain = checkpoint.generation
    champions = [*archive.champions, *archive.front.values()]
    arrays = {
        **_population_arrays(
            "population", cohort.population.extract(np.arange(len(cohort.labels)))
        ),
        **_population_arrays(
            "champions", Population.joined([each.individual for each in champions])
        ),
        "standardized": cohort.scores.standardized,
        "hits": cohort.scores.hits,
        "labels": cohort.labels,
        "memory": fit_counts,
        **census._asdict(),
        **statistics._asdict(),
    }
    header = {
        "format": FORMAT,
        "generation": number,
        "seconds": checkpoint.seconds,
        "marks": checkpoint.marks,
        "provenance": checkpoint.provenance._asdict(),
        "texts": checkpoint.texts,
        "champions": [champion[:-1] for champion in champions],
        "front": list(archive.front),
        "tuning": last_gain,
        "solved_at": archive.solved_at,
        "arrays": [(name, _layout(array.dtype), array.shape) for name, array in arrays.items()],
    }
    checksum = xxhash.xxh3_128()
    contents = (array.reshape(-1).view(np.uint8) for array in arrays.values())
    for part in (SIGNATURE + json.dumps(header).encode() + b"\n", *contents):
        checksum.update(part)
        yield part
    yield checksum.digest()


def _population_arrays(name: str, population: Population) -> dict[str, Array]:
    opcodes, constants = population.genes
    narrow = opcodes.astype(np.uint8) if opcodes.max() < 256 else opcodes
    return {
        f"{name}.opcodes": narrow,
        f"{name}.constants": constants,
        f"{name}.spans": population.spans,
    }


def read_checkpoint(path: Path) -> Checkpoint:
    with path.open("rb") as file:
        if file.read(len(SIGNATURE)) != SIGNATURE:
            raise DamagedCheckpointError("it is not a gpsfs checkpoint")
        content = file.read()
    body, checksum = memoryview(content)[:-_CHECKSUM_BYTES], xxhash.xxh3_128(SIGNATURE)
    checksum.update(body)
    if checksum.digest() != content[-_CHECKSUM_BYTES:]:
        raise DamagedCheckpointError("it is cut short or altered")
    try:
        start = content.index(b"\n") + 1
        header = json.loads(content[:start])
        if header["format"] > FORMAT:
            raise InputError(f"{path} has format {header['format']}, and needs a newer gpsfs")
        return _decode(header, body, start)
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError, SyntaxError):
        raise DamagedCheckpointError("its header does not describe its content") from None


def _decode(header: dict[str, Any], body: memoryview, start: int) -> Checkpoint:
    arrays = {}
    for name, layout, shape in header["arrays"]:
        fields: Any = layout if isinstance(layout, str) else list(map(tuple, layout))
        kind = descr_to_dtype(fields)
        arrays[name] = np.frombuffer(body, kind, math.prod(shape), start).reshape(shape).copy()
        start += arrays[name].nbytes
    marks = {name: Mark(*mark) for name, mark in header["marks"].items()}
    generation, provenance = _generation(header, arrays), Provenance(**header["provenance"])
    texts = Texts(*header["texts"]) if header.get("texts") else None
    return Checkpoint(generation, header["seconds"], marks, provenance, texts, header["format"])


def _generation(header: dict[str, Any], arrays: dict[str, Array]) -> Generation:
    def population(name: str) -> Population:
        genes = Genes(arrays[f"{name}.opcodes"].astype(np.uint16), arrays[f"{name}.constants"])
        spans = arrays[f"{name}.spans"]
        counts = spans["size"], spans["constants"]
        if [each.sum() for each in counts] != list(map(len, genes)) or min(map(np.min, counts)) < 0:
            raise ValueError(name)
        return Population.packed(genes, spans)

    census, statistics = ([arrays[name] for name in kind._fields] for kind in (Census, Statistics))
    scores = Scores(arrays["standardized"], arrays["hits"], np.zeros((len(arrays["hits"]), 0)))
    best = population("champions")
    champions = [
        Champion._make([*facts, best.extract(np.array([rank]))])
        for rank, facts in enumerate(header["champions"])
    ]
    cohort = Cohort(population("population"), scores, arrays["labels"])
    count = len(champions) - len(header["front"])
    front = dict(zip(header["front"], champions[count:], strict=True))
    solved_at = Moment(*header["solved_at"]) if header["solved_at"] else None
    return Generation(
        number=header["generation"],
        cohort=cohort,
        census=Census(*census),
        fit_counts=arrays["memory"],
        statistics=Statistics(*statistics),
        archive=Archive(champions[:count], front, solved_at),
        last_gain=Gain(*header["tuning"]),
    )
