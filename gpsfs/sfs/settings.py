"""The keys under `sfs`. The paper that they speak of is Hu et al., GECCO 2002."""

from typing import Literal

from gpsfs.config.settings import Settings, key
from gpsfs.config.values import AnyCase, Flag, Positive, Proportion, Real


class SfsSettings(Settings):
    """The settings of SFS. N_s, N_sp and alpha are the paper's names."""

    enabled: Flag = key(
        False, "Share fitness within structures, and control the operators' points."
    )
    sharing: Flag = key(True, "Off leaves the control and the table's purge alone, for ablations.")
    n_s: Positive = key(50, "N_s, how many structures are to be searched at once.")
    n_sp: Real | None = key(
        None,
        "N_sp, how many individuals a structure has before it is penalised; "
        "if not set, all individuals / n_s.",
        gt=0,
    )
    alpha: Real = key(1.5, "The exponent of the penalty.", ge=0, le=100)
    structure_rate: Proportion = key(0.1, "The chance that an operation acts on the structure.")
    table_size: Positive = key(500, "How many structures can have offspring.")
    labels: AnyCase[Literal["lineage", "canonical"]] = key(
        "lineage",
        "lineage: as in the paper, each structure operation makes a new label. canonical: the "
        "label is a hash of the true structure, so one that is found twice has one label.",
    )
