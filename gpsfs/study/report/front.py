"""A tuned run's front of error against size, as a plot."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gpsfs.presentation.drawing import plot_svg
from gpsfs.runs.storage.folder import FRONT
from gpsfs.study.report.figures import scale_errors


def front_svg(folder: Path, size_name: str) -> Iterator[str]:
    """Nothing for a run that has no front."""
    if not (folder / FRONT).exists():
        return
    lines = (folder / FRONT).read_text("utf-8").splitlines()[1:]
    sizes, errors = np.array([line.split(",")[:2] for line in lines], float).T

    def draw(figure: Any) -> None:
        axes = figure.add_subplot(
            xlabel=size_name, ylabel="standardized fitness", title="The front"
        )
        shown = np.where(errors < 1e150, errors, np.nan)
        axes.step(sizes, shown, "o-", where="post", color="#1f4e8c", clip_on=False)
        scale_errors(axes, shown)
        axes.xaxis.get_major_locator().set_params(integer=True)

    yield plot_svg(draw)
