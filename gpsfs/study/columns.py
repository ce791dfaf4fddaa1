"""The columns of the report's tables. Each factor is a column too, so none may have these names."""

# Of `results.csv`, in their order. The answer's further scores and its problem's own numbers
# follow them, as `best_*`, and then the hypervolume.
RUN_COLUMNS = (
    "seed",
    "status",
    "solved",
    "stop_reason",
    "generations",
    "evaluations",
    "seconds",
    "solved_generation",
    "solved_evaluations",
    "best",
    "best_hits",
    "best_generation",
    "best_nodes",
    "best_depth",
    "failure",
    "folder",
)
_SUMMARY_COLUMNS = ("runs", "effort")
_COMPARISON_COLUMNS = ("generation", "first", "second", "a12", "u", "p", "p_holm")
_SCORE_COLUMNS = ("hypervolume", "compared_score", "a12_counts")


def is_column(name: str) -> bool:
    """Whether a table has a column of this name, or could have one for some problem."""
    if name.startswith(("best_", "success_")) or name.endswith("_median"):
        return True
    return name in RUN_COLUMNS + _SUMMARY_COLUMNS + _COMPARISON_COLUMNS + _SCORE_COLUMNS
