"""The operators by name."""

from typing import Annotated

from gpsfs.config.methods import OneOf
from gpsfs.gp.operators.base import Operator
from gpsfs.gp.operators.crossover import Crossover
from gpsfs.gp.operators.hoist import Hoist
from gpsfs.gp.operators.mutation import Mutation
from gpsfs.gp.operators.reproduction import Reproduction

OPERATORS = OneOf("operator", [Crossover, Mutation, Hoist, Reproduction])
AnyOperator = Annotated[Operator, OPERATORS]
