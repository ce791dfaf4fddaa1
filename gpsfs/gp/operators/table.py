"""The operators that a parameter file can name. A new one is added to the list."""

from typing import Annotated

from gpsfs.config.methods import OneOf
from gpsfs.gp.operators.base import Operator
from gpsfs.gp.operators.crossover import Crossover
from gpsfs.gp.operators.edit import Edit
from gpsfs.gp.operators.hoist import Hoist
from gpsfs.gp.operators.insertion import Insertion
from gpsfs.gp.operators.mutation import Mutation
from gpsfs.gp.operators.point_mutation import PointMutation
from gpsfs.gp.operators.reproduction import Reproduction

OPERATORS = OneOf(
    "operator", [Crossover, Mutation, PointMutation, Hoist, Insertion, Edit, Reproduction]
)

# The type of a key whose value is an operator with its options.
AnyOperator = Annotated[Operator, OPERATORS]
