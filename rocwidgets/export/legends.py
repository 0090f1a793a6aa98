"""What the legend of a static figure says."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from rocwidgets.analysis import Analysis
from rocwidgets.plots.calibration import calibration_plot, calibration_with_figures
from rocwidgets.plots.layers import Layer, Plot, Points
from rocwidgets.plots.views import VIEWS, CurvePlot, average_precision, min_dcf
from rocwidgets.tables.series import legend_table

Legend: TypeAlias = list[tuple[Layer | None, str]]


def plots_and_legends(analysis: Analysis, views: Sequence[str]) -> tuple[list[Plot], list[Legend]]:
    """Each view, and a legend that names its classifiers and what no earlier one explains."""
    plots: list[Plot] = []
    legends = []
    for view in map(VIEWS.__getitem__, views):
        if isinstance(view.draw, CurvePlot):
            # These two give the active classifier's figure, which here stands beside every name.
            view = replace(view, draw=view.draw.without(min_dcf, average_precision))
        if view.draw is calibration_with_figures:
            view = replace(view, draw=calibration_plot)
        drawn = view(analysis, wait=True)
        table = legend_table(analysis, list(drawn.legend), view.measures)
        named: Legend = [(drawn.legend[series], line) for series, line in table.to_legend().items()]
        named += [(None, remark) for remark in table.notes]
        legends.append(named + _key(drawn, plots))
        plots.append(drawn)
    return plots, legends


def _key(drawn: Plot, earlier: Sequence[Plot]) -> Legend:
    explained = {(type(layer), words) for other in earlier for layer, words in other.key}
    return [
        (replace(layer, colors=(layer.key_color,)) if isinstance(layer, Points) else layer, words)
        for layer, words in drawn.key
        if (type(layer), words) not in explained and words != drawn.scope
    ]
