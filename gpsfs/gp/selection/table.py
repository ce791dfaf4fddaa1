"""The selection methods that a parameter file can name. A new one is added to the list."""

from typing import Annotated

from gpsfs.config.methods import OneOf
from gpsfs.gp.selection.base import Selection
from gpsfs.gp.selection.double_tournament import DoubleTournament
from gpsfs.gp.selection.lexicase import EpsilonLexicase, Lexicase
from gpsfs.gp.selection.overselection import FitnessOverselect, KozaOverselect
from gpsfs.gp.selection.ranking import Best, Worst
from gpsfs.gp.selection.roulette import Fitness, InverseFitness
from gpsfs.gp.selection.tournament import Random, Tournament

SELECTIONS = OneOf(
    "selection method",
    [
        Tournament,
        Fitness,
        InverseFitness,
        FitnessOverselect,
        KozaOverselect,
        Random,
        Best,
        Worst,
        DoubleTournament,
        Lexicase,
        EpsilonLexicase,
    ],
)

# The type of a key or an option whose value is a selection method with its options.
AnySelection = Annotated[Selection, SELECTIONS]
