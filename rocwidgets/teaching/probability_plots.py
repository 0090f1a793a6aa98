"""The playground's views of probabilities: the explorer's, made small and quick."""

import numpy as np
from scipy.special import logit

from rocwidgets.core.calibration.net_benefit import benefit_of, net_benefit, risk_of
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.benefit import benefit_plot
from rocwidgets.plots.by_threshold import scores_plot
from rocwidgets.plots.calibration import calibration_plot
from rocwidgets.plots.layers import Line, Plot
from rocwidgets.plots.spaces import rate_axis
from rocwidgets.plots.style import COLORS
from rocwidgets.teaching.playground_plots import compact
from rocwidgets.teaching.state import Simulation
from rocwidgets.text.formatting import percent

_PROBABILITY = rate_axis("Predicted probability", (0, 1), horizontal=True)
_RISKS_DRAWN = 60


def _small(plot: Plot, *explained_elsewhere: str) -> Plot:
    """With short labels, and a key without remarks or the layers named."""
    plot.x, plot.y = compact(plot.x), compact(plot.y)
    left_out = [None, *map(plot.layers.get, explained_elsewhere)]
    plot.key = [(layer, words) for layer, words in plot.key if layer not in left_out]
    return plot


def predictions_plot(simulation: Simulation) -> Plot:
    """The probabilities of each class, on an axis that stays still."""
    plot = scores_plot(simulation, _PROBABILITY)
    plot.title = "Probabilities"
    return _small(plot)


def small_calibration_plot(simulation: Simulation) -> Plot:
    """The calibration curve, without the band: that would be simulated again at every move."""
    return _small(calibration_plot(simulation), "operating point")


def small_benefit_plot(simulation: Simulation) -> Plot:
    """The decision curve, over what the same sample would give without the distortion."""
    plot, curve = benefit_plot(simulation), simulation.case.curve
    if simulation.probabilities:
        risks = np.linspace(0, min(plot.x.high, 1), _RISKS_DRAWN + 1)[1:-1]
        rates = curve.path(simulation.distortion.probabilities(logit(risks)))
        worth = benefit_of(rates.tpr, rates.fpr, risks, simulation.prior_in_use)
        line = Line(risks, worth.clip(plot.y.low), COLORS[2], 6, opacity=0.55)
        plot.layers = {"undistorted": line} | plot.layers
        plot.key.insert(0, (line, "undistorted"))
    return _small(plot, "operating point", "risk")


def probability_figures(simulation: Simulation) -> tuple[str, str]:
    """The number that sums up each of calibration and the decision curve."""
    brier = MEASURES["brier"].cell(simulation.decision().on(simulation.case))
    risk = risk_of(simulation.costs)
    [worth] = net_benefit(simulation.case.curve, np.array([risk]), simulation.prior).model
    benefit = f"Net benefit {worth:z.3f}".replace("-", "−")
    return f"Brier score {brier.text}", f"{benefit} at {percent(risk)}"
