"""The artificial ant as a `Problem`. Its standardized fitness is the food that it leaves."""

from typing import Annotated, Any

import numpy as np
from pydantic import PlainSerializer, PlainValidator

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import Flag, Positive, TypeName
from gpsfs.gp.language import Language, Primitive, Tree
from gpsfs.gp.population import Population, genes_of
from gpsfs.gp.problem import Description, Evaluator, Problem, Scores, Table, with_workspace
from gpsfs.gp.score_cache import with_score_cache
from gpsfs.jit.policy import Array, kernel
from gpsfs.samples.ant.program import AntProgram, load_tree
from gpsfs.samples.ant.trail import find_trail, read_trail
from gpsfs.samples.ant.walk import AntWorld, WalkBuffers, walk

# A path, or the bare name of a shipped trail.
_TrailFile = Annotated[Any, PlainValidator(find_trail), PlainSerializer(str), TypeName("file")]


class AntSettings(Settings):
    """The keys under `app`, each with its default and its help."""

    trail: _TrailFile = key(
        "santafe.trl", "A trail file; santafe.trl and losaltos.trl are found from anywhere."
    )
    maxtime: Positive = key(400, "How many actions the ant has.", le=100_000_000)
    use_progn4: Flag = key(False, "Add progn4 to the functions.")


class Ant(Problem):
    """Evolves a program that steers an ant along a trail. A hit is a piece of food eaten.

    Any problem has to set `language` and give an `evaluator`. The rest is optional.
    """

    settings_model = AntSettings

    def __init__(self, settings: AntSettings, seed: int) -> None:
        super().__init__(settings, seed)
        self.language = _language(settings.use_progn4)
        self.food = read_trail(settings.trail)
        self._world = AntWorld.of(self.food, settings.maxtime)

    def evaluator(self) -> Evaluator:
        """The function that scores trees. Each thread asks for one, so each has its own buffers."""
        buffers = WalkBuffers.of(self.food, keeps_path=False)

        def workspace(nodes: int) -> tuple[Array, AntWorld, AntProgram, WalkBuffers]:
            """The further arguments of `_evaluate`, for trees of up to so many nodes."""
            return self.language.grammar.opcodes, self._world, AntProgram.empty(nodes), buffers

        # `with_score_cache` spares a tree that was scored lately a second walk.
        return with_score_cache(with_workspace(_evaluate, workspace))

    def raw(self, standardized: float, hits: int) -> float:
        """The food that was eaten."""
        return hits

    def describe(self, individual: Population) -> Description:
        """A drawing of the ant's path, for which it walks once more."""
        buffers = WalkBuffers.of(self.food, keeps_path=True)
        _evaluate(
            population=individual,
            individuals=np.array([0]),
            scores=Scores.empty(individuals=1),
            opcode_table=self.language.grammar.opcodes,
            world=self._world,
            program=AntProgram.empty(individual.largest_size()),
            buffers=buffers,
        )

        visited = buffers.visited.reshape(self.food.shape)
        squares = np.full(self.food.shape, ".")
        squares[self.food] = "#"
        squares[visited] = "+"
        squares[self.food & visited] = "*"
        rows = [["".join(row)] for row in squares]
        return Description(tables=[Table("Path (+), food eaten (*) and left (#)", ["path"], rows)])


def _language(use_progn4: bool) -> Language:
    """One tree, of one type. A primitive's opcode is its position, as `AntOpcode` expects."""
    arities = {"move": 0, "left": 0, "right": 0, "if-food-ahead": 2, "progn2": 2, "progn3": 3}
    if use_progn4:
        arities["progn4"] = 4

    primitives = []
    for name, arity in arities.items():
        arguments = ("action",) * arity
        primitives.append(Primitive(name, "action", arguments, associative=name == "progn2"))
    return Language(primitives, [Tree("TREE", returns="action", primitives=tuple(arities))])


@kernel
def _evaluate(
    population: Population,
    individuals: Array,
    scores: Scores,
    opcode_table: Array,
    world: AntWorld,
    program: AntProgram,
    buffers: WalkBuffers,
) -> None:
    """Fill in the scores of the listed individuals.

    A kernel can't allocate, so it is given its working memory, the program and the buffers.
    """
    for individual in individuals:
        tree = genes_of(population.genes, population.spans[individual, 0])
        load_tree(program, tree.opcodes, opcode_table)
        eaten = walk(program, tree.opcodes, world, buffers)
        scores.standardized[individual] = world.total_food - eaten
        scores.hits[individual] = eaten
