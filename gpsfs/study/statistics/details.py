"""Which of a problem's own figures the summary shows."""

from collections.abc import Mapping

_SUMMARY_DETAILS = {"parts": "parts", "holdout_rmse": "held-out RMSE"}


def summary_details(problem: str) -> Mapping[str, str]:
    """The keys of `Result.details` whose medians a summary shows, each with its heading.

    `problem` is the name in the run's result. A run need not have every one of these details.
    """
    return _SUMMARY_DETAILS
