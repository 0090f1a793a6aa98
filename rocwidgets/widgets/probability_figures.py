"""The figures for scores that are probabilities."""

from rocwidgets.widgets.figures import PlotFigure


class CalibrationFigure(PlotFigure):
    """Observed against predicted shares of positives. Click or drag to set the threshold.

    >>> analysis = rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8]))
    >>> rw.CalibrationFigure(analysis).marks["curve/score"].y
    array([0. , 0. , 0.5, 0.5, 1. , 1. ])
    """

    view = "calibration"


class BenefitFigure(PlotFigure):
    """Net benefit against the risk at which one would act. Drag to set the costs and the threshold.

    >>> figure = rw.BenefitFigure(rw.Analysis(rw.Results([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8])))
    """

    view = "benefit"
