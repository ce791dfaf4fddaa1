"""The operators by name."""

from typing import Annotated

from gpsfs.config.methods import OneOf
from gpsfs.gp.operators.base import Operator
from gpsfs.gp.operators.crossover import Crossover
from gpsfs.gp.operators.hoist import Hoist
from gpsfs.gp.operators.insertion import Insertion
from gpsfs.gp.operators.mutation import Mutation
from gpsfs.gp.operators.point_mutation import PointMutation
from gpsfs.gp.operators.reproduction import Reproduction

OPERATORS = OneOf("operator", [Crossover, Mutation, PointMutation, Hoist, Insertion, Reproduction])
AnyOperator = Annotated[Operator, OPERATORS]
