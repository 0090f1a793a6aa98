"""The playground's views of probabilities, which are the explorer's made small and quick."""

import numpy as np
from scipy.special import logit

from rocwidgets.analysis import Scene, scene_of
from rocwidgets.analysis.jobs import Answers
from rocwidgets.core.calibration.net_benefit import benefit_of, net_benefit, risk_of
from rocwidgets.inference.measures import MEASURES
from rocwidgets.plots.benefit import benefit_plot
from rocwidgets.plots.by_threshold import scores_plot
from rocwidgets.plots.calibration import calibration_plot
from rocwidgets.plots.layers import Line, Plot, rate_axis
from rocwidgets.plots.style import COLORS
from rocwidgets.teaching.playground_plots import make_small
from rocwidgets.teaching.state import Simulation, distortion_of
from rocwidgets.text.formatting import percent

_PROBABILITY = rate_axis("Predicted probability", (0, 1), horizontal=True)
_RISKS_DRAWN = 60


def _small(plot: Plot, *explained_elsewhere: str) -> Plot:
    """Return the plot with short labels, and a key without remarks or the layers named."""
    make_small(plot)
    left_out = [None, *map(plot.layers.get, explained_elsewhere)]
    plot.key = [(layer, words) for layer, words in plot.key if layer not in left_out]
    return plot


def predictions_plot(simulation: Simulation) -> Plot:
    """Return the probabilities of each class, on an axis that stays still."""
    plot = scores_plot(scene_of(simulation), Answers(), _PROBABILITY)
    plot.title = "Probabilities"
    return _small(plot)


def small_calibration_plot(simulation: Simulation) -> Plot:
    """Return the calibration curve without its band, which every move would simulate again."""
    return _small(calibration_plot(scene_of(simulation), Answers()), "operating point")


def small_benefit_plot(simulation: Simulation) -> Plot:
    """Return the decision curve, over what the same sample would give without the distortion."""
    scene = scene_of(simulation)
    plot = benefit_plot(scene, Answers())
    # It would not fit so small a plot. The risk stands below it, and the cost in its box.
    plot.layers.pop("risk label", None)
    if simulation.probabilities:
        risks = np.linspace(0, min(plot.x.high, 1), _RISKS_DRAWN + 1)[1:-1]
        thresholds = distortion_of(simulation).probabilities(logit(risks))
        rates = scene.case.curve.path(thresholds)
        benefit = benefit_of(rates.tpr, rates.fpr, risks, scene.prior_in_use)
        line = Line(risks, benefit.clip(plot.y.low), COLORS[2], 6, opacity=0.55)
        plot.layers = {"undistorted": line} | plot.layers
        plot.explain(line, "undistorted", "The same sample without Bias and Sharpness")
    return _small(plot, "operating point", "risk")


def probability_summaries(scene: Scene) -> dict[str, str]:
    """Return the words that sum up calibration and net benefit, by the keys of their measures."""
    brier = MEASURES["brier"].cell(scene.decision().on(scene.case))
    risk = risk_of(scene.costs)
    [benefit] = net_benefit(scene.case.curve, np.array([risk]), scene.prior).model
    benefit_text = f"{benefit:z.3f}".replace("-", "−")
    return {
        "brier": f"Brier score {brier.text}",
        "net_benefit": f"Net benefit {benefit_text} at {percent(risk)}",
    }
