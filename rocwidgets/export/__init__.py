"""The same layers, drawn by matplotlib for papers and slides."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from rocwidgets.analysis import Analysis
from rocwidgets.export.arguments import as_analysis
from rocwidgets.export.fonts import missing_font_note
from rocwidgets.export.legends import plots_and_legends
from rocwidgets.export.panels import draw_panel, new_axes
from rocwidgets.plots.views import VIEWS
from rocwidgets.results import Cohorts, Results
from rocwidgets.text.formatting import listing


def plot(
    analysis: Analysis | Results | Cohorts,
    views: str | Sequence[str] = ("roc", "det"),
    *,
    ax: Any = None,
) -> Any:
    """Draw views of `analysis` as they are now, and return the `matplotlib.figure.Figure`.

    The views are "roc", "det", "pr", "scores", "rates", "cost", "calibration", "benefit",
    "cohorts" and "classes". `ax` is one of your own axes for each view; without it a new figure is
    made, which pyplot does not track.

    >>> figure = rw.plot(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), views="roc")
    >>> figure.axes[0].get_title()
    'ROC curve'
    """
    analysis = as_analysis(analysis, "plot")
    views = [views] if isinstance(views, str) else list(views)
    if not views or not set(views) <= set(VIEWS):
        raise ValueError(f"views must be among {listing(VIEWS)}, not {views!r}.")
    if ax is not None and np.size(ax) != len(views):
        raise ValueError(
            f"There are {len(views)} views but {np.size(ax)} axes. Pass one axes for each view, "
            "or choose fewer, such as views='roc'."
        )
    with analysis.lock:
        plots, legends = plots_and_legends(analysis, views)
    all_axes = new_axes(plots, legends) if ax is None else np.ravel(ax).tolist()
    for axes, drawn, legend in zip(all_axes, plots, legends, strict=True):
        draw_panel(axes, drawn, legend)
    figure = all_axes[0].get_figure(root=True)
    if note := missing_font_note(figure):
        warnings.warn(note, stacklevel=2)
    return figure
