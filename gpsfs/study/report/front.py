"""A run's front, which is the least error that it found at each size, as a plot."""

from pathlib import Path
from typing import Any

import numpy as np

from gpsfs.config.errors import InputError
from gpsfs.gp.problem import FRONT_FILE
from gpsfs.jit.policy import Array
from gpsfs.presentation.plots import plot_svg
from gpsfs.study.report.error_axis import plottable, scale_error_axis


def front_svg(run_folder: Path, size_name: str) -> str | None:
    """The plot as SVG, or None for a run that has no front. `size_name` labels the x axis."""
    path = run_folder / FRONT_FILE
    if not path.exists():
        return None
    sizes, errors = _read_sizes_and_errors(path)

    def draw(figure: Any) -> None:
        axes = figure.add_subplot(
            xlabel=size_name, ylabel="standardized fitness", title="The front"
        )
        shown_errors = plottable(errors)
        axes.step(sizes, shown_errors, "o-", where="post", color="#1f4e8c", clip_on=False)
        scale_error_axis(axes, shown_errors)
        axes.xaxis.get_major_locator().set_params(integer=True)

    return plot_svg(draw)


def _read_sizes_and_errors(path: Path) -> tuple[Array, Array]:
    """The first two columns of a `front.csv`. A damaged one is an InputError."""
    sizes = []
    errors = []
    try:
        _heading, *lines = path.read_text("utf-8").splitlines()
        for line in lines:
            size, error, *_ = line.split(",")
            sizes.append(float(size))
            errors.append(float(error))
    except ValueError:
        raise InputError(f"{path} is damaged; `gpsfs resume --overwrite` writes it anew") from None
    return np.array(sizes), np.array(errors)
