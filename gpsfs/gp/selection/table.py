"""The selection methods by name."""

from typing import Annotated

from gpsfs.config.methods import OneOf
from gpsfs.gp.selection.base import Selection
from gpsfs.gp.selection.double_tournament import DoubleTournament
from gpsfs.gp.selection.lexicase import EpsilonLexicase, Lexicase
from gpsfs.gp.selection.ranking import Best, Worst
from gpsfs.gp.selection.roulette import Fitness, FitnessOverselect, InverseFitness, KozaOverselect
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
AnySelection = Annotated[Selection, SELECTIONS]
