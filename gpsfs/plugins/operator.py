"""A user's operator. Its jobs go through three steps, of which only the second is Python.

1. A point is drawn in each parent, as the built-in mutation and crossover do.
2. The function is called for one job after another, in the order of their slots.
3. Its trees are written as children, on all threads. One that breaks a limit is its parent's copy.
"""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np

from gpsfs.config.errors import quoted
from gpsfs.gp.language import Language
from gpsfs.gp.operators.base import OperatorKernel, PlanningKernel, PointOperator
from gpsfs.gp.operators.context import BreedingBuffers, BreedingContext, BreedingJobs
from gpsfs.gp.operators.given_children import JobPoints, NewTrees, pick_points, write_children
from gpsfs.gp.operators.points import NOT_FOUND, Focus
from gpsfs.gp.population import Population
from gpsfs.gp.randomness import Stream
from gpsfs.gp.selection.base import SelectionPool
from gpsfs.gp.views.growing import SubtreeGrower
from gpsfs.gp.views.nodes import NODE_BYTES, encode_trees, measured
from gpsfs.gp.views.tree import TreeView
from gpsfs.gp.views.vocabulary import TreeVocabulary
from gpsfs.jit.policy import Array
from gpsfs.plugins.calling import PluginMethod


class OperatorPlugin(PluginMethod, PointOperator):
    """Has the options of lil-gp's operators, which choose its parents and its points."""

    parents: ClassVar[int]

    def choose_parents(self, pool: SelectionPool, draws: Array, stream: Stream) -> Array:
        chosen = self.select.select(pool, draws.repeat(self.parents), stream)
        return chosen.reshape(-1, self.parents)

    def prepare(self, language: Language) -> OperatorKernel:
        if self.keep_trying:
            raise ValueError("a plug-in is called once for each child, and has no keep_trying")
        return _PluginKernel(self, language)


class _PluginKernel(PlanningKernel):
    def __init__(self, operator: OperatorPlugin, language: Language) -> None:
        self._operator = operator
        self._language = language
        self._options = operator.point_options(language)
        self._new_trees: NewTrees | None = None

    def plan(self, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs) -> None:
        order = jobs.slots.argsort()
        jobs = BreedingJobs(jobs.slots[order], jobs.parents[order])
        points = JobPoints.empty(*jobs.parents.shape)
        buffers.parent_cache.clear()
        pick_points(self._options, context, buffers, jobs, points)

        stream = context.stream.fork(int(jobs.slots[0]))  # no other phase has this slot
        grower = SubtreeGrower(context.grammar, buffers.growth, stream)
        has_point = points.nodes[:, 0] != NOT_FOUND
        found = JobPoints(*(column[has_point] for column in points))
        parents = self._parent_views(context.parents, jobs.parents[has_point], found, grower)
        with self._operator.calling(stream) as function:
            children = self._call_for_each(function, parents)

        sizes = np.zeros((len(jobs.slots), self._operator.children), np.int64)
        lengths = np.array([len(nodes) for nodes in children], np.int64)
        sizes[has_point] = lengths.reshape(-1, self._operator.children) // NODE_BYTES
        job_of_slot = np.empty(len(context.focus), np.int64)
        job_of_slot[jobs.slots] = np.arange(len(jobs.slots))
        self._new_trees = NewTrees(
            nodes=measured(children, self._language.grammar.opcodes),
            starts=sizes.cumsum().reshape(sizes.shape) - sizes,
            sizes=sizes,
            trees=points.trees,
            job_of_slot=job_of_slot,
        )

    def __call__(
        self, context: BreedingContext, buffers: BreedingBuffers, jobs: BreedingJobs
    ) -> None:
        if len(jobs.slots) > 0:
            assert self._new_trees is not None
            write_children(self._new_trees, context, buffers, jobs)

    def _parent_views(
        self, population: Population, parents: Array, points: JobPoints, grower: SubtreeGrower
    ) -> Iterator[TreeView]:
        """The tree that each point lies in, job by job."""
        language = self._language
        vocabularies = {}
        for number in range(len(language.trees)):
            for focus in Focus:
                is_parameter = focus is Focus.PARAMETER
                vocabulary = TreeVocabulary(language, number, grower, is_parameter)
                vocabularies[number, focus.value] = vocabulary

        # A good individual is a parent many times, and is encoded once.
        tree_numbers = parents * len(language.trees) + points.trees
        distinct, positions = np.unique(tree_numbers.ravel(), return_inverse=True)
        spans = population.spans.ravel().take(distinct)
        encoded = encode_trees(population.genes, spans, language.grammar.opcodes)
        nodes = [encoded.nodes_of(number) for number in range(len(distinct))]
        root_opcodes = population.genes.opcodes[spans["start"]].tolist()
        roots = [language.primitives[opcode] for opcode in root_opcodes]

        trees = points.trees.ravel().tolist()
        foci = points.focus.repeat(self._operator.parents).tolist()
        places = zip(positions.tolist(), trees, foci, points.nodes.ravel().tolist(), strict=True)
        for position, tree, focus, point in places:
            yield TreeView(vocabularies[tree, focus], nodes[position], roots[position], point)

    def _call_for_each(
        self, function: Callable[..., Any], parents: Iterator[TreeView]
    ) -> list[bytes | memoryview]:
        """The nodes of the children, job by job. One that is its parent itself has none."""
        has_mate = self._operator.parents == 2
        child_count = self._operator.children
        children = []
        for first in parents:
            own_parents = (first, next(parents)) if has_mate else (first,)
            returned = function(*own_parents)
            trees = returned if isinstance(returned, (tuple, list)) else (returned,)
            if len(trees) != child_count:
                raise self._operator.mistake(_wrong_count(child_count, returned))
            for tree, parent in zip(trees, own_parents):  # noqa: B905 (there may be fewer children)
                self._check_child(tree, parent)
                children.append(b"" if tree is parent else tree.nodes)
        return children

    def _check_child(self, child: object, parent: TreeView) -> None:
        """A `TreeView` is well typed within. It must also fit in the place of its parent's tree."""
        if not isinstance(child, TreeView):
            raise self._operator.mistake(f"must return a tree, not {quoted(child)}")
        if child.vocabulary.family != parent.vocabulary.family:
            cause = "which is from a tree that has other primitives"
            raise self._operator.mistake(f"returned {quoted(child)}, {cause}")

        wanted = parent.vocabulary.tree
        root = child.primitive
        if root.returns != wanted.returns:
            cause = f"of the type {root.returns}, but the tree {wanted.name} needs {wanted.returns}"
            raise self._operator.mistake(f"returned {quoted(child)} {cause}")
        if wanted.root and root.name != wanted.root:
            cause = f"the tree {wanted.name} needs the root {wanted.root}"
            raise self._operator.mistake(f"returned {quoted(child)}, but {cause}")


def _wrong_count(children: int, returned: object) -> str:
    if children == 1:
        return f"must return one tree, not {quoted(returned)}"
    advice = "for one child, mark it @gpsfs.operator(children=1)"
    return f"must return two trees, not {quoted(returned)}; {advice}"
