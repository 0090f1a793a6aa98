"""Plots and tables for use outside the notebook. matplotlib draws the same layers as the screen."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rocwidgets.analysis import Analysis, scene_of
from rocwidgets.export.arguments import as_analysis
from rocwidgets.export.fonts import missing_font_note
from rocwidgets.export.legends import plots_and_legends
from rocwidgets.export.panels import draw_panel, new_axes, root_figure
from rocwidgets.plots.views import VIEWS
from rocwidgets.results import Cohorts, Results
from rocwidgets.text.formatting import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import NDArray


# The other views are of one class.
_VIEWS_OF_ALL_CLASSES = {"roc", "det", "pr", "classes", "confusion"}


def plot(
    analysis: Analysis | Results | Cohorts,
    views: str | Sequence[str] = ("roc", "det"),
    *,
    ax: Axes | Sequence[Axes] | NDArray[np.object_] | None = None,
) -> Figure:
    """Draw views of an analysis as they are now, with matplotlib.

    Parameters
    ----------
    analysis : Analysis, Results or Cohorts
        An explorer is an `Analysis`. Results are taken at the default settings, except that
        several classes, labels or horizons are all drawn unless `pos_label` names one.
    views : str or sequence of str, default ("roc", "det")
        Any of "roc", "det", "pr", "scores", "rates", "cost", "gains", "calibration", "benefit",
        "cohorts", "classes" and "confusion".
    ax : matplotlib.axes.Axes, or a sequence or array of them, default None
        Your own axes, one for each view. None makes a new figure, which pyplot does not track.

    Returns
    -------
    matplotlib.figure.Figure
        The figure that holds the axes.

    Raises
    ------
    ValueError
        If a view is unknown, or the axes are too few, too many, or hold such a plot already.
    ModuleNotFoundError
        Without matplotlib, which the `plot` extra has.

    Examples
    --------
    >>> figure = rw.plot(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]), views="roc")
    >>> figure.axes[0].get_title()
    'ROC curve'
    """
    views = [views] if isinstance(views, str) else list(views)
    analysis = _analysis_to_draw(analysis, views)
    if not views or not set(views) <= set(VIEWS):
        raise ValueError(f"views must be among {listing(VIEWS)}, not {views!r}.")
    given_axes = None if ax is None else np.array(ax, dtype=object).ravel().tolist()
    if given_axes is not None and len(given_axes) != len(views):
        raise ValueError(
            f"There are {len(views)} views but {len(given_axes)} axes. Pass one axes for each "
            "view, or choose fewer, such as views='roc'."
        )
    plots, legends = plots_and_legends(analysis, views)
    all_axes = given_axes or new_axes(plots, legends)
    for axes, view_plot, legend in zip(all_axes, plots, legends, strict=True):
        draw_panel(axes, view_plot, legend)
    figure = root_figure(all_axes[0])
    if note := missing_font_note(figure):
        warnings.warn(note, stacklevel=2)
    return figure


def _analysis_to_draw(given: Analysis | Results | Cohorts, views: Sequence[str]) -> Analysis:
    """Return `given` as an `Analysis`, which draws all classes of results that name none."""
    analysis = as_analysis(given, "plot")
    if isinstance(given, Results) and given.pos_label is None:
        analysis.across = "classes"
        if scene_of(analysis).across_classes and set(views) <= _VIEWS_OF_ALL_CLASSES:
            analysis.show_operating_point = False  # It would single out a class that nobody chose.
    return analysis
