"""The columns of the tables, whose names no factor may have. A problem's own are `best_*`."""

RUN_COLUMNS = (
    *("seed", "status", "solved", "stop_reason", "generations", "evaluations", "seconds"),
    *("solved_generation", "solved_evaluations", "best", "best_hits", "best_generation"),
    *("best_nodes", "best_depth", "failure", "folder"),
)
_STATISTICS = ("runs", "effort", "generation", "first", "second", "a12", "u", "p", "p_holm")


def is_column(name: str) -> bool:
    is_derived = name.startswith(("best_", "success_")) or name.endswith("_median")
    return is_derived or name in RUN_COLUMNS + _STATISTICS
