"""Small problems and helpers that many tests share."""

import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner

import gpsfs
from gpsfs.cli.main import main
from gpsfs.engine.evolution import Evolution
from gpsfs.engine.settings import SearchSettings
from gpsfs.gp.language import Constant, Language, Primitive, Tree
from gpsfs.gp.problem import Problem
from gpsfs.gp.sexpr import show_individual

ROOT = Path(__file__).resolve().parents[1]
EIG10, ISLANDS = (str(ROOT / "params" / f"{name}.yaml") for name in ("eig10", "eig10-islands"))
SMALL = {"popsize": 100, "max_generations": 20}
GPSFS = [sys.executable, "-m", "gpsfs"]


def language(*signatures, trees=1, parameters=()):
    """From texts such as "f: a b -> a" and "x: -> a". A primitive named c is a constant."""
    primitives = []
    for signature in signatures:
        name, *arguments, _, returns = signature.replace(":", " ").split()
        constant = Constant(-1, 1) if name == "c" else None
        primitives.append(Primitive(name, returns, tuple(arguments), name in parameters, constant))
    names = tuple(primitive.name for primitive in primitives)
    return Language(primitives, [Tree(f"T{n}", primitives[0].returns, names) for n in range(trees)])


BINARY = ("f: a a -> a", "g: a -> a", "x: -> a", "y: -> a")
WITH_VARIABLES = ("f: n a a -> a", "x: -> a", "+: n n -> n", "c: -> n")


class Toy(Problem):
    """Scores each individual by a Python function of its trees' texts."""

    def __init__(self, toy_language, fitness=lambda trees: 1.0):
        self.language, self.fitness, self.calls = toy_language, fitness, 0

    def evaluator(self):
        def evaluate(population, individuals, scores):
            for individual in individuals:
                self.calls += 1
                trees = show_individual(self.language, population, individual)
                scores.standardized[individual] = self.fitness(trees)

        return evaluate


def search(problem, generations, **keys):
    """Yields each generation, which is valid until the one after the next."""
    settings = SearchSettings.model_validate(keys)
    assert not list(settings.search_faults(problem))
    with Evolution(settings, problem) as evolution:
        generation = evolution.first()
        yield generation
        for _ in range(generations):
            generation = evolution.after(generation)
            yield generation


def texts(problem, generation):
    population = generation.cohort.population
    return [
        " ".join(show_individual(problem.language, population, i))
        for i in range(len(population.spans))
    ]


def evolved(*sources, generations):
    """A problem, and its first and last generations as (trees, standardized, hits)."""
    config = gpsfs.load(*sources)
    problem, found = config.make_problem(), []
    with Evolution(config.settings, problem) as evolution:
        generation = evolution.first()
        for number in range(generations + 1):
            population, scores, *_ = generation.cohort
            if number in (0, generations):
                trees = (
                    show_individual(problem.language, population, i)
                    for i in range(len(scores.hits))
                )
                found += zip(trees, *scores[:2], strict=True)
            generation = evolution.after(generation)
    return problem, found


def cli(*words, **options):
    return CliRunner().invoke(main, [str(word) for word in words], prog_name="gpsfs", **options)


def assignments(values):
    return [word for key, value in values.items() for word in ("-p", f"{key}={value}")]


def refusal(*sources):
    with pytest.raises(gpsfs.InputError) as caught:
        gpsfs.load(*sources)
    return str(caught.value)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def launch(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen([*GPSFS, *map(str, words)], **pipes, **options)


def wait_until(condition, process):
    deadline = time.monotonic() + 300
    while not condition():
        assert process.poll() is None or condition(), process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.002)


def lines_in(path):
    return Path(path).read_bytes().count(b"\n") if Path(path).exists() else 0
